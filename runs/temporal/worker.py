"""A worker takes runs from Temporal and carries them out, as the embedded runner would."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from ...domain.errors import Conflict, NotFound
from ...domain.runs import ACTIVE, Outcome
from ...graph.main import Graph, build_graph
from ...store.checkpoints import open_checkpoints
from ..attempt import attempt
from ..ending import End, record_end
from ..parking import Parking
from ..services import Services
from .workflows import ATTEMPT, Parked, RunWorkflow

log = logging.getLogger(__name__)

_MOST_TAKEOVERS = 10
_GRACE = timedelta(seconds=20)


class _Attempts:
    def __init__(self, services: Services, graph: Graph, shutdown: asyncio.Event) -> None:
        self._store = services.store
        self._settings = services.settings
        self._graph = graph
        self._shutdown = shutdown
        # Temporal limits each of the two queues by itself, and this limits their sum.
        self._slots = asyncio.Semaphore(services.settings.max_concurrent_runs)
        self.parking = Parking(services)
        self.own_queue = f"{services.settings.temporal_task_queue}-{uuid.uuid4().hex}"

    @activity.defn(name=ATTEMPT)
    async def attempt(self, run_id: str) -> Parked | None:
        beating = asyncio.create_task(self._beat())
        try:
            await self._carry_out(run_id)
        except Exception as error:
            log.exception("Could not carry the run out; Temporal will try again")
            # Its message may quote the run's data, which stays out of Temporal.
            raise ApplicationError(type(error).__name__) from None
        finally:
            beating.cancel()
        if self._shutdown.is_set():
            raise ApplicationError("Handed over", category=ApplicationErrorCategory.BENIGN)
        if run_id in self.parking:
            return Parked(self.own_queue, self._settings.keep_browser_seconds)
        return None

    async def _carry_out(self, run_id: str) -> None:
        if activity.info().attempt > _MOST_TAKEOVERS + 1:
            return await self._give_up(run_id)
        async with self._slots:
            if not self._shutdown.is_set():
                await attempt(
                    self._store, self._graph, self.parking, run_id, self._shutdown, hand_over=True
                )
        return None

    async def _give_up(self, run_id: str) -> None:
        """A run that kills its worker must not go on to kill them all."""
        error = f"The run lost its worker more than {_MOST_TAKEOVERS} times. See the workers' logs."
        with suppress(Conflict, NotFound):
            if (run := await self._store.runs.get(run_id)).status in ACTIVE:
                await record_end(self._store, run, End("failed", Outcome(error=error)))

    async def _beat(self) -> None:
        while True:
            activity.heartbeat()
            await asyncio.sleep(0.5)

    async def tidy_forever(self) -> None:
        while True:
            await asyncio.sleep(2)
            try:
                await self.parking.release_stale()
            except Exception as error:
                log.warning("Could not check on the waiting runs: %s", error)


@asynccontextmanager
async def working(services: Services, client: Client) -> AsyncIterator[None]:
    """On leaving, runs stop at a checkpoint if they reach one in time, and go to other workers."""
    settings, shutdown = services.settings, asyncio.Event()
    async with AsyncExitStack() as stack:
        checkpoints = await stack.enter_async_context(open_checkpoints(services.store.database.url))
        attempts = _Attempts(services, build_graph(checkpoints), shutdown)
        stack.push_async_callback(attempts.parking.close)
        stack.callback(asyncio.create_task(attempts.tidy_forever()).cancel)
        options: dict[str, Any] = {
            "activities": [attempts.attempt],
            "max_concurrent_activities": settings.max_concurrent_runs,
            "graceful_shutdown_timeout": _GRACE,
            "max_heartbeat_throttle_interval": timedelta(seconds=settings.takeover_seconds / 4),
        }
        shared = Worker(
            client,
            task_queue=settings.temporal_task_queue,
            workflows=[RunWorkflow],
            workflow_runner=UnsandboxedWorkflowRunner(),
            # Histories are short, and a cached workflow would wait for its dead worker.
            max_cached_workflows=0,
            **options,
        )
        await stack.enter_async_context(Worker(client, task_queue=attempts.own_queue, **options))
        await stack.enter_async_context(shared)
        stack.callback(shutdown.set)
        yield
