import base64
import io
from dataclasses import replace

import pypdfium2
import pytest
import segno
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from PIL import Image

from handiwork.domain.datasets import Receipt
from handiwork.domain.errors import ActionError, ConfigError
from handiwork.tools.render.document import publish_document, render_document
from handiwork.tools.render.pdf import printer_for
from support.render import brief_for, dataset, no_printer, overflows, text_of, weather

CHART = '```chart\n{"dataset":"d1","title":"Highs","kind":"bar","x":"Day","y":["High"]}\n```'
TABLE = '```table\n{"dataset":"d1","columns":["Day","High"],}\n```'


async def publish(scope, markdown, *datasets):
    await brief_for(scope, *datasets)
    result = await publish_document(scope, no_printer, "Report", markdown, ["html", "markdown"])
    html, edition = [await text_of(scope, file) for file in result.files]
    return BeautifulSoup(html, "html.parser"), edition, result


async def test_a_report_embeds_its_data_in_every_format(scope, decider, chromium, show):
    markdown = f'# Week\n\nFriday peaks at {{{{d1["Fri"].High}}}}.{{{{d1}}}}\n\n{TABLE}\n\n{CHART}'
    decider.script = lambda _: {"title": "Week", "markdown": markdown}
    printer = printer_for(chromium, scope.guard)
    result = await render_document(scope, await brief_for(scope, weather()), printer)
    files = [await scope.workspace.file(file) for file in result.files]
    assert [file.name for file in files] == ["Week.html", "Week.md", "Week.pdf"]
    assert result.warnings == []

    page = await show(await text_of(scope, files[0].id), width=390)
    assert await page.locator("h1").count() == 1
    assert await page.inner_text("article p") == "Friday peaks at 31°C.[1]"
    assert await page.get_by_label("Sat, High: 24°C").count() == 1
    assert not await overflows(page)
    await page.get_by_role("button", name="31°C").click()
    assert "weather.example/week" in await page.get_by_role("dialog").inner_text()

    edition = await text_of(scope, files[1].id)
    for part in ("| Thu | – |", "![Highs](data:image/png", "1. [Forecast](https://weather.example"):
        assert part in edition

    pdf = pypdfium2.PdfDocument(await scope.workspace.read(files[2]))
    text = "".join(sheet.get_textpage().get_text_range() for sheet in pdf)
    assert all(part in text for part in ("peaks at", "High (°C)", "weather.example/week"))


async def test_a_pdf_has_every_row_of_a_long_table(scope, chromium):
    await brief_for(scope, dataset(["Item"], [[f"item-{n}"] for n in range(260)]))
    printer = printer_for(chromium, scope.guard)
    result = await publish_document(
        scope, printer, "All", '```table\n{"dataset":"d1"}\n```', ["pdf"]
    )
    [file] = result.files
    pdf = pypdfium2.PdfDocument(await scope.workspace.read(await scope.workspace.file(file)))
    assert sum(sheet.get_textpage().get_text_range().count("item-") for sheet in pdf) == 260


async def test_the_printer_fetches_nothing(scope, chromium, site):
    pdf = await printer_for(chromium, scope.guard)(f'<img src="{site.url}/pixel">')
    assert pdf.startswith(b"%PDF")
    assert not site.hits("/pixel")


async def test_cells_are_found_by_number_or_label_and_keep_their_marks(scope):
    data = dataset(
        ["Name", ("a.b [x]", "$"), "Link"], [["A", 1500, "https://a.example/x y"], ["B", 2, None]]
    )
    data.receipts[1][1] = Receipt(0, "2", False)
    markdown = '{{d1[1].a.b [x]}}, ${{ d1[-1]["a.b [x]"] }}, [{{d1[A].Name}}]({{d1[1].Link}})'
    page, edition, _ = await publish(scope, markdown, data)
    assert page.select_one("article p").get_text() == "$1,500, $2, A"
    assert page.select_one("article a")["href"] == "https://a.example/x%20y"
    assert "$2 (Unverified)" in edition


@pytest.mark.parametrize(
    ("markdown", "problem"),
    [
        ("{{d9[1].High}}", "No dataset has the id 'd9'"),
        ("{{d1[5].High}}", "from 1 to 4"),
        ("{{d1[0].High}}", "from 1 to 4"),
        ("{{d1[1].Heat}}", '"Day","High"'),
        ('```chart\n{"dataset":"d1","kind":"radar"}\n```', "kind: Input should be"),
        ("![x](missing.png)", "No stored image is named 'missing.png'"),
        (" ", "either markdown or a template"),
    ],
)
async def test_a_bad_reference_names_its_cause(scope, markdown, problem):
    with pytest.raises(ActionError, match=problem):
        await publish(scope, markdown, weather())
    assert await scope.workspace.files() == []


