"""A scheduler keeps time for schedules. By default, the server itself is the scheduler."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from ...domain.errors import Busy
from ...domain.schedules import Schedule
from ...store.database import now_ms
from ..engine import Engine
from .ticks import tick

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_SECONDS_AFTER_FAILURE = 15


class Scheduler(Protocol):
    """A scheduler has `tick` called at, or soon after, each schedule's `next_at`."""

    async def sync(self, schedule: Schedule) -> None:
        """Take note of a new, paused or enabled schedule. If this raises, nothing is saved."""
        ...

    async def remove(self, schedule_id: str) -> None: ...

    async def serve(self) -> None:
        """Do the scheduler's work in a server, until the server stops and cancels this."""
        ...


class EmbeddedScheduler:
    """This scheduler needs no telling: it reads the store, which shows every process's changes."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def sync(self, schedule: Schedule) -> None:
        pass

    async def remove(self, schedule_id: str) -> None:
        pass

    async def serve(self) -> None:
        await poll(self.tick_due, "start scheduled runs")

    async def tick_due(self, now: int) -> None:
        for schedule_id in await self._engine.store.schedules.due(now):
            with suppress(Busy):
                await tick(self._engine, schedule_id, now)


async def poll(work: Callable[[int], Awaitable[None]], purpose: str) -> None:
    """Repeat the work every second, since a long sleep would miss a suspend or a clock change."""
    while True:
        try:
            await work(now_ms())
        except Exception:
            log.exception("Could not %s", purpose)
            await asyncio.sleep(_SECONDS_AFTER_FAILURE)
        await asyncio.sleep(_POLL_SECONDS)
