"""Nothing that the browser does by itself asks again for an address that a write led to."""

from dataclasses import replace

import pytest

from handiwork.domain.actions import Call, Intent, Target
from handiwork.domain.errors import ActionError
from handiwork.domain.journal import Briefing, Place, Started
from handiwork.domain.state import SubTask
from handiwork.store.workspace import Workspace
from handiwork.tools.browser import live
from support.http import Response


def form(button, attributes="action=/hit"):
    return f"<form {attributes}><input type=hidden name=v value=1><button>{button}</button></form>"


WRITES = {
    "an order by GET": form("Place order for it"),
    "a plain form by GET": form("Do it"),
    "a link that deletes": "<a href=/hit?do=delete>Delete it</a>",
    "a link that only its label gives away": "<a href=/hit>Remove it</a>",
    "a script": "<button onclick=\"location = '/hit'\">Pay it</button>",
    "a redirect after GET": form("Pay it", "action=/hop"),
    "a redirect after POST": form("Do it", "action=/hop method=post"),
    "a page in between": form("Pay it", "action=/between"),
    "another tab": form("Pay it", "action=/hit target=_blank"),
    "a POST in another tab": form("Do it", "action=/hit target=_blank method=post"),
}


@pytest.mark.parametrize("kind", WRITES)
async def test_a_restore_does_not_repeat(browser, open_browser, scope, site, kind):
    await browser.open(
        WRITES[kind],
        hit="Done",
        hop=Response("", 302, {"Location": "/hit"}),
        between="<script>setTimeout(() => location = '/hit', 50)</script>",
    )
    await browser.click(" it")
    assert "Done" in browser.page
    await browser.toolkit.close()
    assert "already sent" in await (await open_browser(scope)).look()
    assert len(site.hits("/hit")) == 1


async def test_a_write_is_followed_through_a_dialog_and_a_wait(browser, open_browser, scope, site):
    later = "confirm('Sure?') && setTimeout(() => location = '/hit', 1600)"
    await browser.open(f'<button onclick="{later}">Delete</button>', hit="Done")
    await browser.click("Delete")
    await browser.do("handle_dialog", accept=True)
    if not site.hits("/hit"):
        await browser.do("wait", seconds=20)
    await (await open_browser(scope)).look()
    assert len(site.hits("/hit")) == 1


@pytest.mark.parametrize(
    "now", ["<iframe src=/hit?v=1></iframe>", Response("", 302, {"Location": "/hit?v=1"})]
)
async def test_the_page_before_cannot_lead_there_again(browser, open_browser, scope, site, now):
    await browser.open(form("Pay", "action=/hit target=f") + "<iframe name=f></iframe>", hit="Done")
    await browser.click("Pay")
    browser.serve(**{"": now})
    assert "not asked for a second time" in await (await open_browser(scope)).look()
    assert len(site.hits("/hit")) == 1


async def test_reload_back_and_the_address_itself_do_not_repeat_it(browser, site):
    await browser.open(form("Pay"), hit="<a href=/next>Next</a>", next="Later")
    await browser.click("Pay")
    with pytest.raises(ActionError, match="would send the form again"):
        await browser.do("reload")
    assert (await browser.inspect("go_to_url", url=f"{site.url}/hit?v=1")).risk
    await browser.click("Next")
    await browser.do("go_back")
    assert browser.line("Pay") and len(site.hits("/hit")) == 1


async def test_what_a_person_orders_is_not_repeated(browser, open_browser, scope, site):
    await browser.open(
        form("Pay") + "<style>button {position: fixed; inset: 0}</style>", hit="Done"
    )
    for kind in ("down", "up"):
        await live.apply(browser.env, live.Mouse(type=kind, x=0.5, y=0.5))
    tab = browser.env.tabs.current
    assert await tab.until(lambda: "/hit" in tab.url, 20)
    await live.hand_back(browser.env)
    await (await open_browser(scope)).look()
    assert len(site.hits("/hit")) == 1


@pytest.mark.parametrize(
    "page",
    [
        "<a href=/list?page=2>Open it</a>",
        form("Search it", "action=/list"),
        form("Sign in to it", "action=/hop method=post"),
    ],
)
async def test_a_page_that_was_only_read_comes_back(browser, open_browser, scope, page):
    await browser.open(page, list="The list", hop=Response("", 303, {"Location": "/list"}))
    await browser.click(" it")
    restored = await (await open_browser(scope)).look()
    assert "The list" in restored and "already sent" not in restored