async def test_markup_stays_text_in_both_editions(scope):
    markup = "</script><img src=x onerror=alert()>"
    markdown = f"{markup} {{{{d1[1].a}}}} [x](javascript:alert()) ![far](https://far.example/a.png)"
    page, edition, _ = await publish(
        scope, f"{markdown}\n\n**注意：**正文", dataset(["a"], [[markup]])
    )
    for soup in (page.article, BeautifulSoup(MarkdownIt().render(edition), "html.parser")):
        assert soup.get_text().count(markup) == 2
        assert not soup.select("img, script, a[href^=javascript]")
        assert soup.strong.get_text() == "注意："


async def test_unsupported_figures_and_links_are_flagged(scope):
    await scope.workspace.snapshot("page", "https://news.example/a", "News", "Sales were 4,210.")
    markdown = (
        "[Sales](https://news.example/a) were 4,210. Costs were 977. See https://no.example/b"
    )
    page, edition, result = await publish(scope, markdown)
    assert len(page.select(".hw-warning, .hw-flag")) == edition.count("⚠") == 2
    assert result.warnings == ["In “Report”, no source supports: 977, https://no.example/b."]
    assert [item.a.get_text() for item in page.select(".hw-footer li")] == ["News"]
    assert page.select_one(".hw-cite a")["href"] == "#source-1"


async def test_original_prose_gets_one_note_and_no_flags(scope, decider):
    plan = "## Week 1\n\nLearn 150 words, in 45 minutes a day. Aim for 85%."
    page, _, result = await publish(scope, plan)
    assert (page.select(".hw-warning"), result.warnings) == ([], [])
    assert "Written by the model" in page.select_one(".hw-notes").get_text()

    brief = await brief_for(scope, weather())
    for markdown, flagged in ((plan, False), (f"{plan} {{{{d1}}}}", True)):
        reply = {"title": "Plan", "markdown": markdown, "original": True, "formats": ["html"]}
        decider.script = lambda _, reply=reply: reply
        assert bool((await render_document(scope, brief, no_printer)).warnings) == flagged


async def test_images_are_inlined_with_their_credit(scope):
    photo = io.BytesIO()
    Image.new("RGB", (4000, 100), "teal").save(photo, "BMP")
    await scope.workspace.save_file(
        "西湖 1.png", photo.getvalue(), "download", title="Li Wei", origin="https://pics.example/1"
    )
    page, edition, _ = await publish(scope, "![The lake](西湖 1.png)")
    uri = page.article.img["src"]
    assert Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))).size == (1600, 40)
    assert "The lake Image: Li Wei · pics.example[1]" in page.article.get_text()
    assert f"![The lake]({uri})" in edition


async def test_app_links_and_marked_links_get_qr_codes(scope):
    urls = ["amapuri://route?id=7&to=a", "someapp://open/x", "https://a.example/1"]
    markdown = f'[Go]({urls[0]})\n\n打开{urls[1]}。\n\n[A]({urls[2]} "qr") [B](https://a.example/2)'
    page, edition, _ = await publish(scope, markdown)
    codes = [segno.make_qr(url, encoding="utf-8").png_data_uri(scale=6, border=4) for url in urls]
    assert [image["src"] for image in page.select(".hw-qr img")] == codes
    assert all(code in edition for code in codes)


async def test_without_a_browser_the_page_is_saved_in_place_of_the_pdf(scope):
    async def printer(html):
        raise ConfigError("No browser is installed.")

    result = await publish_document(scope, printer, "Note", "Hello.", ["pdf"])
    assert (await scope.workspace.file(result.files[0])).name == "Note.html"
    assert result.warnings == ["The PDF could not be made: No browser is installed."]


async def test_a_missing_chinese_font_is_named(scope, monkeypatch):
    async def printer(html):
        return b"%PDF"

    monkeypatch.setattr("handiwork.tools.render.saving.has_chinese_font", lambda: False)
    assert not (await publish_document(scope, printer, "Note", "Hello.", ["pdf"])).warnings
    result = await publish_document(replace(scope, language="zh"), printer, "便笺", "你好", ["pdf"])
    assert "Noto Sans CJK" in result.warnings[0]
