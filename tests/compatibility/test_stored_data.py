"""What a released version stored opens whole, and its unfinished runs go on."""

import zipfile
from pathlib import Path

import pytest

from support.cast import chats_of
from support.postgres import restored_database
from support.released import listing, ordering, tea_shop
from support.shop import orders

HERE = Path(__file__).parent


@pytest.fixture
def site():
    site = tea_shop(41)
    yield site
    site.close()


async def test_what_each_release_stored_opens(serve, model, site, tmp_path, postgres):
    on_sqlite, on_postgres = sorted(HERE.glob("home-*.zip")), sorted(HERE.glob("postgres-*.zip"))
    assert on_sqlite and on_postgres
    for archive in on_sqlite + on_postgres:  # in turn, since they share the site's port
        home, url = tmp_path / archive.stem, None
        with zipfile.ZipFile(archive) as stored:
            stored.extractall(home)
        if archive in on_postgres:
            url = restored_database(postgres, home / "database.sql")
        app = await serve(home=home, database_url=url)
        model.chats.clear()
        site.requests.clear()
        runs = {run["sessionId"]: run for run in (await app.get("/api/v1/runs")).json()}
        assert {session: run["status"] for session, run in runs.items()} == {
            "finished": "completed",
            "waiting": "waiting",
            "interrupted": "interrupted",
        }
        await check_finished(app, runs["finished"]["id"])
        await check_the_rest(app)
        if archive.name != "home-0.1.0.zip":  # which holds no keys
            await check_keys(app.engine.store, site)
        await check_recipe(app, model)
        await check_unfinished(app, model, site, runs["interrupted"]["id"], runs["waiting"]["id"])


async def check_finished(app, run):
    detail = await app.detail(run)
    assert (await app.follow(run)).answer == detail["answer"]
    assert "龙井" in (await app.get(detail["artifacts"][0]["url"])).text
    dataset = await app.dataset(run, "d1")
    assert (dataset["rows"], dataset["receipts"][0][1]) == (
        [["龙井", 38], ["普洱", 52]],
        [0, "¥38", True],
    )
    snapshot = await app.get(f"/api/v1/runs/{run}/snapshots/{dataset['sources'][0]['snapshot']}")
    assert "¥38" in snapshot.json()["text"]


async def check_the_rest(app):
    for path, held in {
        "schedules": "Asia/Shanghai",
        "knowledge/notes/search?query=杭州": "龙井产于杭州",
        "agents/terse": "Be terse.",
        "secrets": "example.com",
        "settings": "杭州",
    }.items():
        assert held in (await app.get(f"/api/v1/{path}")).raise_for_status().text


async def check_keys(store, site):
    (schedule,) = await store.schedules.all()
    (profile,) = [each for each in await store.profiles.all() if each.id == "terse"]
    assert schedule.webhook.url == f"{site.url}/hook/s3same"
    assert profile.settings["api_key"] == (await store.preferences.get()).model.api_key == "s3same"


async def check_recipe(app, model):
    events = await app.events("/api/v1/recipes/tea/replay", {})
    assert (events.status, model.chats) == ("completed", [])
    (changes,) = events.of("summary_overview")[0]["data"]["replay"]["changes"]
    assert changes["changed"] == 1  # against the result that the release had kept
    assert (await app.dataset(events.run_id, "d1"))["rows"][0] == ["龙井", 41]


async def check_unfinished(app, model, site, interrupted, waiting):
    model.script = listing(site)
    assert (await app.resume(interrupted)).status == "completed"
    assert "Step 3 of" in chats_of(model, "browser")[0].last
    assert (await app.dataset(interrupted, "d1"))["rows"][0] == ["龙井", 41]
    model.script = ordering(site)
    (question,) = (await app.detail(waiting))["questions"]
    events = await app.resume(waiting, answers={question["id"]: {"approve": True}})
    assert (events.status, orders(site)) == ("completed", ["item=tea"])
