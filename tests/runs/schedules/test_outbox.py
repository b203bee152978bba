import asyncio
import base64
import logging

import pytest

from handiwork.runs.schedules.outbox import RETRY_SECONDS
from support.cast import Cast, Gate, done
from support.http import Response, json_response
from support.schedules import DAY, SCHEDULES, act, create, look, send, stopped

KEY = "k3y-0f-the-b0t"
HOOK = f"/hook/{KEY}"


async def finished(app, site, reply="ok", kind=None):
    """A schedule with a webhook, whose run has stopped."""
    site.pages[HOOK] = reply
    schedule = await create(app, webhook={"url": f"{site.url}{HOOK}?token={KEY}", "format": kind})
    await act(app, schedule, "run")
    return await stopped(app, schedule)


async def owed(app):
    return {pending.run_id: pending for pending in await app.engine.store.webhooks.all()}


@pytest.fixture(autouse=True)
def cast(model):
    model.script = Cast(worker=[done("All is well.")])


async def test_the_webhook_hears_once_of_the_status_answer_and_artifacts(app, site):
    schedule = await finished(app, site)
    await app.engine.store.files.save(schedule["lastRunId"], "报告.txt", b"figures", "artifact")
    await send(app, 0)
    await send(app, DAY)

    (request,) = site.requests
    notice = request.json()
    assert (request.method, request.query) == ("POST", {"token": KEY})
    assert (notice["scheduleId"], notice["runId"]) == (schedule["id"], schedule["lastRunId"])
    assert (notice["status"], notice["answer"], notice["changes"]) == (
        "completed",
        "All is well.",
        None,
    )
    assert (await app.get(notice["artifacts"][0]["url"])).content == b"figures"
    assert await owed(app) == {}


async def test_nothing_is_sent_while_the_run_is_at_work(app, site, model):
    gate = Gate(done())
    model.script = Cast(worker=[gate])
    schedule = await create(app, webhook={"url": site.url})
    await act(app, schedule, "run")
    await send(app, 0)
    gate.opened.set()
    await stopped(app, schedule)
    assert site.requests == []


async def test_it_hears_of_a_question_and_later_of_the_end(app, site, model):
    model.script = Cast(worker=[{"ask_human": {"question": "Which city?"}}])
    schedule = await finished(app, site)
    await send(app, 0)
    await send(app, DAY)
    await app.resume(schedule["lastRunId"], answer="上海")
    await send(app, DAY)

    asking, ended = (request.json() for request in site.requests)
    assert (asking["status"], asking["questions"][0]["text"]) == ("waiting", "Which city?")
    assert ended["status"] == "completed" and ended["id"] != asking["id"]


async def test_a_failed_run_is_told_and_forgotten_once_another_has_started(serve, site):
    app = await serve(base_url=f"{site.url}/v1")
    schedule = await finished(app, site)
    await send(app, 0)
    assert site.hits(HOOK)[0].json()["error"] == schedule["lastError"]
    await act(app, schedule, "run")
    second = await stopped(app, schedule)
    await send(app, 0)
    assert [request.json()["status"] for request in site.hits(HOOK)] == ["failed", "failed"]
    assert list(await owed(app)) == [second["lastRunId"]]


async def test_a_failed_call_is_made_again_by_the_next_server(serve, site):
    before = await serve()
    schedule = await finished(before, site, Response(status=503))
    await send(before, 0)
    assert "HTTP 503" in (await look(before, schedule))["lastError"]
    await before.engine.stop()

    app = await serve()
    site.pages[HOOK] = "ok"
    await send(app, RETRY_SECONDS[0] * 1000 - 1)
    assert len(site.requests) == 1
    await send(app, RETRY_SECONDS[0] * 1000)
    first, second = site.requests
    assert first.json()["id"] == second.json()["id"]
    assert (await look(app, schedule))["lastError"] is None


