"""Two worker processes with real browsers, and one of them lost."""

import asyncio
import signal
import threading

import pytest

from support.careful import CarefulShopper, question_of
from support.cast import Cast, Gate, click, done, fill, go
from support.product import until
from support.shop import orders, shop


@pytest.fixture
async def app(cluster, serve):
    return await serve(takeover_seconds=4)


@pytest.fixture
async def pair(workers):
    return await workers(2, approvals="never", takeover_seconds=4)


async def holder_first(pair):
    held = [await worker.metric("handiwork_runs_held") for worker in pair]
    assert sorted(held) == [0, 1]
    return pair if held[0] else pair[::-1]


async def test_another_worker_finishes_an_order_whose_worker_was_killed(
    app, pair, model, site, temporal
):
    shopper = model.script = CarefulShopper(site)
    order, killed = site.pages["/order"], threading.Event()
    site.pages["/order"] = lambda request: (order(request), killed.wait(120))[0]
    run = await app.begin("Order tea for 林女士.")
    following = asyncio.create_task(app.follow(run))
    await until(lambda: shopper.orders)
    (await holder_first(pair))[0].send_signal(signal.SIGKILL)
    killed.set()

    events = await following
    assert (events.status, len(shopper.orders)) == ("completed", 1)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert [event["type"] for event in events].count("complete") == 1
    assert site.hits("/orders")[0].headers["cookie"] == "user=lin"
    assert len(set(map(question_of, model.chats))) == len(model.chats)

    workflow = temporal.get_workflow_handle(f"run-{run}")
    await workflow.result()
    history = b"".join(e.SerializeToString() for e in (await workflow.fetch_history()).events)
    assert run.encode() in history
    assert [
        word for word in (b"Order tea", site.url.encode(), b"user=lin") if word in history
    ] == []


async def test_a_frozen_worker_that_wakes_writes_nothing_and_does_not_act(
    app, pair, contents, model, site
):
    visit, _, finish = shop(site)
    gate = Gate(fill("Item", "coffee"))

    def item(chat):
        return fill("Item", "tea")(chat) if gate.reached.is_set() else gate(chat)

    model.script = Cast(browser=[visit, [item, click("Place order")], finish])
    run = await app.begin(agent="browser")
    await until(gate.reached.is_set)
    frozen, _ = await holder_first(pair)
    frozen.send_signal(signal.SIGSTOP)
    gate.opened.set()  # so that it wakes to a reply that says to order

    assert (await app.follow(run)).status == "completed"
    before = await contents(app)
    frozen.send_signal(signal.SIGCONT)
    await frozen.reaches("handiwork_runs_held", 0)
    assert await contents(app) == before
    assert orders(site) == ["item=tea"]


@pytest.mark.thorough
async def test_a_worker_that_is_stopped_hands_its_run_over(cluster, serve, workers, model, site):
    app = await serve(takeover_seconds=600)
    site.pages["/"] = "<p>Tea is 7 yuan"
    gate = Gate(done())
    model.script = Cast(
        browser=[go(site.url), lambda c: done(c.last) if gate.reached.is_set() else gate(c)]
    )
    [first] = await workers(1)
    run = await app.begin(agent="browser")
    await until(gate.reached.is_set)
    first.send_signal(signal.SIGTERM)
    await workers(1)
    events = await app.follow(run)
    gate.opened.set()
    assert events.status == "completed"
    assert "Tea is 7 yuan" in model.chats[-1].last
    assert first.wait(60) == 0


async def test_an_approval_goes_back_to_the_worker_that_has_the_form(
    cluster, serve, workers, model, site
):
    app, pair = await serve(), await workers(2)
    model.script = Cast(browser=shop(site))
    events = await app.run(agent="browser")
    holder, _ = await holder_first(pair)
    for _ in range(3):
        assert (await app.resume(events.run_id)).status == "waiting"
    answers = {events.of("approval")[0]["data"]["id"]: {"approve": True}}
    assert (await app.resume(events.run_id, answers=answers)).status == "completed"
    assert (orders(site), len(site.hits("/"))) == (["item=tea"], 1)
    await holder.reaches('handiwork_attempts_total{status="waiting"}', 4)
