import io
from itertools import combinations

import openpyxl
import pptx
import pytest

from handiwork.tools.render.charts.canvas import Box
from handiwork.tools.render.selection import SpecError
from support.render import dataset
from support.samples import CHARTS, DECK, chart, library, published, table

CROWDED = "\n\n".join(
    [
        f"## {'A heading that goes on and on, ' * 6}",
        "很长的一句话，没有尽头。" * 90,
        "\n".join(f"- Point {word} " + "with more words " * 9 for word in "abcdefgh"),
        f"```\n{'W' * 300}\n```",
        table("d2", "Suppliers"),
        *map(chart, ["suppliers", "heat", "panels", "growth"]),
        "A closing line.",
    ]
)
SPILLING = """() => [...document.querySelectorAll(".hw-slide > :is(h1, h2, .hw-words, table)")]
    .filter((box) => box.scrollHeight > box.clientHeight + 3
        || box.scrollWidth > box.clientWidth + 1
        || box.offsetTop + box.offsetHeight > box.parentElement.clientHeight * 0.93)
    .map((box) => box.textContent.trim().slice(0, 40))"""


def shapes(show, kind):
    return [s for slide in show.slides for s in slide.shapes if getattr(s, f"has_{kind}", False)]


async def test_a_deck_has_a_slide_for_each_point_with_native_charts_and_sources(scope):
    files = await published(scope, DECK, formats=["html", "pptx"])
    assert list(files) == ["slides.html", "pptx"]
    show, regions = pptx.Presentation(io.BytesIO(files["pptx"])), library()["d5"].rows
    assert show.slide_width * 9 == show.slide_height * 16
    headings = [line[3:] for line in DECK.splitlines() if line.startswith("## ")]
    assert [slide.shapes.title.text for slide in show.slides] == ["Annual sales review", *headings]
    assert all(heading.encode() in files["slides.html"] for heading in headings)
    assert "https://data.example/sales" in show.slides[2].notes_slide.notes_text_frame.text

    bars = shapes(show, "chart")[1].chart
    assert list(bars.plots[0].categories) == [row[0] for row in regions]
    assert [list(s.values) for s in bars.plots[0].series] == [
        [r[n] for r in regions] for n in (2, 1)
    ]
    editable = openpyxl.load_workbook(io.BytesIO(bars.part.chart_workbook.xlsx_part.blob)).active
    assert [row[:3] for row in editable.values][1:] == [(r[0], r[2], r[1]) for r in regions]
    assert set(shapes(show, "chart")[0].chart._chartSpace.xpath("//c:showSerName/@val")) == {"0"}

    [grid] = shapes(show, "table")
    _, *rows = ([cell.text for cell in row.cells] for row in grid.table.rows)
    assert [[row[0], *(float(c.replace(",", "")) for c in row[1:])] for row in rows] == regions


async def test_what_does_not_fit_goes_on_and_nothing_is_lost(scope, show):
    files = await published(scope, CROWDED, formats=["pptx"])
    deck = pptx.Presentation(io.BytesIO(files["pptx"]))
    for slide in deck.slides:
        boxes = [
            Box(s.left, s.top, s.left + s.width - 9, s.top + s.height - 9) for s in slide.shapes
        ]
        assert not any(a.meets(b) for a, b in combinations(boxes, 2))
        assert all(b.right <= deck.slide_width and b.bottom <= deck.slide_height for b in boxes)
    text = "".join(shape.text_frame.text for shape in shapes(deck, "text_frame"))
    assert (text.count("尽"), text.count("Point"), text.count("W")) == (90, 8, 300)
    names = [row[0] for row in library()["d2"].rows]
    listed = [row.cells[0].text for s in shapes(deck, "table") for row in s.table.rows]
    assert [name for name in listed if name in names] == names
    assert [c for s in shapes(deck, "chart")[:2] for c in s.chart.plots[0].categories] == names
    assert await (await show(files["slides.html"].decode())).evaluate(SPILLING) == []


@pytest.mark.thorough
async def test_every_kind_of_chart_goes_on_a_slide(scope):
    markdown = "\n\n".join(f"## Point\n\n{chart(name)}" for name in CHARTS)
    show = pptx.Presentation(
        io.BytesIO((await published(scope, markdown, formats=["pptx"]))["pptx"])
    )
    for slide in list(show.slides)[1:]:
        assert any(shape.has_chart or shape.has_table for shape in slide.shapes)


async def test_a_table_too_wide_for_a_slide_goes_back_to_its_author(scope):
    await scope.workspace.add_dataset(dataset(list("abcdefghijklm"), [list(range(13))]))
    with pytest.raises(SpecError, match="room for 12 columns, not 13"):
        await published(scope, table("d1", "Wide"), formats=["pptx"])
