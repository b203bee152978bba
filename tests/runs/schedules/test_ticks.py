import asyncio

import pytest

from handiwork.domain.runs import RunRequest
from handiwork.runs.schedules.locking import locked_schedule
from handiwork.runs.schedules.ticks import tick
from support.cast import Cast, Gate, done
from support.product import until
from support.schedules import DAY, act, create, look, runs_of, stopped, strike

ASK = {"ask_human": {"question": "Which city?"}}


async def test_a_run_starts_at_its_time_and_not_before(app, model):
    model.script = Cast()
    schedule = await create(app)
    due = schedule["nextAt"]
    assert await tick(app.engine, schedule["id"], due - 1) is None
    run = await tick(app.engine, schedule["id"], due)
    after = await stopped(app, schedule)
    assert (after["lastRun"]["id"], after["lastRun"]["status"]) == (run.id, "completed")
    assert (after["nextAt"], after["lastError"]) == (due + DAY, None)

    assert await tick(app.engine, schedule["id"], due + 1) is None
    second = await tick(app.engine, schedule["id"], due + DAY)
    assert second.request.session_id != run.request.session_id
    await stopped(app, schedule)


async def test_times_missed_while_down_make_one_run(serve, model):
    model.script = Cast()
    before = await serve()
    schedule = await create(before)
    await before.engine.stop()

    app, late = await serve(), schedule["nextAt"] + 5 * DAY + 1000
    await strike(app, late)
    after = await stopped(app, schedule)
    await strike(app, late + 1000)
    assert len(await runs_of(app)) == 1
    assert after["nextAt"] == schedule["nextAt"] + 6 * DAY


@pytest.mark.usefixtures("each_database")
async def test_servers_that_share_a_database_start_one_run(serve, model):
    model.script = Cast()
    apps = [await serve(), await serve(), await serve()]
    schedule = await create(apps[0])
    await asyncio.gather(*(strike(app, schedule["nextAt"] + n) for n, app in enumerate(apps * 2)))
    after = await stopped(apps[1], schedule)
    assert [run.status for run in await runs_of(apps[2])] == ["completed"]
    assert after["lastError"] is None


async def test_a_crash_just_after_the_start_does_not_start_it_again(app, model):
    model.script = Cast()
    schedule = await create(app)
    records = app.engine.store.schedules
    as_it_was = await records.get(schedule["id"])
    await strike(app, schedule["nextAt"])
    first = await stopped(app, schedule)

    await records.put(as_it_was)
    await strike(app, schedule["nextAt"] + 2 * DAY)
    assert (await look(app, schedule))["lastRunId"] == first["lastRunId"]
    assert len(await runs_of(app)) == 1


async def test_a_time_is_skipped_while_the_previous_run_is_at_work(app, model):
    gate = Gate(done())
    model.script = Cast(worker=[gate])
    schedule = await create(app)
    await strike(app, schedule["nextAt"])
    await until(gate.reached.is_set)

    await strike(app, schedule["nextAt"] + DAY)
    skipped = await look(app, schedule)
    refused = await act(app, schedule, "run")
    gate.opened.set()
    assert "Skipped" in skipped["lastError"] and "still running" in skipped["lastError"]
    assert refused.status_code == 409
    assert len(await runs_of(app)) == 1

    await stopped(app, schedule)
    await strike(app, skipped["nextAt"])
    assert (await stopped(app, schedule))["lastError"] is None
    assert len(await runs_of(app)) == 2


async def test_a_run_that_still_waits_for_a_person_gives_way(app, model):
    model.script = Cast(worker=[ASK])
    schedule = await create(app)
    await strike(app, schedule["nextAt"])
    first = await stopped(app, schedule)
    assert first["lastRun"]["status"] == "waiting"

    model.script = Cast()
    await strike(app, first["nextAt"])
    assert "still waiting, so it was cancelled" in (await stopped(app, schedule))["lastError"]
    assert [run.status for run in await runs_of(app)] == ["completed", "cancelled"]


async def test_a_run_whose_process_died_gives_way(app, model):
    model.script = Cast()
    schedule = await create(app)
    ownerless = await app.engine.store.runs.create(RunRequest(message="Do the errand."))
    records = app.engine.store.schedules
    async with locked_schedule(app.engine.store, schedule["id"]) as stored:
        await records.put(stored.model_copy(update={"last_run_id": ownerless.id}))

    await strike(app, schedule["nextAt"])
    assert "still interrupted" in (await stopped(app, schedule))["lastError"]
    assert [run.status for run in await runs_of(app)] == ["completed", "cancelled"]


async def test_a_full_queue_delays_a_run_and_does_not_lose_it(serve, model):
    gate = Gate(done())
    model.script = Cast(worker=[gate])
    app = await serve(max_concurrent_runs=1, max_queued_runs=0)
    schedule = await create(app)
    other = await app.begin(agent="tools")
    await strike(app, schedule["nextAt"])
    delayed = await look(app, schedule)
    gate.opened.set()
    assert delayed["nextAt"] == schedule["nextAt"] and "queue" in delayed["lastError"]
    await app.follow(other)

    async def started():
        await strike(app, schedule["nextAt"] + 1000)
        return (await look(app, schedule))["lastRunId"]

    await until(started)
    assert (await stopped(app, schedule))["lastError"] is None


async def test_a_run_that_cannot_start_is_noted_and_the_others_start(app, model):
    model.script = Cast()
    (await app.put("/api/v1/agents/mine", json={"id": "mine", "solo": "tools"})).raise_for_status()
    broken, sound = await create(app, aiAgentId="mine"), await create(app)
    await app.delete("/api/v1/agents/mine")
    await strike(app, sound["nextAt"])
    assert (await stopped(app, sound))["lastRun"]["status"] == "completed"
    after = await look(app, broken)
    assert "aiAgentId" in after["lastError"] and after["nextAt"] > sound["nextAt"]


async def test_a_failed_run_shows_its_error_and_blocks_nothing(serve, site):
    app = await serve(base_url=f"{site.url}/v1")
    schedule = await create(app)
    await strike(app, schedule["nextAt"])
    first = await stopped(app, schedule)
    assert first["lastError"] == (await app.detail(first["lastRunId"]))["error"] is not None
    await strike(app, first["nextAt"])
    await stopped(app, schedule)
    assert [run.status for run in await runs_of(app)] == ["failed", "failed"]
