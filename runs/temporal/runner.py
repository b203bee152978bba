"""This runner hands runs to Temporal's workers, and sees to it that none is forgotten."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError

from ...domain.errors import Busy, ConfigError, Conflict, NotFound
from ...domain.runs import ACTIVE, Run
from ...domain.settings import Settings
from ...store.database import now_ms
from ...store.post import Post, Role, open_post
from ...store.postgres import end_stalled_connections
from ..ending import End, record_end
from ..live import Tell, View
from ..runner import QUEUE_FULL, holding
from ..services import Services
from .relay import RelayedView
from .workflows import Job, RunWorkflow

log = logging.getLogger(__name__)

RPC_TIMEOUT = timedelta(seconds=5)

_ADMISSION = "handiwork admission"
_CANCEL_GRACE_MS = 3000
_SWEEP_SECONDS = 2


class _Dispatch(NamedTuple):
    """This is what this process last told Temporal about an active run."""

    at_ms: int = 0
    queued_after: int | None = None
    """The run was queued after this attempt, if it was queued."""


class TemporalRunner:
    """The database says which runs need a worker. Temporal only finds them one."""

    def __init__(self, services: Services, client: Client, post: Post) -> None:
        self.client = client
        self.post = post
        post.handlers["failed"] = self._note_failure
        self._store = services.store
        self._settings = services.settings
        self._admitting = asyncio.Lock()
        self._dispatched: dict[str, _Dispatch] = {}

    async def submit(self, run_id: str, enqueue: Callable[[], Awaitable[Run]]) -> Run:
        if self._store.events.leaving:
            raise Busy("The server is shutting down.")
        run = await asyncio.shield(self._admit(run_id, enqueue))
        try:
            await self._dispatch(run)
        except RPCError as error:
            log.warning("Run %s stays queued until Temporal answers: %s", run_id, error)
        return run

    async def release(self, run_id: str) -> None:
        """The worker that holds its browser notices by itself."""

    def view(self, run_id: str, tell: Tell) -> View:
        return RelayedView(self.post, run_id, tell)

    async def close(self) -> None:
        """Runs go on. Their followers reconnect to another server."""
        self._store.events.leaving = True

    async def sweep_forever(self) -> None:
        while True:
            try:
                await self._sweep()
            except Exception as error:
                log.warning("Could not look after the active runs: %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _note_failure(self, run: str, attempt: int, cause: str) -> None:
        self._store.reported_failures[run, attempt] = cause

    async def _admit(self, run_id: str, enqueue: Callable[[], Awaitable[Run]]) -> Run:
        async with holding(self._store.locks, run_id), self._admitting, self._turn():
            counts = await self._store.runs.counts()
            # Nobody knows how many workers there are, so one is assumed until more are at work.
            free = max(self._settings.max_concurrent_runs - counts["running"], 0)
            if counts["queued"] >= free + self._settings.max_queued_runs:
                raise Busy(QUEUE_FULL)
            return await enqueue()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Servers count one at a time, but one that froze in its turn does not stop the rest."""
        for _ in range(100):
            if await self._store.locks.acquire(_ADMISSION):
                break
            await asyncio.sleep(0.02)
        else:
            yield
            return
        try:
            yield
        finally:
            await self._store.locks.release(_ADMISSION)

    async def _dispatch(self, run: Run) -> None:
        """Tell Temporal of the run. A repeat sends no signal, which would add to its history."""
        queued_after = run.attempt if run.status == "queued" else None
        news = queued_after not in (None, self._dispatched.get(run.id, _Dispatch()).queued_after)
        await self.client.start_workflow(
            RunWorkflow.run,
            Job(run.id, self._settings.takeover_seconds),
            id=f"run-{run.id}",
            task_queue=self._settings.temporal_task_queue,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            start_signal="wake" if news else None,
            rpc_timeout=RPC_TIMEOUT,
        )
        self._dispatched[run.id] = _Dispatch(now_ms(), queued_after)

    async def _sweep(self) -> None:
        seconds = self._settings.takeover_seconds
        if await end_stalled_connections(self._store.database, seconds):
            log.warning("Ended a connection of a process that has stopped answering")
        active = await self._store.runs.find(statuses=ACTIVE)
        self._dispatched = {
            run.id: self._dispatched[run.id] for run in active if run.id in self._dispatched
        }
        for ended in self._store.reported_failures.keys() - {(r.id, r.attempt) for r in active}:
            del self._store.reported_failures[ended]
        for run in active:
            if run.signal == "cancel" and run.updated_ms < now_ms() - _CANCEL_GRACE_MS:
                with suppress(Conflict, NotFound):  # its worker is gone, and now fenced out too
                    await record_end(self._store, run, End("cancelled"))
        for run in reversed(active):
            # Its server may have died before it told Temporal, or Temporal may have lost its data.
            last = max(run.updated_ms, self._dispatched.get(run.id, _Dispatch()).at_ms)
            if last < now_ms() - seconds * 1000 and not await self._held_by_a_process(run):
                await self._dispatch(run)

    async def _held_by_a_process(self, run: Run) -> bool:
        """Return whether a process, such as LangGraph Studio, is carrying out the run itself."""
        if not await self._store.locks.acquire(run.id):
            return True
        await self._store.locks.release(run.id)
        return False


@cache
def _runtime() -> Runtime:
    """Temporal's core would otherwise print lines of its own, whatever our log format."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    logs = LoggingConfig(LoggingConfig.default.filter, forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))


async def connect(settings: Settings) -> Client:
    key = settings.temporal_api_key
    try:
        return await Client.connect(
            str(settings.temporal_address),
            namespace=settings.temporal_namespace,
            api_key=key.get_secret_value() if key else None,
            tls=settings.temporal_tls or key is not None,
            runtime=_runtime(),
        )
    except (RuntimeError, ValueError) as error:
        raise ConfigError(
            f"Cannot reach Temporal at {settings.temporal_address} "
            f"(HANDIWORK_TEMPORAL_ADDRESS): {error}"
        ) from None


async def _check_namespace(client: Client) -> None:
    try:
        await client.count_workflows("WorkflowId = 'none'", rpc_timeout=RPC_TIMEOUT * 6)
    except RPCError as error:
        raise ConfigError(
            f"Cannot use Temporal's namespace {client.namespace!r} "
            f"(HANDIWORK_TEMPORAL_NAMESPACE): {error}"
        ) from None


@asynccontextmanager
async def open_temporal(services: Services, role: Role = "server") -> AsyncIterator[TemporalRunner]:
    # A machine with another key fails here, and not in the middle of someone's run.
    await services.store.shelf("cluster").change("key check", lambda _: True)
    client = await connect(services.settings)
    await _check_namespace(client)
    async with open_post(services.store.database, services.settings, role) as post:
        runner = TemporalRunner(services, client, post)
        sweeping = asyncio.create_task(runner.sweep_forever())
        try:
            yield runner
        finally:
            sweeping.cancel()
            await asyncio.wait([sweeping])
