import asyncio
import itertools
import threading

import pytest

from handiwork.domain.threads import batches, in_thread, stoppable


@pytest.mark.parametrize("paced", [stoppable, batches])
async def test_a_cancel_ends_the_work_and_spares_other_work(paced):
    started, ended = threading.Event(), threading.Event()

    def endless():
        try:
            for _ in paced(itertools.count()):
                started.set()
        finally:
            ended.set()

    task = asyncio.create_task(in_thread(endless))
    await asyncio.to_thread(started.wait, 60)
    task.cancel()
    assert await asyncio.to_thread(ended.wait, 60)
    assert await in_thread(lambda: list(stoppable("ab"))) == list(stoppable("ab")) == ["a", "b"]
