"""A real server process, ended at chosen moments."""

import asyncio
import signal
import sys

import pytest

from support.cast import Cast, Gate, click, done, go
from support.forked import alive, forked_server
from support.product import Events, until
from support.shop import orders, shop

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def held_once(model, action, before=()):
    """A browser agent that waits at its last step until the gate opens, but not a second time."""
    gate = Gate(action)
    model.script = Cast(browser=[*before, lambda c: action if gate.reached.is_set() else gate(c)])
    return gate


@pytest.mark.usefixtures("each_database")
async def test_runs_accepted_just_before_a_kill_are_on_record_and_resume_at_start(model):
    gate = Gate(done())
    model.script = Cast(worker=[gate])
    async with forked_server(model, max_concurrent_runs=1) as server:
        runs = [await server.client.begin(agent="tools") for _ in range(2)]
        app = await server.crash()
        assert [(await app.detail(run))["status"] for run in runs] == ["interrupted"] * 2
        gate.opened.set()
        server.env["HANDIWORK_RESUME_AT_START"] = "true"
        await server.crash()
        assert [(await app.follow(run)).status for run in runs] == ["completed"] * 2


async def test_sigterm_ends_an_attached_stream_and_the_run_resumes_with_its_page(model, site):
    site.pages["/"] = "<p>Tea is 7 yuan"
    gate, seen = held_once(model, done(), [go(site.url)]), Events()
    async with forked_server(model) as server:
        stream = asyncio.create_task(server.client.run(agent="browser", into=seen))
        await until(gate.reached.is_set)
        browser = server.process.descendants()
        server.process.send_signal(signal.SIGTERM)
        assert (await stream).status == "interrupted"
        assert await asyncio.to_thread(server.process.wait, 60) == 0
        await until(lambda: not alive(browser))

        gate.opened.set()
        app = await server.start()
        assert (await app.resume(seen.run_id)).status == "completed"
    assert "Tea is 7 yuan" in model.chats[-1].last
    assert len(model.chats) == 3


async def test_an_approval_survives_a_kill_and_repeats_nothing_of_its_batch(model, site):
    site.pages["/"] = (
        "<button onclick=\"fetch('/count')\">Count</button>"
        "<button onclick=\"fetch('/order')\">Delete</button>"
    )
    site.pages["/count"] = site.pages["/order"] = "Done."
    model.script = Cast(browser=[go(site.url), [click("Count"), click("Delete")]])
    async with forked_server(model) as server:
        run = (await server.client.run(agent="browser")).run_id
        app = await server.crash()
        [question] = (await app.detail(run))["questions"]
        assert orders(site) == []
        events = await app.resume(run, answers={question["id"]: {"approve": True}})
    assert (events.status, len(site.hits("/count")), len(orders(site))) == ("completed", 1, 1)


async def test_a_page_reached_by_post_is_not_posted_again(model, site):
    steps = shop(site)[:2]
    site.pages["/order"] = "<p>Thank you"
    gate = held_once(model, done(), steps)
    async with forked_server(model, approvals="never") as server:
        run = await server.client.begin(agent="browser")
        await until(gate.reached.is_set)
        app = await server.crash()
        gate.opened.set()
        assert (await app.resume(run)).status == "completed"
    assert orders(site) == ["item=tea"]
    assert "already sent" in model.chats[-1].last


async def test_no_browser_is_left_after_twenty_cancels_and_a_kill(model, site):
    site.pages["/"] = "<p>Tea"
    gate = Gate(done())
    model.script = Cast(browser=[go(site.url), gate])
    async with forked_server(model, screenshots=False, browser_path="") as server:
        app = server.client
        for _ in range(4):
            # Of each five, one has its page open, and the rest are on their way there.
            gate.reached.clear()
            runs = [await app.begin(agent="browser") for _ in range(5)]
            await until(gate.reached.is_set)
            replies = await asyncio.gather(*(app.post(f"/api/v1/runs/{r}/cancel") for r in runs))
            assert all(reply.is_success for reply in replies)
            assert [(await app.follow(run)).status for run in runs] == ["cancelled"] * 5

        async def none_is_held():
            return "handiwork_runs_held 0.0" in (await app.get("/metrics")).text

        await until(none_is_held)
        gate.reached.clear()
        await app.begin(agent="browser")
        await until(gate.reached.is_set)
        processes = server.process.descendants()
        assert len(processes) > 2
        server.stop(signal.SIGKILL)
        gate.opened.set()
        await until(lambda: not alive(processes))
