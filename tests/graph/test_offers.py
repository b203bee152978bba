"""What an agent is offered, and what code does without asking the model."""

import asyncio

import pytest

from handiwork.tools.action import action
from support.cast import Cast, click, collect, done, go

TABLE = """<table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>38<tr><td>Coffee<td>45</table>"""
FORM = """<form action=/book method=post><input name=who aria-label=Name>
<select name=room aria-label=Room><option>Single<option>Double</select>
<button>Book</button></form>"""


def offered(chat):
    return chat.schema["properties"]["action"]["items"]["properties"]


async def test_a_named_address_is_opened_once_and_one_reply_can_finish(app, model, site):
    site.pages["/"] = TABLE
    model.script = Cast(browser=[[collect("Prices"), done("Collected.")]])
    events = await app.run(f"Collect the prices at {site.url}/.", agent="browser")
    assert (events.status, len(model.chats)) == ("completed", 1)
    model.script = Cast(browser=[go(f"{site.url}/")])
    await app.run(f"Look at {site.url}/", agent="browser")
    assert len(site.hits("/")) == 2


async def test_with_no_page_no_action_takes_an_index(app, model, site):
    site.pages["/"] = TABLE
    model.script = Cast(browser=[go(site.url)])
    await app.run(f"Compare {site.url}/ with {site.url}/b", agent="browser")
    before, after = map(offered, model.chats)
    assert {"click_element", "input_text", "collect"} <= after.keys() - before.keys()


async def test_after_a_navigation_only_actions_with_no_index_go_on(serve, model, site):
    app = await serve(approvals="never")
    site.pages.update({"/": FORM, "/long": "<p style=height:5000px>Top", "/book": "Sold out"})
    down = {"scroll": {"direction": "down"}}
    first = [go(f"{site.url}/long"), down, go(site.url), done("Unseen.")]
    model.script = Cast(browser=[first, [click("Book"), done("Booked.")], done("Full.", False)])
    events = await app.run(agent="browser")
    assert "Scrolled down" in model.chats[1].last
    assert events.status == "incomplete"
    assert events.answer.startswith("Full.")


async def test_done_may_follow_a_collection_of_several_pages_only_if_it_is_whole(app, model, site):
    site.pages["/"] = f"{TABLE}<a href=/2>Next</a>"
    site.pages["/2"] = f"{TABLE.replace('Tea', 'Milk')}<a href=/3>Next</a>"
    site.pages["/3"] = TABLE.replace("Tea", "Juice")
    for limit, calls in (({}, 1), ({"max_pages": 2}, 2)):
        model.chats.clear()
        model.script = Cast(browser=[[collect("Prices", "Next", **limit), done()]])
        await app.run(f"Collect {site.url}/", agent="browser")
        assert len(model.chats) == calls


async def test_a_call_is_not_run_a_third_time_and_leaves_the_next_offer(app, model, site):
    site.pages["/"] = TABLE
    model.script = Cast(browser=[*[collect("Prices")] * 3, {"scroll": {"direction": "up"}}])
    events = await app.run(f"Collect {site.url}/", agent="browser")
    assert len((await app.detail(events.run_id))["datasets"]) == 2
    assert ["collect" in offered(chat) for chat in model.chats] == [True, True, False, False, True]


@pytest.mark.parametrize("between", [[], [{"wait": {"seconds": 0}}]])
async def test_a_change_or_a_wait_makes_a_call_worth_repeating(app, model, site, between):
    count = "" if between else "n.textContent++;"
    site.pages["/"] = f"<p id=n>0</p><button onclick=\"{count}fetch('/hit')\">More</button>"
    site.pages["/hit"] = ""
    model.script = Cast(browser=[[*between, click("More")]] * 3)
    await app.run(f"Use {site.url}/", agent="browser")
    assert len(site.hits("/hit")) == 3


async def test_a_search_that_failed_twice_is_no_longer_offered(app, model):
    model.script = Cast(worker=[{"web_search": {"query": word}} for word in ("a", "b")])
    await app.run(agent="tools")
    assert ["web_search" in offered(chat) for chat in model.chats] == [True, True, False]


async def test_a_click_on_a_field_says_what_fills_it(app, model, site):
    site.pages["/"] = FORM
    model.script = Cast(browser=[click("Name"), click("Room")])
    await app.run(f"Book at {site.url}/", agent="browser")
    assert "use input_text" in model.chats[1].last
    assert "use select_option" in model.chats[2].last


@pytest.mark.parametrize(
    ("reads_only", "said"), [(True, "no longer on offer"), (False, "outcome unknown")]
)
async def test_an_action_that_began_and_is_gone_after_a_restart_is_reported(
    serve, model, reads_only, said
):
    began = asyncio.Event()

    @action(reads_only=reads_only)
    async def ring(environment):
        began.set()
        await asyncio.Event().wait()

    model.script = Cast(worker=[{"ring": {}}, done()])
    first = await serve(approvals="never")
    first.engine.services.actions = [ring]
    running = asyncio.create_task(first.run(agent="tools"))
    await began.wait()
    await first.engine.stop()
    events = await (await serve()).resume((await running).run_id)
    assert said in events.of("execution_result")[0]["content"].lower()
