import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from handiwork.domain.datasets import Column, Dataset, Receipt, Source
from handiwork.domain.errors import ConfigError, NotFound, Superseded
from handiwork.domain.events import WarningGiven
from handiwork.domain.journal import RUN, Errand, Place
from handiwork.domain.runs import RunRequest
from handiwork.domain.settings import Settings
from handiwork.store import tables
from handiwork.store.journal import Journal
from handiwork.store.store import open_store

pytestmark = pytest.mark.usefixtures("each_database")

NOTE = WarningGiven(step=1, content="line\u2028break")
DATASET = Dataset(
    title="气温",
    columns=[Column(name="high", type="number")],
    rows=[[7], [7.5], [None]],
    receipts=[[Receipt(0, "7")], [Receipt(0, "7.5", False)], [Receipt(0, "—")]],
    sources=[Source(kind="page", location="http://example.com")],
)


async def journal_of(store, run=None):
    run = run or await store.runs.create(RunRequest(message="x", session_id="s"))
    run = await store.runs.begin(run.id)
    journal = Journal(store, run.id)
    await journal.load(run.attempt)
    return run, journal


async def test_the_migrations_give_the_tables_that_the_code_expects(store):
    differences = await store.database.read(
        lambda c: compare_metadata(MigrationContext.configure(c), tables.metadata)
    )
    assert [d for d in differences if "knowledge" not in str(d)] == []


async def test_a_database_from_a_newer_release_is_refused_untouched(store, settings):
    await store.database.write(
        lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    )
    with pytest.raises(ConfigError, match="newer Handiwork"):
        async with open_store(settings):
            pass


async def test_an_entry_and_its_events_are_recorded_once(store):
    run, journal = await journal_of(store)
    await journal.record(RUN, Errand(text="1"), NOTE, NOTE)
    _, again = await journal_of(store, run)
    await again.record(RUN, Errand(text="2"), NOTE)
    events = (await store.events.after(run.id, 0)).events
    assert again.get(Errand) == Errand(text="1")
    assert [event.seq for event in events] == [1, 2]
    assert len(events[0].json.splitlines()) == 1
    assert events[0].parse().content == NOTE.content


async def test_an_earlier_attempt_can_write_nothing(store):
    run, old = await journal_of(store)
    await journal_of(store, run)
    with pytest.raises(Superseded):
        await old.record(RUN, Errand(text="1"), NOTE)
    assert (await store.events.after(run.id, 0)).events == []


async def test_ten_runs_in_two_stores_write_at_once_without_gaps(store, settings):
    async def work(store):
        run, journal = await journal_of(store)
        await asyncio.gather(
            *(journal.record(Place(step=n), Errand(text=""), NOTE) for n in range(30))
        )
        dataset = await store.datasets.add("s", run.id, DATASET)
        return dataset.id, [event.seq for event in (await store.events.after(run.id, 0)).events]

    async with open_store(settings) as other:
        results = await asyncio.gather(*(work(s) for s in [store, other] * 5))
    assert {dataset for dataset, _ in results} == {f"d{n}" for n in range(1, 11)}
    assert all(numbers == list(range(1, 31)) for _, numbers in results)


async def test_a_run_has_one_owner_at_a_time(store, settings):
    async with open_store(settings) as other:
        assert await store.locks.acquire("run")
        assert not await store.locks.acquire("run")
        assert not await other.locks.acquire("run")
        await store.locks.release("run")
        assert await other.locks.acquire("run")
        await other.locks.release("run")


async def test_postgres_tells_other_processes_of_a_change(store, settings, each_database):
    run, journal = await journal_of(store)
    async with open_store(settings) as other:
        watch = (other if each_database == "postgres" else store).events.watch(run.id)
        for _ in range(100):
            await journal.tell(NOTE)
            if await watch.wait(0.1):
                break
        assert watch.fired.is_set()


async def test_a_dataset_comes_back_as_it_was_and_only_in_its_session(store):
    run, _ = await journal_of(store)
    stored = await store.datasets.add("s", run.id, DATASET)
    assert await store.datasets.get("s", "d1") == stored
    assert (await store.datasets.of_run(run.id))[0].unverified == 1
    for session, dataset in (("other", "d1"), ("s", "d2"), ("s", "x"), ("s\0", "d1")):
        with pytest.raises(NotFound):
            await store.datasets.get(session, dataset)


async def test_the_vault_is_unreadable_without_its_key(store):
    await store.shelf("logins").put("site", {"cookie": "sesame"})
    assert await store.shelf("logins").all() == {"site": {"cookie": "sesame"}}
    assert b"sesame" not in await store.database.read(
        lambda c: c.scalar(select(tables.vault.c.sealed))
    )
    async with open_store(Settings(secret_key="another")) as other:
        with pytest.raises(ConfigError, match="HANDIWORK_SECRET_KEY"):
            await other.shelf("logins").get("site")


async def test_no_part_of_a_dataset_keeps_a_secret(scope):
    scope.secrets.hide("73915264")
    column = Column(name="pin", type="number", note="unreadable: 73915264?")
    dataset = DATASET.model_copy(
        update={
            "columns": [column],
            "rows": [[73915264], [7]],
            "receipts": [[Receipt(0, "73915264")], [Receipt(0, "7")]],
        }
    )
    stored = await scope.workspace.add_dataset(dataset)
    assert "73915264" not in stored.model_dump_json()
    assert stored.rows == [[None], [7]]
