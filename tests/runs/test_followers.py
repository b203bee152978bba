"""Many followers of one run, whose changes come from another process."""

import asyncio

from handiwork.domain.errors import StorageError
from handiwork.domain.runs import RunRequest
from handiwork.runs.ending import End, record_end
from handiwork.runs.reader import RunReader
from handiwork.store.store import open_store
from support.product import until


async def follow_together(settings, store):
    run = await store.runs.begin((await store.runs.create(RunRequest(message="x"))).id)
    await store.locks.acquire(run.id)
    reader, waiting = RunReader(settings, store), []
    wait = reader._wait
    reader._wait = lambda *given: waiting.append(asyncio.current_task()) or wait(*given)

    async def follow():
        return [event.parse() async for event in reader.follow(run.id)]

    followers = [asyncio.create_task(follow()) for _ in range(20)]
    await until(lambda: len(waiting) >= len(followers))
    return run, waiting[:20]


async def test_the_others_go_on_when_the_follower_that_polls_hangs_up(settings, store):
    run, (polling, *others) = await follow_together(settings, store)
    polling.cancel()
    async with open_store(settings) as elsewhere:
        await record_end(elsewhere, run, End("completed"))
    heard = await asyncio.gather(*others)
    assert [[event.content for event in each] for each in heard] == [["completed"]] * 19
    await store.locks.release(run.id)


async def test_one_follower_polls_and_all_hear_of_its_failure(settings, store, monkeypatch):
    run, followers = await follow_together(settings, store)
    polls = []

    async def fail(run_id):
        polls.append(run_id)
        raise StorageError("The database failed.")

    monkeypatch.setattr(store.runs, "get", fail)
    heard = await asyncio.gather(*followers)
    assert {event.content for [event] in heard} == {"The database failed."}
    assert polls == [run.id]
    await store.locks.release(run.id)
