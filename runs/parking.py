"""A waiting run keeps its browser for a while, in case the person answers soon."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple

from ..domain.errors import NotFound
from ..domain.runs import Run
from ..nodes.context import RunContext
from .context import open_context
from .services import Services

log = logging.getLogger(__name__)

_STILL_WANTED = {(0, "running"), (0, "waiting"), (0, "queued"), (1, "running")}


class OpenContext(NamedTuple):
    context: RunContext
    resources: AsyncExitStack


class Parking:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._parked: dict[str, OpenContext] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._closing: dict[str, asyncio.Task[None]] = {}

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._parked

    async def take(self, run: Run) -> OpenContext:
        """Return the context that the previous attempt left here, or a new one."""
        parked = self._parked.get(run.id)
        if parked and parked.context.journal.attempt == run.attempt - 1:
            self._timers.pop(run.id).cancel()
            await self._parked.pop(run.id).context.journal.load(run.attempt)
            return parked
        await self.release(run.id)
        resources = AsyncExitStack()
        context = await resources.enter_async_context(open_context(self._services, run))
        return OpenContext(context, resources)

    def keep(self, opened: OpenContext) -> None:
        run_id, seconds = opened.context.run.id, self._services.settings.keep_browser_seconds
        self._parked[run_id] = opened
        self._timers[run_id] = asyncio.get_running_loop().call_later(seconds, self._evict, run_id)
        if len(self._parked) > self._services.settings.max_concurrent_runs:
            self._evict(next(iter(self._parked)))

    def discard(self, opened: OpenContext) -> asyncio.Task[None]:
        """Start closing it. `release` and `close` wait for that."""
        closing = self._closing[opened.context.run.id] = asyncio.create_task(self._close(opened))
        return closing

    async def release(self, run_id: str) -> None:
        self._evict(run_id)
        if closing := self._closing.get(run_id):
            await asyncio.shield(closing)

    async def release_stale(self) -> None:
        """Give up the browsers of runs that another process has resumed, cancelled or deleted."""
        for run_id, opened in list(self._parked.items()):
            with suppress(NotFound):
                run = await self._services.store.runs.get(run_id)
                # One attempt on, it may be this very process that is about to take it.
                ahead = run.attempt - opened.context.journal.attempt
                if (ahead, run.status) in _STILL_WANTED:
                    continue
            if self._parked.get(run_id) is opened:
                self._evict(run_id)

    def abandon(self) -> None:
        """Close every browser unsaved, since a person may by now have used its tabs elsewhere."""
        for run_id, opened in list(self._parked.items()):
            workspace = opened.context.scope.workspace
            workspace.state.writable = workspace.may_save_logins = lambda _: False
            self._evict(run_id)

    async def close(self) -> None:
        await asyncio.gather(*map(self.release, [*self._parked, *self._closing]))

    def _evict(self, run_id: str) -> None:
        if opened := self._parked.pop(run_id, None):
            self._timers.pop(run_id).cancel()
            self.discard(opened)

    async def _close(self, opened: OpenContext) -> None:
        try:
            await opened.resources.aclose()
        except Exception:
            log.exception("Could not close a run's browser")
        finally:
            if self._closing.get(run_id := opened.context.run.id) is asyncio.current_task():
                del self._closing[run_id]
