import sqlite3
from contextlib import closing

import pytest

from support.cast import Cast, Gate, delegate, done
from support.product import until


async def test_each_event_names_the_node_that_it_came_from(app, model):
    ask = {"ask_human": {"question": "Why?"}}
    model.script = Cast(planner=[delegate("tools", "Look")], worker=[ask])
    run = (await app.run()).run_id
    await app.resume(run, answer="Because.")
    nodes = {event["subType"]: event["data"].get("node") for event in await app.follow(run)}
    assert {
        "analysis_strategy": "planner",
        "execution_process": "think",
        "question": "human",
        "answered": "human",
        "execution_quality": "act",
        "pass": "supervisor",
        "summary_overview": "summary",
        None: None,
    }.items() <= nodes.items()


@pytest.mark.usefixtures("each_database")
async def test_the_nodes_at_work_come_from_the_checkpoints(app, model):
    gate = Gate(done())
    model.script = Cast(
        planner=[[delegate("tools", "Slow"), delegate("tools", "Quick")]],
        worker=lambda chat: [gate] if "beyond it: Slow" in chat.text else [],
    )
    run = await app.begin()

    async def stands_in(paths):
        return (await app.get(f"/api/v1/runs/{run}/nodes")).json() == paths

    await until(lambda: stands_in([["tools", "think"]]))
    gate.opened.set()
    await app.follow(run)
    assert await stands_in([])
    assert (await app.get("/api/v1/runs/none/nodes")).status_code == 404


async def test_a_late_round_stores_no_more_checkpoint_bytes_than_an_early_one(app, model, settings):
    rounds = [delegate("tools", f"Part {n:02}") for n in range(20)]
    model.script = Cast(planner=rounds, worker=lambda chat: [done(f"{len(model.chats)}" * 2000)])
    assert (await app.run(maxStep=21)).status == "completed"
    with closing(sqlite3.connect(settings.home / "handiwork.checkpoints.sqlite")) as saved:
        query = "SELECT length(checkpoint) FROM checkpoints WHERE checkpoint_ns = '' ORDER BY rowid"
        sizes = [size for (size,) in saved.execute(query)]
    assert max(sizes[-12:-3]) < 1.05 * max(sizes[6:15]) < 6000
