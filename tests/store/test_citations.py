"""Deleting a run keeps what the receipts of other runs lead to, and nothing more."""

from itertools import permutations

import pytest
from sqlalchemy import func, select

from handiwork.domain.datasets import Column, Dataset, Receipt, Source
from handiwork.domain.errors import NotFound
from handiwork.domain.runs import RunRequest
from handiwork.store import tables
from handiwork.store.workspace import Workspace

pytestmark = pytest.mark.usefixtures("each_database")


async def turn(store, session="s"):
    run = await store.runs.create(RunRequest(message="x", session_id=session))
    return Workspace(store, session, run.id, str)


async def add(workspace, source):
    cells = {"columns": [Column(name="n")], "rows": [[1]], "receipts": [[Receipt(0, "1")]]}
    return (await workspace.add_dataset(Dataset(title="t", sources=[source], **cells))).id


async def read(workspace, text):
    return await add(workspace, await workspace.snapshot("page", "http://a.test", "", text))


async def derive(workspace, dataset_id):
    return await add(workspace, Source(kind="query", inputs=[dataset_id]))


async def texts(workspace):
    return [snapshot.text for snapshot in await workspace.snapshots()]


async def test_the_id_of_a_deleted_dataset_is_never_given_again(store):
    first, second = await turn(store), await turn(store)
    assert [await read(first, "a"), await read(second, "b")] == ["d1", "d2"]
    await store.remove_run(second.run_id)
    assert await read(first, "c") == "d3"
    await store.remove_run(first.run_id)
    assert await read(await turn(store), "d") == "d4"
    assert await read(await turn(store, "other"), "e") == "d1"


async def test_only_what_is_cited_outlives_its_run(store):
    first, second = await turn(store), await turn(store)
    cited, uncited = await read(first, "cited"), await read(first, "uncited")
    total = await derive(second, cited)
    await store.remove_run(first.run_id)

    assert await texts(second) == ["cited"]
    assert (await second.dataset(cited)).rows == [[1]]
    assert [outline.id for outline in await second.datasets()] == [total]
    assert [outline.id for outline in await store.datasets.of_run(second.run_id)] == [total]
    with pytest.raises(NotFound):
        await second.dataset(uncited)


async def test_an_answer_keeps_its_sources(store):
    first, second = await turn(store), await turn(store)
    page = await first.snapshot("page", "http://a.test", "", "a sentence")
    await second.cite([await read(first, "a table"), page.snapshot])
    await second.cite([page.snapshot])
    await store.remove_run(first.run_id)
    assert sorted(await texts(second)) == ["a sentence", "a table"]


async def test_a_source_goes_with_the_last_run_that_leads_to_it_in_any_order(store):
    for order in permutations(range(3)):
        turns = [await turn(store, str(order)) for _ in order]
        await derive(turns[2], await derive(turns[1], await read(turns[0], "source")))
        for position in order:
            assert await texts(turns[position]) == ["source"]
            assert await turns[position].dataset("d1")
            await store.remove_run(turns[position].run_id)
        for table in (tables.datasets, tables.snapshots):
            count = select(func.count()).select_from(table)
            assert await store.database.read(lambda c, count=count: c.scalar(count)) == 0
