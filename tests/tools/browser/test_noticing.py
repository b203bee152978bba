import threading
from contextlib import suppress
from dataclasses import replace

import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.browser import link
from handiwork.tools.net.guard import Guard
from support.http import Response, free_port


async def test_an_alert_is_accepted_and_other_dialogs_wait(browser):
    await browser.open("""<button onclick="alert('Saved 3')">Alert</button>
    <button onclick="tell(prompt('Your name?', 'Li'))">Prompt</button>""")
    prompt = browser.index("Prompt")
    assert "Saved 3" in (await browser.click("Alert")).text
    result = await browser.click("Prompt")
    assert result.changed and "Your name?" in result.text and "Your name?" in browser.page
    with pytest.raises(ActionError, match="handle_dialog"):
        await browser.do("click_element", index=prompt)
    await browser.do("handle_dialog", accept=True, text="Wang")
    assert browser.told == ["Wang"]
    with pytest.raises(ActionError, match="No dialog"):
        await browser.do("handle_dialog", accept=True)


async def test_dialogs_while_loading_leaving_or_opening_do_not_hang(browser):
    await browser.open(
        """<script>onbeforeunload = e => e.preventDefault(); tell(confirm('Enter?'))</script>
        <a href=/two>Leave</a>""",
        two="<button onclick=\"window.open('/three')\">Pop</button>",
        three="<script>confirm('Really?')</script><p>Third",
    )
    assert "Enter?" in browser.page
    await browser.do("handle_dialog", accept=False)
    await browser.click("Leave")
    await browser.click("Pop")
    assert "Really?" in browser.page
    await browser.do("handle_dialog", accept=True)
    assert "Third" in browser.page


async def test_tabs_open_switch_and_close(browser):
    await browser.open(
        "<title>First</title><a href=/two target=_blank>Terms</a>",
        two="<title>Second</title><button onclick=window.close()>Agreed</button>",
    )
    terms = browser.index("Terms")
    result = await browser.click("Terms")
    assert (
        result.changed and "tab 2" in result.text and "Tabs: 1 First; 2 (current)" in browser.page
    )
    with pytest.raises(ActionError, match="in tab 1"):
        await browser.do("click_element", index=terms)
    assert "closed" in (await browser.click("Agreed")).text + browser.page
    assert browser.index("Terms") == terms
    await browser.do("open_tab", url=browser.url("two"))
    await browser.do("switch_tab", tab=1)
    await browser.do("close_tab", tab=1)
    assert browser.line("Agreed")
    with pytest.raises(ActionError, match="The tabs are: 3"):
        await browser.do("switch_tab", tab=1)


@pytest.mark.whole_browser
async def test_downloads_become_files_of_the_run(browser, scope):
    attachment = {"Content-Disposition": "attachment; filename*=UTF-8''%E8%A1%A8.csv"}
    await browser.open(
        """<a href=/file>Link</a> <a href=/file target=_blank>Blank</a><button onclick="
        const a = document.createElement('a'); a.href = window.URL.createObjectURL(new
        Blob(['a,b']));
        a.download = '表.csv'; a.click()">Made</button>""",
        file=Response("a,b", headers=attachment),
    )
    results = [await browser.click(label) for label in ("Link", "Blank", "Made")]
    for result in [*results, await browser.do("go_to_url", url=browser.url("file"))]:
        assert result.files, result.text
        file = await scope.workspace.file(result.files[0])
        assert (file.name, file.kind, await scope.workspace.read(file)) == (
            "表.csv",
            "download",
            b"a,b",
        )
        assert "表.csv" in result.text and not result.error
    assert browser.line("Link")


async def test_content_that_comes_late_is_waited_for(browser):
    await browser.open(
        """<p id=r></p><button onclick="setTimeout(() => r.innerText = 'Timer', 300)">One</button>
        <button onclick="fetch('/slow?s=0.1').then(() => fetch('/slow?s=0.1')).then(() =>
        r.innerText = 'Chain')">Two</button>
        <button onclick="setTimeout(() => location = '/app', 100)">Three</button>""",
        app="<script>fetch('/slow?s=0.2').then(() => document.body.append('Booted'))"
        "</script><body>",
    )
    for label, text in [("One", "Timer"), ("Two", "Chain"), ("Three", "Booted")]:
        await browser.click(label)
        assert text in browser.page


async def test_polling_neither_holds_up_an_action_nor_counts_as_its_write(browser):
    release = threading.Event()
    await browser.open(
        """<p id=c></p><button onclick="setTimeout(() => tell('x'), 150);
        navigator.sendBeacon('/missing')">Go</button><script>
        setInterval(() => { c.innerText = Date.now(); fetch('/missing', {method: 'POST'}); }, 40);
        new EventSource('/hang')</script>""",
        hang=lambda _: release.wait(60) and "",
    )
    result = await browser.click("Go")
    release.set()
    assert browser.told == ["x"] and result.writes == [] and "fail" not in result.text


