"""Temporal keeps the time for schedules."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

from temporalio import activity
from temporalio import client as temporal
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from ...domain.errors import Busy, ConfigError, NotFound
from ...domain.schedules import Schedule
from ...store.database import now_ms
from ..engine import Engine
from ..schedules.locking import locked_schedule
from ..schedules.ticks import tick
from .runner import RPC_TIMEOUT, connect
from .workflows import TICK, TickWorkflow

log = logging.getLogger(__name__)

_CHECK_SECONDS = 300
_SECONDS_AFTER_FAILURE = 15


class TemporalScheduler:
    """Temporal's cron differs from ours over weekdays, `L`, `#` and summer time. So it is given
    only the next time, from which it knocks every minute until a tick has moved that time on.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._queue = f"{engine.services.settings.temporal_task_queue}-schedules"
        self._client: temporal.Client | None = None

    async def sync(self, schedule: Schedule) -> None:
        name, plan = self._name(schedule.id), self._plan(schedule)
        async with self._temporal() as client:
            handle = client.get_schedule_handle(name)
            try:
                await client.create_schedule(name, plan, rpc_timeout=RPC_TIMEOUT)
            except temporal.ScheduleAlreadyRunningError:
                await handle.update(
                    lambda _: temporal.ScheduleUpdate(plan), rpc_timeout=RPC_TIMEOUT
                )
            if schedule.next_at is not None and schedule.next_at <= now_ms():
                await handle.trigger(rpc_timeout=RPC_TIMEOUT)

    async def remove(self, schedule_id: str) -> None:
        async with self._temporal() as client:
            try:
                handle = client.get_schedule_handle(self._name(schedule_id))
                await handle.delete(rpc_timeout=RPC_TIMEOUT)
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise

    async def serve(self) -> None:
        while True:
            try:
                await self._serve()
            except Exception as error:
                log.warning("Could not keep the schedules going: %s", error)
            await asyncio.sleep(_SECONDS_AFTER_FAILURE)

    async def _serve(self) -> None:
        async with self._temporal() as client:
            worker = Worker(
                client,
                task_queue=self._queue,
                workflows=[TickWorkflow],
                activities=[self._tick],
                workflow_runner=UnsandboxedWorkflowRunner(),
                max_cached_workflows=0,
            )
            async with worker:
                while True:  # for schedules from before Temporal, or that it has lost
                    for schedule in await self._engine.store.schedules.all():
                        with suppress(NotFound):
                            await self._sync_stored(schedule.id)
                    await asyncio.sleep(_CHECK_SECONDS)

    @activity.defn(name=TICK)
    async def _tick(self, schedule_id: str) -> None:
        # This machine's clock may be a little behind Temporal's.
        now = max(now_ms(), int(activity.info().scheduled_time.timestamp() * 1000))
        try:
            await tick(self._engine, schedule_id, now)
            await self._sync_stored(schedule_id)
        except NotFound:
            await self.remove(schedule_id)
        except Exception as error:
            if not isinstance(error, Busy):
                log.exception("Could not start schedule %s", schedule_id)
            raise ApplicationError(type(error).__name__) from None

    async def _sync_stored(self, schedule_id: str) -> None:
        async with locked_schedule(self._engine.store, schedule_id) as schedule:
            await self.sync(schedule)

    def _name(self, schedule_id: str) -> str:
        return f"{self._queue}-{schedule_id}"

    def _plan(self, schedule: Schedule) -> temporal.Schedule:
        return temporal.Schedule(
            action=temporal.ScheduleActionStartWorkflow(
                TickWorkflow.run, schedule.id, id=self._name(schedule.id), task_queue=self._queue
            ),
            spec=temporal.ScheduleSpec(
                intervals=[temporal.ScheduleIntervalSpec(every=timedelta(minutes=1))],
                start_at=datetime.fromtimestamp((schedule.next_at or 0) / 1000, UTC),
            ),
            state=temporal.ScheduleState(paused=schedule.next_at is None),
        )

    @asynccontextmanager
    async def _temporal(self) -> AsyncIterator[temporal.Client]:
        self._client = self._client or await connect(self._engine.services.settings)
        try:
            yield self._client
        except RPCError as error:
            raise ConfigError(f"Temporal did not take the schedule: {error}") from None
