import asyncio
import itertools
import threading

import pytest

from handiwork.domain.threads import batches, in_thread, stoppable, stopping_threads


async def as_a_node_would(work):
    with stopping_threads():
        await asyncio.to_thread(work)


@pytest.mark.parametrize(("paced", "run"), [(stoppable, in_thread), (batches, as_a_node_would)])
async def test_a_cancel_ends_the_work_and_spares_other_work(paced, run):
    started, ended = threading.Event(), threading.Event()

    def endless():
        try:
            for _ in paced(itertools.count()):
                started.set()
        finally:
            ended.set()

    task = asyncio.create_task(run(endless))
    await asyncio.to_thread(started.wait, 60)
    task.cancel()
    assert await asyncio.to_thread(ended.wait, 60)
    assert await in_thread(lambda: list(stoppable("ab"))) == list(stoppable("ab")) == ["a", "b"]