@pytest.mark.parametrize(
    ("reply", "kind", "tries", "reason"),
    [
        (Response(status=500), None, 6, "HTTP 500"),
        (Response(status=429), "slack", 6, "HTTP 429"),
        (Response(status=404), None, 1, "HTTP 404"),
        (Response(status=302, headers={"Location": "/login"}), None, 1, "redirects"),
        (json_response({"errcode": 310000, "errmsg": "no keyword"}), "dingtalk", 6, "no keyword"),
        (json_response({"code": 19024, "msg": "no keyword"}), "feishu", 6, "19024"),
        ("<p>Welcome</p>", "wecom", 1, "not that of a wecom bot"),
    ],
)
async def test_tries_are_bounded_and_the_reason_shows(app, site, reply, kind, tries, reason):
    site.pages["/login"] = "Log in"
    schedule = await finished(app, site, reply, kind)
    for day in range(8):
        await send(app, day * DAY)
    error = (await look(app, schedule))["lastError"]
    assert len(site.hits(HOOK)) == tries
    assert reason in error and "given up" in error
    assert await owed(app) == {}


async def test_a_bot_gets_plain_text(app, site):
    schedule = await finished(app, site, json_response({"errcode": 0, "errmsg": "ok"}), "wecom")
    await send(app, 0)
    assert "All is well." in site.requests[0].json()["text"]["content"]
    assert (await look(app, schedule))["lastError"] is None


@pytest.mark.usefixtures("each_database")
async def test_servers_that_share_a_database_call_once(serve, site):
    apps = [await serve(), await serve()]
    await finished(apps[0], site)
    await asyncio.gather(*(send(app, 0) for app in apps * 2))
    assert len(site.requests) == 1


async def test_deleting_the_schedule_drops_what_is_owed(app, site):
    schedule = await finished(app, site)
    await app.delete(f"{SCHEDULES}/{schedule['id']}")
    await send(app, 0)
    assert (site.requests, await owed(app)) == ([], {})


@pytest.mark.parametrize(
    "reply",
    [
        json_response({"errcode": 93000, "errmsg": f"the key {KEY} is wrong"}),
        Response(status=307, headers={"Location": HOOK}),
    ],
)
async def test_the_key_is_never_returned_logged_or_stored_in_the_clear(app, site, caplog, reply):
    caplog.set_level(logging.DEBUG, "handiwork")
    schedule = await finished(app, site, reply, "wecom")
    await send(app, 0)
    after = await look(app, schedule)
    assert after["webhook"] == {"url": f"{site.url}/***", "format": "wecom", "secret": None}
    assert "webhook" in after["lastError"] and "webhook" in caplog.text
    assert KEY not in (await app.get(SCHEDULES)).text + caplog.text
    files = [path for path in app.engine.services.settings.home.rglob("*") if path.is_file()]
    assert files and not any(KEY.encode() in path.read_bytes() for path in files)


async def test_a_login_in_the_url_is_sent_as_basic_authentication(app, site):
    site.pages["/"] = "ok"
    schedule = await create(app, webhook={"url": f"http://me:p%40ss@127.0.0.1:{site.port}"})
    await act(app, schedule, "run")
    await stopped(app, schedule)
    await send(app, 0)
    assert (
        site.requests[0].headers["authorization"]
        == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    )
    after = await look(app, schedule)
    assert (after["webhook"]["url"], after["lastError"]) == (f"{site.url}/***", None)


async def test_the_guard_applies_at_creation_and_at_each_call(serve, site):
    app, strict = await serve(), await serve(deny_domains=["127.0.0.1"])
    body = {"cron": "@daily", "timeZone": "UTC", "message": "Do it."}
    for server, url in ((strict, site.url), (app, str(app.base_url))):
        refused = (await server.post(SCHEDULES, json={**body, "webhook": {"url": url}})).json()
        assert refused["field"] == "webhook.url" and "blocked" in refused["detail"]

    schedule = await finished(app, site)
    await send(strict, 0)
    assert site.requests == []
    assert "HANDIWORK_DENY_DOMAINS" in (await look(app, schedule))["lastError"]
