"""Only one task at a time, in any process, may change a schedule."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...domain.errors import Busy
from ...domain.schedules import Schedule
from ...store.store import Store

_LOCK_SECONDS = 30
_LOCK_POLL_SECONDS = 0.05


@asynccontextmanager
async def locked_schedule(store: Store, schedule_id: str) -> AsyncIterator[Schedule]:
    """Yield the schedule as it stands, and keep everyone else from changing it meanwhile."""
    # It is looked up first, since the lock's name may become a file's.
    lock = f"schedule-{(await store.schedules.get(schedule_id)).id}"
    for _ in range(int(_LOCK_SECONDS / _LOCK_POLL_SECONDS)):
        if await store.locks.acquire(lock):
            break
        await asyncio.sleep(_LOCK_POLL_SECONDS)
    else:
        raise Busy(f"Schedule {schedule_id} is being changed elsewhere. Try again shortly.")
    try:
        yield await store.schedules.get(schedule_id)
    finally:
        await store.locks.release(lock)
