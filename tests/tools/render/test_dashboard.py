from support.render import overflows
from support.samples import DASHBOARD, published


async def test_a_dashboard_has_headline_figures_and_charts_side_by_side(scope, show):
    html = (await published(scope, DASHBOARD, dashboard=True))["html"].decode()
    for width, rows in ((1200, 2), (390, 4)):
        page = await show(html, width=width)
        tops = await page.locator(".hw-chart").evaluate_all(
            "(all) => all.map((chart) => chart.getBoundingClientRect().top)"
        )
        assert len(set(tops)) == rows
        assert not await overflows(page)
    tiles = page.locator(".hw-tiles strong")
    assert (await tiles.all_text_contents())[:3] == ["$9.87M", "$2.53M", "31.5%"]
    await tiles.locator(".hw-cell").first.click()
    assert "9,870,000" in await page.get_by_role("dialog").inner_text()
