from playwright.async_api import expect

from handiwork.domain.datasets import Column, Dataset, Receipt, Source
from support.ui import assert_accessible, finished_run, press, readers

ROWS = 20_000


@readers("english-desktop")
async def test_a_follow_up_searches_sorts_and_scrolls_all_rows_and_keeps_its_place(app, visit, t):
    rows = [[f"Item {n}", n * 7 % ROWS] for n in range(1, ROWS + 1)]
    dataset = Dataset(
        title="Stock",
        columns=[Column(name="Item"), Column(name="Count", type="number")],
        rows=rows,
        receipts=[[Receipt(0, str(cell)) for cell in row] for row in rows],
        sources=[Source(kind="file", location="stock.csv")],
    )
    await app.engine.store.datasets.add("s", (await finished_run(app, "Read it")).id, dataset)
    await finished_run(app, "And now?")
    page = await visit(app, **t.options)
    await page.goto("/#/c/s")
    await press(page, t("togglePanel"))

    async def open_tab(name):
        await page.get_by_role("tab", name=t(f"tab.{name}")).click()

    await open_tab("data")
    lines, search = page.locator(".grid tbody tr"), page.get_by_label(t("searchRows"))
    await expect(lines.first).to_have_text("Item 17")
    await search.fill("item 14871")
    await expect(lines).to_have_text(["Item 1355314,871", "Item 148714097"])
    await page.get_by_label(t("searchWithin")).select_option(label="Count")
    await search.fill(">=10000")
    await expect(page.locator(".finder small")).to_have_text(
        t("rowsOf", count="10,000", total="20,000")
    )
    for _ in ("ascending", "descending"):
        await press(page, "Count")
    await expect(lines.first).to_contain_text("19,999")
    await assert_accessible(page)

    await page.locator(".grid").press("End")
    last = page.get_by_role("button", name="10,000", exact=True)
    await expect(last).to_be_in_viewport()
    assert await lines.count() < 60
    await open_tab("files")
    await open_tab("data")
    await expect(last).to_be_in_viewport()
    await last.click()
    await expect(page.locator(".receipt strong")).to_have_text("10,000")
    await page.go_back()
    await expect(page.get_by_role("dialog")).to_have_count(0)
