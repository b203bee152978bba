from handiwork.tools.browser.link import Link
from handiwork.tools.browser.surface import BrowserSurface


async def test_a_tab_gets_the_library_once_for_all_its_rows(browser, site, monkeypatch):
    send, long = Link.send, []

    async def counting(link, method, *seconds, **params):
        long.extend([method] * (len(str(params)) > 100_000))
        return await send(link, method, *seconds, **params)

    surface = BrowserSurface(browser.env)
    await surface.begin(blank=True)
    monkeypatch.setattr(Link, "send", counting)
    for n in range(3):
        site.pages[f"/{n}"] = f"<p>Lamp {n} <script>document.write(typeof loadHandiwork)</script>"
        await surface.begin(blank=False)
        await browser.env.navigate(f"{site.url}/{n}")
        assert f"Lamp {n} undefined" in (await surface.page()).text
    assert long == []
