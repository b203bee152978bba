import base64

from playwright.async_api import expect

from handiwork.store.workspace import Workspace
from support.cast import delegate
from support.datasets import pdf_of
from support.ui import ask, assert_accessible, chart_errand, ended, finished_run, readers


async def test_slides_are_previewed_and_data_is_exported(app, model, site, visit):
    markdown = '## Coffee costs more\n\n```table\n{"dataset":"d1"}\n```'
    model.script = chart_errand(
        site,
        planner=[delegate("browser", "Get the prices"), delegate("document", "Write it up")],
        DocumentSpec={"title": "Prices", "markdown": markdown, "formats": ["docx", "pptx"]},
    )
    page = await visit(app)
    await ask(page, "The prices, as Word and slides")
    await ended(page)
    await page.locator(".file button", has_text="pptx").click()
    await expect(page.frame_locator("iframe").locator(".hw-slide")).to_have_count(2)
    await page.locator(".toolbar select").select_option(label="Prices.docx")
    await expect(page.frame_locator("iframe").locator(".hw-prose")).to_contain_text("Coffee")

    await page.get_by_role("tab", name="Data").click()
    async with page.expect_download() as pending:
        await page.get_by_role("link", name="CSV").click()
    assert b"Coffee,45" in (await (await pending.value).path()).read_bytes()


@readers("english-phone")
async def test_markdown_and_pdf_files_are_previewed(app, site, visit, t):
    run = await finished_run(app, "Write it up")
    dot = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    report = f"# Tea\n\n![Chart](data:image/svg+xml;base64,{dot.decode()}) ![Far]({site.url}/pixel)"
    report += "<script>window.pwned=1</script> [link](javascript:window.pwned=1)"
    workspace = Workspace(app.engine.store, "s", run.id, str)
    for name, data in (("a.md", report.encode()), ("b.pdf", pdf_of("One", "Two"))):
        await workspace.save_file(name, data, "artifact")
    page = await visit(app, "#/c/s", **t.options)
    await page.locator(".file button", has_text="a.md").click()
    await expect(page.locator(".paper h1")).to_have_text("Tea")
    await expect(page.get_by_alt_text("Chart")).to_have_js_property("naturalWidth", 9)
    assert (await page.locator(".paper :is(script, [href])").count(), site.hits("/pixel")) == (
        0,
        [],
    )
    await assert_accessible(page)
    await page.locator(".toolbar select").select_option(label="b.pdf")
    await expect(page.locator(".paper > img")).to_have_count(2)
    await expect(page.locator(".paper > img").first).to_have_js_property("naturalWidth", 1391)
