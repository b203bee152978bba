"""Revision 0004 moves what was in the vault to tables, in which only secrets are encrypted."""

import json
import zlib
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, select, text

from handiwork import migrations
from handiwork.domain.errors import ConfigError
from handiwork.domain.preferences import Preferences
from handiwork.domain.profiles import Profile
from handiwork.domain.runs import RunRequest
from handiwork.domain.schedules import PendingWebhook
from handiwork.domain.settings import Settings
from handiwork.store import tables
from handiwork.store.cipher import Cipher
from handiwork.store.database import Database
from handiwork.store.store import open_store

pytestmark = pytest.mark.usefixtures("each_database")

SCHEDULE = {
    "id": "daily",
    "name": "Rain",
    "cron": "0 9 * * *",
    "time_zone": "Asia/Shanghai",
    "message": "查天气",
    "recipe": None,
    "parameters": {},
    "ai_agent_id": "terse",
    "max_step": 5,
    "browser_profile": None,
    "webhook": {"url": "https://a.test/hook/s3same", "format": "feishu"},
    "enabled": True,
    "created_at": 1_800_000_000_000,
    "next_at": 1_900_000_000_000,
    "last_run_id": "run",
    "last_error": "It answered HTTP 500.",
}
ODD = {"id": "odd", "message": "a\0b", "webhook": None, "last_run_id": "deleted"}
PROFILE = Profile(id="terse", agents=["browser"], settings={"api_key": "s3same"})
PREFERENCES = Preferences.model_validate(
    {
        "location": "杭州",
        "model": {"provider": "deepseek", "api_key": "s3same", "context_tokens": 64_000},
        "mcp_servers": {
            "z": {"url": "https://z.test/mcp?key=s3same", "type": "sse"},
            "a": {"url": "https://a.test/mcp", "headers": {"Authorization": "s3same"}},
        },
    }
)
DELIVERY = {"schedule_id": "daily", "stop": "run.1.completed", "tries": 2, "due": 7}
VAULT = {
    ("schedules", "daily"): SCHEDULE,
    ("schedules", "odd"): SCHEDULE | ODD,
    ("webhooks", "run"): DELIVERY,
    ("webhooks", "deleted"): DELIVERY,
    ("webhooks", "later"): DELIVERY | {"schedule_id": "deleted"},
    ("recipe/gone", "digest"): {"run_id": "deleted", "datasets": {}},
    ("agents", "terse"): PROFILE.model_dump(),
    ("settings", "saved"): PREFERENCES.model_dump(mode="json"),
    ("secrets", "pin"): {"domain": "a.test", "value": "s3same"},
}


def fill(connection, cipher):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    command.upgrade(config, "0003")
    old = MetaData()
    old.reflect(connection, only=["runs", "vault", "snapshots", "datasets"])

    def add(table, **row):
        connection.execute(old.tables[table].insert(), row)

    run = {"session_id": "s", "status": "completed", "outcome": {}, "attempt": 1, "last_seq": 0}
    for run_id in ("run", "later"):
        request = RunRequest(message="x", session_id="s").model_dump()
        add("runs", id=run_id, request=request, created_ms=1, updated_ms=1, **run)
    page = {"location": "", "title": "", "fetched_ms": 1, "body": zlib.compress(b"Lima")}
    add("snapshots", id="page", run_id="run", **page)
    body = zlib.compress(json.dumps({"sources": [{"snapshot": "page", "inputs": []}]}).encode())
    add("datasets", session_id="s", number=7, run_id="later", outline={}, body=body)
    for (shelf, name), value in VAULT.items():
        add("vault", shelf=shelf, name=name, sealed=cipher.seal(value))


@pytest.fixture
async def old_database(each_database, settings):
    settings.home.mkdir()
    database = Database(settings)
    await database.write(lambda c: fill(c, Cipher(settings)))
    yield database
    database.close()


async def test_everything_arrives_and_no_secret_is_in_the_clear(old_database, settings):
    async with open_store(settings) as store:
        daily, odd = await store.schedules.all()
        assert daily.model_dump(include=set(SCHEDULE), exclude={"webhook": {"secret"}}) == SCHEDULE
        assert (odd.message, odd.webhook, odd.last_run_id) == ("a\ufffdb", None, None)
        assert await store.webhooks.all() == [
            PendingWebhook(
                run_id="run", schedule_id="daily", ending="run.1.completed", tries=2, due=7
            )
        ]
        assert await store.profiles.all() == [PROFILE]
        saved = await store.preferences.get()
        assert (saved, list(saved.mcp_servers)) == (PREFERENCES, ["z", "a"])
        shelves = await store.database.read(lambda c: c.scalars(select(tables.vault.c.shelf)).all())
        assert shelves == ["secrets"]

        for _ in ("as migrated", "as written today"):
            everything = await store.database.read(
                lambda c: str([c.execute(select(t)).all() for t in tables.metadata.sorted_tables])
            )
            assert "查天气" in everything and "杭州" in everything and "s3same" not in everything
            await store.schedules.put(daily)
            await store.profiles.put(PROFILE)
            await store.preferences.change(saved)

        await store.remove_run("run")
        assert (await store.snapshots.get("s", "page")).text == "Lima"
        assert await store.webhooks.all() == []
        await store.schedules.put(daily)  # it was read before its last run was deleted
        assert (await store.schedules.get("daily")).last_run_id is None
        counted = await store.database.read(lambda c: c.execute(select(tables.sessions)).all())
        assert counted == [("s", 7)]


async def test_another_key_stops_the_upgrade_and_changes_nothing(old_database, settings):
    with pytest.raises(ConfigError, match="HANDIWORK_SECRET_KEY"):
        async with open_store(Settings(secret_key="another")):
            pass
    revision = text("SELECT version_num FROM alembic_version")
    assert await old_database.read(lambda c: c.scalar(revision)) == "0003"
    async with open_store(settings) as store:
        assert await store.profiles.all() == [PROFILE]
