"""A worker takes runs from Temporal and carries them out, as the embedded runner would."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from typing import Any

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from ...graph.main import Graph, build_graph
from ...store.checkpoints import open_checkpoints
from ...store.postgres import until_it_answers, until_it_is_silent
from ..services import Services
from .runner import TemporalRunner
from .shift import Shift
from .viewers import showing_browsers
from .workflows import RunWorkflow

log = logging.getLogger(__name__)

_GRACE = timedelta(seconds=20)
_SECONDS_AFTER_FAILURE = 5


@asynccontextmanager
async def working(services: Services, runner: TemporalRunner) -> AsyncIterator[None]:
    """On leaving, runs stop at a checkpoint if they reach one in time, and go to other workers."""
    shutdown = asyncio.Event()
    async with open_checkpoints(services.store.database.url) as checkpoints:
        work = asyncio.create_task(_work(services, runner, build_graph(checkpoints), shutdown))
        try:
            yield
        finally:
            shutdown.set()
            await work


async def _work(
    services: Services, runner: TemporalRunner, graph: Graph, shutdown: asyncio.Event
) -> None:
    """Take runs only while the database answers, or they would wait here and not go elsewhere."""
    while await _unless(shutdown, until_it_answers(services.store.database)):
        try:
            await _work_a_shift(services, runner, graph, shutdown)
        except Exception:
            log.exception("Could not take runs from Temporal")
            await _unless(shutdown, asyncio.sleep(_SECONDS_AFTER_FAILURE))


async def _work_a_shift(
    services: Services, runner: TemporalRunner, graph: Graph, shutdown: asyncio.Event
) -> None:
    settings, shift = services.settings, Shift(services, graph, runner.post, shutdown)
    options: dict[str, Any] = {
        "activities": [shift.attempt],
        "max_concurrent_activities": settings.max_concurrent_runs,
        "graceful_shutdown_timeout": _GRACE,
        "max_heartbeat_throttle_interval": timedelta(seconds=settings.takeover_seconds / 4),
    }
    async with AsyncExitStack() as stack:
        stack.push_async_callback(shift.close)
        stack.callback(asyncio.create_task(shift.tidy_forever()).cancel)
        await stack.enter_async_context(showing_browsers(services, runner.post))
        own = Worker(runner.client, task_queue=shift.own_queue, **options)
        await stack.enter_async_context(own)
        shared = Worker(
            runner.client,
            task_queue=settings.temporal_task_queue,
            workflows=[RunWorkflow],
            workflow_runner=UnsandboxedWorkflowRunner(),
            # Histories are short, and a cached workflow would wait for its dead worker.
            max_cached_workflows=0,
            **options,
        )
        await stack.enter_async_context(shared)
        seconds = settings.takeover_seconds
        if await _unless(shutdown, until_it_is_silent(services.store.database, seconds)):
            log.warning("The database is silent, so other workers get this one's runs")
            shift.cut_off()


async def _unless(shutdown: asyncio.Event, waiting: Coroutine[Any, Any, None]) -> bool:
    """Wait, and return whether that ended before a shutdown began."""
    tasks = [asyncio.create_task(each) for each in (shutdown.wait(), waiting)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
    return not shutdown.is_set()
