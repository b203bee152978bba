import asyncio
import signal
from dataclasses import replace

import psycopg
import pytest
from temporalio.testing import ActivityEnvironment

from handiwork.domain.errors import ConfigError
from handiwork.domain.runs import ResumeRequest, RunRequest
from handiwork.domain.settings import Settings
from handiwork.runs.opening import open_engine, open_worker
from handiwork.runs.temporal.shift import Shift
from handiwork.store.database import APPLICATION
from support.cast import Cast, Gate, done
from support.http import free_port
from support.product import START, until

ASK = {"ask_human": {"question": "Which city?"}}


async def test_each_setting_that_a_cluster_needs_is_named():
    with pytest.raises(ConfigError, match=r"DATABASE_URL.*FILE_STORAGE.*SECRET_KEY"):
        async with open_engine(Settings(temporal_address="127.0.0.1:1")):
            pass
    with pytest.raises(ConfigError, match="HANDIWORK_TEMPORAL_ADDRESS"):
        async with open_worker(Settings()):
            pass


async def test_a_wrong_key_address_or_namespace_is_refused_at_start(cluster, serve):
    await serve()
    for name, value in {
        "secret_key": "another",
        "temporal_address": f"127.0.0.1:{free_port()}",
        "temporal_namespace": "absent",
    }.items():
        with pytest.raises(ConfigError, match=f"HANDIWORK_{name.upper()}"):
            await serve(**{name: value})


async def test_servers_share_one_queue_and_leave_its_runs_queued(cluster, serve):
    one, two = [await serve(max_concurrent_runs=1, max_queued_runs=2) for _ in range(2)]
    replies = await asyncio.gather(
        *(app.engine.start(RunRequest(message="x")) for app in [one, two] * 4),
        return_exceptions=True,
    )
    assert sorted(type(reply).__name__ for reply in replies) == ["Busy"] * 5 + ["Run"] * 3
    assert (await two.post(START, json={"message": "x"})).status_code == 429
    listed = (await one.get("/api/v1/runs")).json()
    assert [run["status"] for run in listed] == ["queued"] * 3
    await two.post(f"/api/v1/runs/{listed[0]['id']}/cancel")
    assert await one.begin()


async def test_a_server_that_stops_lets_go_of_its_streams_but_not_of_the_runs(cluster, serve):
    app = await serve()
    run = await app.begin()
    following = asyncio.create_task(app.follow(run))
    await app.engine.stop()
    assert await following == []
    assert (await app.detail(run))["status"] == "queued"


@pytest.mark.thorough
async def test_a_run_of_which_temporal_never_heard_is_carried_out(cluster, store, workers, model):
    model.script = Cast()
    run = await store.runs.create(RunRequest(message="x", ai_agent_id="tools"))
    await workers(1, takeover_seconds=2)

    async def completed():
        return (await store.runs.get(run.id)).status == "completed"

    await until(completed)


async def test_a_run_is_paused_corrected_and_resumed_from_any_server(
    cluster, serve, workers, model
):
    one, two, _ = await serve(), await serve(), await workers(1)
    stale, fresh = ({"create_file": {"name": f"{c}.txt", "text": c}} for c in ("北京", "上海"))
    model.script = Cast(worker=[gate := Gate(stale), [fresh, done("Shanghai.")]])
    run = await one.begin(agent="tools")
    await until(gate.reached.is_set)
    await two.post(f"/api/v1/runs/{run}/pause")
    gate.opened.set()
    assert (await one.follow(run)).status == "waiting"
    assert (await two.resume(run, answer="改成上海")).answer.startswith("Shanghai.")
    [file] = await one.engine.store.files.of_run(run)
    assert (await two.get(f"/content/download/{file.id}")).text == "上海"


async def test_cancel_reaches_a_working_a_waiting_and_an_orphaned_run(
    cluster, serve, workers, model
):
    app, [worker] = await serve(takeover_seconds=600), await workers(1)
    gates = [Gate(done()), Gate(done())]

    async def cancel(run):
        return (await app.post(f"/api/v1/runs/{run}/cancel")).json()["status"]

    model.script = Cast(worker=[ASK])
    waiting = (await app.run(agent="tools")).run_id
    model.script = Cast(worker=[gates[0]])
    working = await app.begin(agent="tools")
    await until(gates[0].reached.is_set)
    assert [await cancel(waiting), await cancel(working)] == ["cancelled"] * 2
    await worker.reaches("handiwork_runs_held", 0)

    model.script = Cast(worker=[gates[1]])
    orphaned = await app.begin(agent="tools")
    await until(gates[1].reached.is_set)
    worker.send_signal(signal.SIGKILL)
    await cancel(orphaned)
    assert (await app.follow(orphaned)).status == "cancelled"
    for gate in gates:
        gate.opened.set()


async def test_a_process_frozen_inside_a_transaction_does_not_keep_its_run(cluster, serve):
    app = await serve(takeover_seconds=2)
    run = await app.begin()
    address = app.engine.services.settings.database_url.get_secret_value()
    frozen = await psycopg.AsyncConnection.connect(address, application_name=APPLICATION)
    await frozen.execute("SELECT 1 FROM runs FOR UPDATE")
    assert (await app.engine.store.runs.begin(run)).attempt == 1
    with pytest.raises(psycopg.OperationalError):
        await frozen.commit()
    await frozen.close()


async def test_a_run_that_keeps_losing_its_worker_fails_and_can_be_resumed(cluster, serve):
    app = await serve()
    run, activity = await app.begin(), ActivityEnvironment()
    activity.info = replace(activity.info, attempt=12)
    await activity.run(Shift(app.engine.services, None, None, asyncio.Event()).attempt, run)
    assert "lost its worker" in (await app.detail(run))["error"]
    assert (await app.engine.resume(run, ResumeRequest())).status == "queued"
