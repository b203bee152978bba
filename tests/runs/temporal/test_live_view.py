"""A person watches, and takes over, a browser that is in a worker."""

import os
import signal

import pytest
from sqlalchemy import make_url

from support.cast import Cast, done, go
from support.http import Response
from support.partition import link_to
from support.product import until
from support.ui import ended, press, touch
from support.viewer import MIDDLE, viewing

PASSWORD = "hunter2-芝麻开门"
# Noise makes a frame far larger than one notification.
LOGIN = """<body style="margin:0"><form action=/session method=post>
<input type=password name=word style="width:100vw;height:450px"></form>
<canvas id=c width=900></canvas>
<script>const pen = c.getContext('2d'), dots = pen.createImageData(900, 70);
crypto.getRandomValues(dots.data.subarray(0, 65536)); pen.putImageData(dots, 0, 0)</script>"""


@pytest.fixture
def login(model, site):
    site.pages["/"] = lambda r: "<p>Hello, Lin" if "user" in r.headers.get("cookie", "") else LOGIN
    site.pages["/session"] = Response("", 303, {"Location": "/#in", "Set-Cookie": "user=lin"})
    model.script = Cast(browser=[go(site.url), {"ask_human": {"question": "Sign in?"}}, done()])


async def sign_in(viewer):
    await viewer.send("down", **MIDDLE, held=True)
    await viewer.send("up", **MIDDLE)
    await viewer.send("text", text=PASSWORD)
    await viewer.send("key", text="Enter")
    await viewer.hears(lambda message: message.get("url", "").endswith("#in"))
    await viewer.release()


async def test_a_person_signs_in_on_the_worker_and_the_password_is_kept_nowhere(
    cluster, serve, workers, contents, temporal, model, site, login
):
    url, sent = make_url(os.environ["HANDIWORK_DATABASE_URL"]), []
    async with link_to(url.port) as link:
        link.on_send = lambda data, earlier: sent.append(data)
        tapped = url.set(port=link.port).render_as_string(hide_password=False)
        app, _ = await serve(), await workers(2, database_url=tapped)
        run = (await app.run(agent="browser")).run_id
        async with viewing(app, run) as viewer:
            frame = (await viewer.hears("frame"))["frame"]
            assert (frame[:2], frame[-2:]) == (b"\xff\xd8", b"\xff\xd9")
            await viewer.send("text", text=PASSWORD)
            assert "Take the browser over first" in (await viewer.hears("detail"))["detail"]
            await viewer.send("take")
            await viewer.hears("control")
            assert (await app.post(f"/api/v1/runs/{run}/resume")).status_code == 409
            await sign_in(viewer)
        assert (await app.resume(run)).status == "completed"

    assert "Hello, Lin" in model.chats[-1].last
    assert [request.body[:12] for request in site.hits("/session")] == [b"word=hunter2"]
    assert len(site.hits("/")) == 2, "the browser was restored, not used where it stood"
    history = await temporal.get_workflow_handle(f"run-{run}").fetch_history()
    kept = [*sent, str(await contents(app)).encode(), model.chats[-1].text.encode()]
    assert b"hunter2" not in b"".join([*kept, *(e.SerializeToString() for e in history.events)])


async def test_a_person_takes_over_a_workers_browser_on_the_web_page(
    cluster, serve, workers, visit, model, site, login
):
    app, _ = await serve(), await workers(1)
    await app.run(agent="browser", sessionId="s")
    page = await visit(app, "#/c/s")
    await page.locator(".card").get_by_role("button", name="Take over").click()
    await page.get_by_text("You have the browser").wait_for()
    await touch(page, 0.2)
    await page.keyboard.type("hunter2")
    await page.keyboard.press("Enter")

    async def has_signed_in():
        return (await page.get_by_label("Address").input_value()).endswith("#in")

    await until(has_signed_in)
    await press(page, "Hand back and continue")
    await ended(page)
    assert [request.body for request in site.hits("/session")] == [b"word=hunter2"]
    assert "Hello, Lin" in model.chats[-1].last


@pytest.mark.thorough
async def test_another_worker_restores_the_browser_of_one_that_died(
    cluster, serve, workers, model, login
):
    app, [first] = await serve(), await workers(1)
    run = (await app.run(agent="browser")).run_id
    async with viewing(app, run) as viewer, viewing(app, run) as other:
        await viewer.hears("live")
        first.send_signal(signal.SIGKILL)
        await viewer.hears(lambda message: message.get("live") is False)
        await viewer.send("take")
        assert "No worker" in (await viewer.hears("detail"))["detail"]
        await workers(2)
        await viewer.send("take")
        await viewer.hears(lambda message: message.get("control") and message["live"])
        await other.send("take")
        assert "Someone else" in (await other.hears("detail"))["detail"]
        await sign_in(viewer)
    assert (await app.resume(run)).status == "completed"
    assert "Hello, Lin" in model.chats[-1].last