async def test_a_filtered_list_can_be_gone_back_to_and_comes_back_as_a_copy(
    browser, open_browser, scope, site
):
    await browser.open(form("Show"), hit="Filtered <a href=/item>Item</a>", item="One")
    await browser.click("Show")
    await browser.click("Item")
    await browser.do("go_back")
    assert "Filtered" in browser.page
    await browser.do("go_to_url", url=browser.url())
    browser.serve(**{"": form("Show").replace("value=1", "value=2")})
    await browser.do("reload")
    await browser.click("Show")
    asked = len(site.hits("/hit"))
    assert "Filtered" in await (await open_browser(scope)).look()
    assert len(site.hits("/hit")) == asked


async def test_the_page_after_a_post_may_be_reloaded_or_opened(browser, open_browser, scope):
    hop = Response("", 303, {"Location": "/job"})
    await browser.open(form("Start", "action=/hop method=post"), hop=hop, job="Running")
    await browser.click("Start")
    assert not (await browser.do("reload")).error
    await browser.do("go_to_url", url=browser.url("job"))
    assert "Running" in await (await open_browser(scope)).look()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("role", "name", "risk", "asked_for"),
    [
        ("button", "Place order", "places an order", "/"),
        ("button", "Save", None, "/"),
        ("button", "Search", None, "/hit"),
        ("link", "Details", None, "/hit"),
    ],
)
async def test_tabs_of_the_first_release_are_judged_by_the_journal(
    open_browser, scope, journal, store, site, role, name, risk, asked_for
):
    site.pages |= {"/": "Before", "/hit": "After"}
    scope = replace(scope, workspace=Workspace(store, "s", journal._run_id, str))
    task = SubTask(
        id="t1", agent="browser", goal="", max_step=9, round=1, position=0, continues=None
    )
    await journal.record(Place("t1"), Briefing(sub_task=task, findings="", datasets=""))
    intent = Intent(targets={"index": Target(role=role, name=name)}, risk=risk)
    click = Started(call=Call(name="click_element"), intent=intent, may_write=True, url=site.url)
    await journal.record(Place("t1", 1), click)
    tab = {"number": 1, "current": True, "url": f"{site.url}/hit?v=1", "posted_to": None}
    await scope.workspace.state.put("browser/tabs/t1", [tab])
    await (await open_browser(scope, "t1")).look()
    assert [r.path for r in site.requests if r.path in site.pages] == [asked_for]


CONFIRM = """<title>-</title><script nonce=n src=/code></script><img src=/told?v=pixel>
<script>document.title = 'The policy was lost'</script>
<meta http-equiv=refresh content="60; /told?v=refresh"><form method=post action=/really>
<input name=why aria-label=Why><button>确认删除</button></form>"""


@pytest.mark.parametrize("first", [form("Delete"), form("Delete", "action=/hit method=post")])
async def test_a_reply_that_waits_for_a_person_comes_back_as_a_copy_that_sends_nothing(
    browser, open_browser, scope, site, first
):
    headers = {"Content-Type": "text/html; charset=gbk"}
    headers["Content-Security-Policy"] = "script-src 'nonce-n'"
    code = Response("fetch('/told?v=call'); document.title += '+'")
    await browser.open(first, hit=Response(CONFIRM.encode("gbk"), 200, headers), code=code)
    await browser.click("Delete")
    await browser.type("Why", "旧")
    call = Call(name="click_element", arguments={"index": browser.index("确认")})
    approved = await browser.env.inspect(call)
    await browser.env.save_for_a_person()

    for _ in range(2):
        resumed = await open_browser(scope)
        assert "a saved copy" in await resumed.look() and "Title: -++" in resumed.page
        found = await resumed.env.locate(call, approved)
        assert await resumed.env.inspect(found) == approved
    assert len(site.hits("/hit")) == 1 and sorted(browser.told) == ["call", "pixel"]
    await resumed.do("click_element", **found.arguments)
    assert [hit.body for hit in site.hits("/really")] == [b"why=%BE%C9"]
