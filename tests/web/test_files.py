from playwright.async_api import expect

from support.cast import delegate
from support.ui import ask, chart_errand, ended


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
