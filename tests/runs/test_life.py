import asyncio

import pytest
from sqlalchemy import update

from handiwork.domain.events import WarningGiven
from handiwork.runs.retention import prune
from handiwork.store import tables
from handiwork.store.events import append
from support.cast import Cast, Gate, delegate, done
from support.http import json_response
from support.product import START, until

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
def gate(model):
    gate = Gate(done())
    model.script = Cast(worker=[gate])
    yield gate
    gate.opened.set()


async def test_a_reader_who_comes_back_gets_every_event_once(app, gate):
    run = await app.begin(agent="tools")
    await until(gate.reached.is_set)
    notes = [WarningGiven(step=1, content="…")] * 1200
    await app.engine.store.events.change(run, lambda c: append(c, run, None, notes))
    readers = [asyncio.create_task(app.follow(run, after)) for after in (0, 2, 2)]
    gate.opened.set()
    whole, *rest = await asyncio.gather(*readers)
    assert [event["seq"] for event in whole] == list(range(1, len(whole) + 1))
    assert whole.status == "completed"
    assert rest == [whole[2:], whole[2:]]
    assert await app.follow(run, len(whole)) == []


async def test_cancel_stops_a_run_in_the_middle_of_a_model_call(app, gate):
    run = await app.begin(agent="tools")
    await until(gate.reached.is_set)
    assert (await app.post(f"/api/v1/runs/{run}/resume", json={})).status_code == 409
    assert (await app.delete(f"/api/v1/runs/{run}")).status_code == 409
    assert (await app.post(f"/api/v1/runs/{run}/cancel")).json()["status"] == "cancelled"
    assert (await app.follow(run)).status == "cancelled"
    assert (await app.post(f"/api/v1/runs/{run}/resume", json={})).status_code == 409


async def test_a_failed_run_resumes_once_the_cause_is_fixed(app, model):
    cast = Cast(planner=[delegate("tools", "Look")], worker=[{"current_time": {}}])
    denied = json_response({"error": {"message": "Incorrect API key"}}, 401)
    model.script = lambda chat: denied if len(model.chats) == 3 else cast(chat)
    events = await app.run()
    assert [(e["type"], e["completed"]) for e in events[-2:]] == [
        ("error", True),
        ("complete", True),
    ]
    assert events.status == "failed"
    assert "HANDIWORK_API_KEY" in events[-2]["content"]
    rest = await app.resume(events.run_id)
    assert (rest[0]["seq"], rest.status) == (len(events) + 1, "completed")
    assert "Step 2 of" in model.chats[3].last
    assert await app.follow(events.run_id) == events + rest


async def test_runs_queue_and_then_are_refused(serve, gate):
    app = await serve(max_concurrent_runs=1, max_queued_runs=2)
    first, second, third = [await app.begin(agent="tools") for _ in range(3)]
    refused = await app.post(START, json={"message": "x"})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert (await app.detail(second))["status"] == "queued"
    assert (await app.post(f"/api/v1/runs/{second}/cancel")).json()["status"] == "cancelled"
    gate.opened.set()
    assert [(await app.follow(run)).status for run in (first, second, third)] == [
        "completed",
        "cancelled",
        "completed",
    ]


async def test_a_retried_post_follows_the_same_run(app, model):
    model.script = Cast()
    body, key = {"message": "Hello", "aiAgentId": "tools"}, {"Idempotency-Key": "order-7"}
    one, two = await asyncio.gather(app.events(START, body, key), app.events(START, body, key))
    assert one == two == await app.events(START, body, key)
    assert len(model.chats) == 1
    assert (await app.post(START, json={"message": "Other"}, headers=key)).status_code == 422


async def test_old_runs_are_pruned_with_their_files(serve, model, tmp_path):
    app = await serve(retention_days=30)
    model.script = Cast()
    upload = (await app.post("/api/v1/files", files={"file": ("a.csv", b"a,b\n1,2\n")})).json()
    old, new = await app.run(agent="tools", files=[upload["id"]]), await app.run(agent="tools")
    aged = update(tables.runs).filter_by(id=old.run_id).values(created_ms=1, updated_ms=1)
    await app.engine.store.database.write(lambda c: c.execute(aged))
    await prune(app.engine)
    assert [run["id"] for run in (await app.get("/api/v1/runs")).json()] == [new.run_id]
    assert (await app.get(upload["url"])).status_code == 404
    assert list((tmp_path / "home" / "files").iterdir()) == []


async def test_a_second_engine_neither_marks_nor_takes_a_live_run_but_can_cancel_it(serve, gate):
    owner = await serve()
    run = await owner.begin(agent="tools")
    await until(gate.reached.is_set)
    other = await serve()
    assert (await other.detail(run))["status"] == "running"
    assert (await other.post(f"/api/v1/runs/{run}/resume", json={})).status_code == 409
    assert (await other.post(f"/api/v1/runs/{run}/cancel")).json()["status"] == "cancelled"
