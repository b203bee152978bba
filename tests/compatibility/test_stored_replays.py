"""A replay that a released version left unfinished goes on, and sends nothing twice."""

import zipfile
from pathlib import Path

import pytest

from support.cast import click, done, step
from support.recipes import reason, save, switch_off
from support.released_replays import FORM, approve, order_desk
from support.shop import orders


@pytest.fixture
def site():
    site = order_desk()
    yield site
    site.close()


async def test_the_first_releases_unfinished_replays_go_on(serve, model, site, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("replays-0.1.0.zip")) as stored:
        stored.extractall(tmp_path / "stored")
    app = await serve(home=tmp_path / "stored")
    found = {run["sessionId"]: run for run in (await app.get("/api/v1/runs")).json()}
    runs = {state: run["id"] for state, run in found.items()}
    states = ("waiting", "repairing", "stopped", "reading", "writing")
    statuses = ["waiting", "waiting", "failed", "interrupted", "interrupted"]
    assert [found[state]["status"] for state in states] == statuses
    switch_off(model)

    ended = [await approve(app, runs["waiting"])]
    ended += [await app.resume(runs[state]) for state in ("stopped", "reading")]
    assert [(e.status, len(e.of("artifact"))) for e in ended] == [("completed", 1)] * 3
    assert "may or may not have happened" in reason(await app.resume(runs["writing"]))
    assert orders(site) == ["item=waiting"]

    model.script = lambda chat: step(done(success="outcome unknown" in chat.text))
    assert (await app.resume(runs["writing"])).status == "completed"
    assert orders(site) == ["item=waiting"]

    site.pages["/form"] = FORM.replace("Place order", "Buy now")
    model.script = lambda chat: step(done() if "Thank" in chat.last else click("Buy now")(chat))
    assert (await approve(app, runs["repairing"])).status == "waiting"
    events = await approve(app, runs["repairing"])
    assert (events.status, orders(site)) == ("completed", ["item=waiting", "item=repairing"])
    assert "Buy now" in (await save(app, events, None))["text"]
