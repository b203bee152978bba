"""A worker that still reaches Temporal, the model and the site, but not the database."""

import asyncio
import os
import signal
import threading

import psycopg
import pytest
from sqlalchemy import make_url

from support.careful import CarefulShopper
from support.cast import Cast, Gate, done, go
from support.partition import link_to
from support.product import until
from support.viewer import PAGE, viewing

QUICK = {"approvals": "never", "takeover_seconds": 3}


@pytest.fixture
async def link(cluster):
    url = make_url(os.environ["HANDIWORK_DATABASE_URL"])
    async with link_to(url.port) as link:
        link.url = url.set(port=link.port).render_as_string(hide_password=False)
        yield link


def starts_the_order(data):
    return all(word in data for word in (b"may_write", b"click_element", b"Place order"))


def unanswered_commit(link, site):
    """The journal says that the order may be placed, and the worker hears so only after healing."""
    link.on_sent = lambda data, earlier: starts_the_order(earlier) and link.cut()


def open_transaction(link, site):
    link.on_sent = lambda data, earlier: starts_the_order(data) and link.cut()


def lost_entry(link, site):
    link.on_send = lambda data, earlier: starts_the_order(data) and link.cut()


def lost_result(link, site):
    order, loop, is_cut = site.pages["/order"], asyncio.get_running_loop(), threading.Event()

    def cut_first(request):
        loop.call_soon_threadsafe(lambda: (link.cut(), is_cut.set()))
        is_cut.wait(120)
        return order(request)

    site.pages["/order"] = cut_first


def lost_beginning(link, site):
    link.on_send = lambda data, earlier: b"pg_notify" in data and link.cut()


@pytest.mark.parametrize(
    "moment",
    [
        unanswered_commit,
        *(
            pytest.param(moment, marks=pytest.mark.thorough)
            for moment in (open_transaction, lost_entry, lost_result, lost_beginning)
        ),
    ],
)
async def test_a_partition_repeats_no_write(link, serve, workers, contents, model, site, moment):
    app, shopper = await serve(**QUICK), CarefulShopper(site)
    model.script = shopper
    [first] = await workers(1, database_url=link.url, **QUICK)
    moment(link, site)
    run = await app.begin("Order tea.")
    await until(lambda: link.is_cut)
    [second] = await workers(1, **QUICK)

    events = await app.follow(run)
    assert (events.status, len(shopper.orders)) == ("completed", 1)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    if moment in (unanswered_commit, lost_result):
        assert any("outcome unknown" in chat.last for chat in model.chats)

    async def has_tidied_up():
        return not await app.engine.store.state_of(run).all()

    await until(has_tidied_up)
    before = await contents(app)
    link.heal()
    await first.reaches("handiwork_runs_held", 0)
    assert await contents(app) == before

    # The first worker takes runs again only when it has finished with the old one.
    second.send_signal(signal.SIGTERM)
    await until(lambda: second.poll() is not None)
    model.script = Cast()
    assert (await app.run(agent="tools")).status == "completed"
    assert len(site.hits("/order")) == 1
    assert {*before["vault"]} <= {*(await contents(app))["vault"]}, "it saved its older cookies"


@pytest.mark.thorough
async def test_a_worker_that_is_cut_off_in_a_take_over_does_not_keep_the_run(
    link, serve, workers, model, site
):
    app = await serve(**QUICK)
    await workers(1, database_url=link.url, **QUICK)
    site.pages["/"] = PAGE
    model.script = Cast(browser=[go(site.url), {"ask_human": {"question": "Help?"}}, done()])
    run = (await app.run(agent="browser")).run_id
    async with viewing(app, run) as viewer:
        await viewer.send("take")
        await viewer.hears("control")
        link.cut()
        await workers(1, **QUICK)
        await viewer.hears(lambda message: message.get("control") is False)
    assert (await app.resume(run)).status == "completed"


async def test_a_run_fails_with_the_cause_when_the_databases_disk_is_full(
    cluster, serve, workers, model
):
    app, _ = await serve(), await workers(1)
    model.script = Cast(worker=[gate := Gate(done())])
    run = await app.begin(agent="tools")
    await until(gate.reached.is_set)
    address = os.environ["HANDIWORK_DATABASE_URL"]
    async with await psycopg.AsyncConnection.connect(address, autocommit=True) as database:
        await database.execute("""
            CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
            CREATE TRIGGER no_space BEFORE UPDATE ON runs EXECUTE FUNCTION no_space()
        """)
        gate.opened.set()
        events = await app.follow(run)
        assert (events.status, "No space left" in events[-2]["content"]) == ("failed", True)
        assert (await app.detail(run))["error"] == events[-2]["content"]
        await database.execute("DROP TRIGGER no_space ON runs")
    recorded = await app.follow(run)
    assert [(e["seq"], e["content"]) for e in recorded] == [
        (e["seq"], e["content"]) for e in events
    ]
    assert (await app.resume(run)).status == "completed"