async def test_an_actions_own_writes_are_reported_with_their_fate(browser):
    statuses = iter([500, 200])
    await browser.open(
        f"""<button onclick="fetch('/save?try=' + Math.random(), {{method: 'PUT'}})">Save</button>
        <button onclick="fetch('{browser.other_site}/missing', {{method: 'POST',
        mode: 'no-cors'}})">Partner</button>
        <form method=post action=/order><button>Order</button></form>""",
        save=lambda _: Response("", next(statuses)),
        order=Response("", 303, {"Location": "/thanks"}),
        thanks="<script>fetch('/missing', {method: 'POST'})</script>Thanks",
    )
    failed, retried = await browser.click("Save"), await browser.click("Save")
    assert "HTTP 500" in failed.text and failed.changed
    save = f"PUT {browser.url('save')}"
    assert [(w.what, w.ok) for w in failed.writes + retried.writes] == [(save, False), (save, True)]
    assert (await browser.click("Partner")).writes == []
    ordered = await browser.click("Order")
    assert [(w.what, w.ok) for w in ordered.writes] == [(f"POST {browser.url('order')}", True)]


async def test_a_page_that_fails_or_is_refused_says_why(browser, scope):
    with pytest.raises(ActionError, match="Only http"):
        await browser.do("go_to_url", url="about:version")
    result = await browser.do("go_to_url", url=f"127.0.0.1:{free_port()}")
    assert result.error and "did not load" in result.text
    assert "HTTP 404" in (await browser.do("go_to_url", url=browser.url("missing"))).text


async def test_a_navigation_that_the_guard_blocks_says_why(open_browser, scope, site):
    settings = scope.settings.model_copy(update={"allow_hosts": ["127.0.0.1"]})
    browser = await open_browser(replace(scope, guard=Guard(settings, "")))
    blocked = f"{browser.other_site}/inside"
    browser.serve(hop=Response("", 302, {"Location": blocked}))
    for link_html in (
        f"<a href={blocked}>Go</a>",
        "<a href=/hop>Go</a>",
        f"<a href={blocked} target=_blank>Go</a>",
    ):
        await browser.open(link_html)
        assert "HANDIWORK_ALLOW_HOSTS" in (await browser.click("Go")).text
        assert "HANDIWORK_ALLOW_HOSTS" in browser.page
    assert site.hits("/inside") == []


async def test_links_that_load_nothing_return_at_once(browser):
    await browser.open(
        """<a href=/empty>Empty</a> <a href="javascript:void 0">Void</a> <a href=#end>Anchor</a>
        <button onclick="history.pushState(0, '', '/next')">Route</button>""",
        empty=Response("", 204),
    )
    for label in ("Empty", "Void", "Anchor"):
        result = await browser.click(label)
        assert not result.changed and "stopped" not in result.text
    assert (await browser.click("Route")).changed
    assert "stopped" not in (await browser.do("go_back")).text
    assert "stopped" not in (await browser.do("go_to_url", url=browser.url() + "#top")).text


async def test_a_form_is_never_sent_again_by_reload_or_history(browser, site):
    await browser.open(
        "<form method=post action=/pay><button>Pay</button></form>",
        pay=Response("<a href=/>Home</a>", headers={"Cache-Control": "no-store"}),
    )
    await browser.click("Pay")
    with pytest.raises(ActionError, match="send the form again"):
        await browser.do("reload")
    await browser.click("Home")
    assert (await browser.do("reload")).changed
    await browser.do("go_back")
    assert len(site.hits("/pay")) == 1


async def test_a_frozen_page_is_stopped_and_reported(browser, monkeypatch):
    await browser.open("<button onclick='for (;;);'>Spin</button>")
    with monkeypatch.context() as patch:
        patch.setattr(link, "FROZEN_SECONDS", 2)
        with pytest.raises(ActionError, match="stopped responding"):
            await browser.click("Spin")
    assert "Spin" in await browser.look()


async def test_a_crashed_tab_is_reported_and_can_be_reloaded(browser):
    await browser.open("<p>Fragile")
    with suppress(ActionError):
        await browser.env.tabs.current.link.send("Page.crash")
    assert "crashed" in await browser.look()
    await browser.do("reload")
    assert "Fragile" in browser.page


async def test_a_page_that_never_rests_still_settles(browser):
    await browser.open("""<button onclick=tell(1)>Go</button><p id=c></p><script>let n = 0;
    (async () => { for (;;) await fetch('/slow?s=0.02&n=' + n++) })();
    (function draw() { c.innerText = Math.random(); requestAnimationFrame(draw) })()</script>""")
    await browser.click("Go")
    assert browser.told == ["1"]
