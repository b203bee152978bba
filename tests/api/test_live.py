import pytest
from playwright.async_api import CDPSession, Error

from support.cast import Cast, Gate, click, done, go
from support.product import until
from support.viewer import MIDDLE, PAGE, viewing


@pytest.fixture
def waits(model, site):
    site.pages["/"] = lambda request: PAGE + request.headers.get("cookie", "")
    model.script = Cast(browser=[go(site.url), {"ask_human": {"question": "Help?"}}, done()])


async def test_what_was_decided_before_a_take_over_is_not_done_after_it(app, model, site):
    site.pages["/"] = f"{PAGE}<p><button onclick=fetch('/sent')>Go</button>"
    model.script = Cast(browser=[go(site.url), gate := Gate(click("Go"))])
    run_id = await app.begin(agent="browser")
    await until(gate.reached.is_set)
    await app.post(f"/api/v1/runs/{run_id}/pause")
    gate.opened.set()
    await app.follow(run_id)
    async with viewing(app, run_id) as viewer:
        await viewer.send("take")
        await viewer.hears("control")
        await viewer.answer_the_page()
        await viewer.release()
    assert ((await app.resume(run_id)).status, site.hits("/sent")) == ("completed", [])
    assert all(text in model.chats[-1].last for text in ("Not done", ">said=yes"))


async def test_a_working_run_can_be_watched_but_not_touched(app, model, site):
    site.pages["/"], gate = PAGE, Gate(done())
    model.script = Cast(browser=[go(site.url), gate])
    run_id = await app.begin(agent="browser")
    await until(gate.reached.is_set)
    async with viewing(app, run_id) as viewer:
        assert (await viewer.hears("frame"))["frame"].startswith(b"\xff\xd8")
        for message, refusal in (
            ({"type": "take"}, "Only a run that is waiting"),
            ({"type": "text", "text": "hunter"}, "Take the browser over first"),
            ({"type": "down", "x": "hunter"}, "Not a message"),
        ):
            await viewer.send(**message)
            detail = (await viewer.hears("detail"))["detail"]
            assert (refusal in detail, "hunter" in detail) == (True, False)
        gate.opened.set()
        await viewer.hears(lambda message: message.get("live") is False)


async def test_while_one_person_has_the_browser_neither_the_agent_nor_another_gets_it(app, waits):
    run_id = (await app.run(agent="browser")).run_id
    async with viewing(app, run_id) as viewer, viewing(app, run_id) as other:
        await viewer.send("take")
        await viewer.hears("control")
        await other.send("take")
        assert "Someone else" in (await other.hears("detail"))["detail"]
        assert (await app.post(f"/api/v1/runs/{run_id}/resume")).status_code == 409
        await viewer.send("go", text="file:///")
        assert "http" in (await viewer.hears("detail"))["detail"]
    assert (await app.resume(run_id)).status == "completed"


@pytest.mark.parametrize("released", ["before", "during"])
async def test_taking_over_outlasts_the_time_for_which_a_browser_is_kept(
    app, model, waits, released
):
    run_id = (await app.run(agent="browser")).run_id
    if released == "before":
        await app.engine._runner.release(run_id)
    async with viewing(app, run_id) as viewer:
        await viewer.send("take")
        await viewer.hears(lambda message: message.get("control") and message["live"])
        if released == "during":
            await app.engine._runner.release(run_id)
        await viewer.answer_the_page()
        await viewer.release()
    assert run_id not in app.engine.services.live
    assert (await app.resume(run_id)).status == "completed"
    assert "said=yes" in model.chats[-1].last


async def test_what_a_person_leaves_in_a_field_is_not_saved_with_the_tab(app, site, waits):
    site.pages["/"] = '<input style="width:100vw;height:450px" oninput="location.hash = 1">'
    run_id = (await app.run(agent="browser")).run_id
    async with viewing(app, run_id) as viewer:
        await viewer.send("take")
        await viewer.send("down", **MIDDLE, held=True)
        await viewer.send("up", **MIDDLE)
        await viewer.send("text", text="my-own-words")
        await viewer.hears(lambda message: message.get("url", "").endswith("#1"))
        await viewer.release()
    saved = str(await app.engine.store.state_of(run_id).all())
    assert ("#1" in saved, "my-own-words" in saved) == (True, False)


async def test_cancelling_takes_the_browser_away_and_keeps_nothing_of_it(app, waits):
    run_id = (await app.run(agent="browser")).run_id
    async with viewing(app, run_id) as viewer:
        await viewer.send("take")
        await viewer.hears("control")
        await viewer.answer_the_page()
        assert (await app.post(f"/api/v1/runs/{run_id}/cancel")).json()["status"] == "cancelled"
        await viewer.hears(lambda message: message.get("control") is False)
    assert await app.engine.store.state_of(run_id).all() == {}


@pytest.mark.parametrize("trouble", ["refused", "silent"])
async def test_a_screencast_that_does_not_start_is_started_again(app, waits, monkeypatch, trouble):
    send, starts = CDPSession.send, []

    async def failing_once(session, method, params=None):
        starts.extend([method] if method == "Page.startScreencast" else [])
        if method != "Page.startScreencast" or len(starts) > 1:
            return await send(session, method, params)
        if trouble == "refused":
            raise Error("Not attached to an active page")
        return {}

    monkeypatch.setattr(CDPSession, "send", failing_once)
    async with viewing(app, (await app.run(agent="browser")).run_id) as viewer:
        assert (await viewer.hears("frame"))["frame"].startswith(b"\xff\xd8")
