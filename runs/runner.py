"""A runner carries runs out. By default, this very process is the runner."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Protocol, cast

from ..domain.errors import Busy, Conflict, StorageError
from ..domain.runs import Run
from ..graph.main import Graph, build_graph
from ..store.checkpoints import open_checkpoints
from ..store.locks import Locks
from .attempt import attempt
from .live import LiveView, Tell, View
from .parking import Parking
from .services import Services

log = logging.getLogger(__name__)

QUEUE_FULL = "The queue of runs is full (HANDIWORK_MAX_QUEUED_RUNS). Try again shortly."


class Runner(Protocol):
    async def submit(self, run_id: str, enqueue: Callable[[], Awaitable[Run]]) -> Run:
        """Take the run on, or raise Busy or Conflict. `enqueue` records it as queued."""
        ...

    async def release(self, run_id: str) -> None:
        """Give up whatever is held for a run that will not be resumed."""
        ...

    def view(self, run_id: str, tell: Tell) -> View:
        """Return a view of the run's browser, wherever that is."""
        ...

    async def close(self) -> None: ...


class EmbeddedRunner:
    """This runner holds each run's lock from before it is queued until after it has ended."""

    def __init__(self, services: Services, graph: Graph) -> None:
        self._services = services
        self._store = services.store
        self._settings = services.settings
        self._graph = graph
        self._parking = Parking(services)
        self._slots = asyncio.Semaphore(services.settings.max_concurrent_runs)
        self._shutdown = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._admitted: dict[asyncio.Task[None], str] = {}

    async def submit(self, run_id: str, enqueue: Callable[[], Awaitable[Run]]) -> Run:
        if self._shutdown.is_set():
            raise Busy("The server is shutting down.")
        room = self._settings.max_concurrent_runs + self._settings.max_queued_runs
        if len(self._admitted) >= room:
            raise Busy(QUEUE_FULL)
        # In a task of its own, so that a caller who hangs up leaves nothing half done.
        accepted: asyncio.Future[Run] = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(self._own(run_id, enqueue, accepted))
        self._admitted[task] = run_id
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(accepted)

    async def release(self, run_id: str) -> None:
        # A cancelled run gives up its place at once, not when its turn would have come.
        self._admitted = {task: its for task, its in self._admitted.items() if its != run_id}
        await self._parking.release(run_id)

    def view(self, run_id: str, tell: Tell) -> View:
        return LiveView(self._services, run_id, tell)

    async def close(self) -> None:
        """Runs stop at a checkpoint if they reach one in time. Either way they can be resumed."""
        self._shutdown.set()
        await asyncio.gather(*self._tasks)
        await self._parking.close()

    async def _own(
        self, run_id: str, enqueue: Callable[[], Awaitable[Run]], accepted: asyncio.Future[Run]
    ) -> None:
        try:
            async with holding(self._store.locks, run_id):
                accepted.set_result(await enqueue())
                async with self._slots:
                    if not self._shutdown.is_set():
                        await self._attempt(run_id)
        except Exception as error:
            if accepted.done():
                log.exception("Could not record how the run ended")
            else:
                accepted.set_exception(error)
        finally:
            self._admitted.pop(cast(asyncio.Task[None], asyncio.current_task()), None)

    async def _attempt(self, run_id: str) -> None:
        self._store.unrecorded_failures.pop(run_id, None)  # another process has recorded that end
        try:
            await attempt(self._store, self._graph, self._parking, run_id, self._shutdown)
        except StorageError as error:
            # The reader shows this, and records it once it can.
            self._store.unrecorded_failures[run_id] = str(error)
            log.error("Could not record how the run ended. %s", error)


@asynccontextmanager
async def holding(locks: Locks, run_id: str) -> AsyncIterator[None]:
    """Hold the run's lock, or raise Conflict if an owner or a person in its browser has it."""
    # A previous owner that is just leaving, or a check for one, holds it for a moment.
    for _ in range(40):
        if await locks.acquire(run_id):
            break
        await asyncio.sleep(0.05)
    else:
        raise Conflict(f"Run {run_id} is already running.")
    try:
        yield
    finally:
        await locks.release(run_id)


@asynccontextmanager
async def open_embedded(services: Services) -> AsyncIterator[EmbeddedRunner]:
    async with open_checkpoints(services.store.database.url) as checkpoints:
        runner = EmbeddedRunner(services, build_graph(checkpoints))
        try:
            yield runner
        finally:
            await runner.close()
