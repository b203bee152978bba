"""Any process can look at runs. That changes nothing, except to note that an owner has gone."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any

from ..domain.datasets import Dataset, Snapshot
from ..domain.errors import Conflict, StorageError
from ..domain.events import Logged
from ..domain.runs import ACTIVE, Outcome, Run, Status
from ..domain.settings import Settings
from ..domain.usage import Usage
from ..domain.views import DatasetSummary, FileView, RunDetail, RunSummary, UsageView
from ..nodes.rows.unfinished import draft, draft_outlines
from ..store.events import Watch
from ..store.store import Store
from .ending import End, EndNotRecorded, record_end
from .unrecorded import ending_events, outage_event

_POLL_SECONDS = 0.5


class RunReader:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._checks: dict[str, asyncio.Task[Run]] = {}

    async def get(self, run_id: str) -> Run:
        """Return the run. One whose end cannot be written shows as `failed`, with the cause."""
        return await self._shown(await self._store.runs.get(run_id))

    async def recorded(self, run_id: str) -> Run:
        """Return the run for a caller who will change it. An end that is not on record raises."""
        return await self._settled(await self._store.runs.get(run_id))

    async def find(self, *, statuses: Sequence[Status] = (), **filters: Any) -> list[RunSummary]:
        """Return runs, newest first. The filters are those of `store.runs.find`."""
        shown = {run.id: run for run in await self.settle_all() if run.status not in ACTIVE}
        found = await self._store.runs.find(statuses=statuses, **filters)
        return [RunSummary.of(shown.get(r.id, r) if r.status in ACTIVE else r) for r in found]

    async def latest(self, session_id: str) -> Run | None:
        return next(iter(await self._store.runs.find(session_id=session_id, limit=1)), None)

    async def counts(self) -> Counter[str]:
        """Count the runs by status."""
        return await self._store.runs.counts()

    async def dataset(self, run_id: str, dataset_id: str) -> Dataset:
        """Return any dataset of the run's session, or the rows that one of its jobs has so far."""
        run = await self._store.runs.get(run_id)
        rows = await draft(self._store, run, dataset_id)
        return rows or await self._store.datasets.get(run.request.session_id, dataset_id)

    async def datasets(self, run_id: str) -> list[DatasetSummary]:
        """Return the datasets of the run's whole session, oldest first."""
        outlines = await self._store.datasets.of_session(await self._session_of(run_id))
        return [DatasetSummary.of(outline) for outline in outlines]

    async def snapshot(self, run_id: str, snapshot_id: str) -> Snapshot:
        """Return any snapshot of the run's session."""
        return await self._store.snapshots.get(await self._session_of(run_id), snapshot_id)

    async def settle_all(self) -> list[Run]:
        """Check the owner of each run that is on record as active, and return those runs."""
        return [await self._shown(run) for run in await self._store.runs.find(statuses=ACTIVE)]

    async def detail(self, run_id: str) -> RunDetail:
        run = await self.get(run_id)
        by_role = await self._store.runs.usage(run_id)
        files = await self._store.files.of_run(run_id)
        views = [FileView.of(file, self._settings.link_base) for file in files]
        datasets = await self._store.datasets.of_run(run_id) + await draft_outlines(
            self._store, run
        )
        return RunDetail(
            **dict(RunSummary.of(run)),
            **dict(run.outcome),
            usage=UsageView.of(sum(by_role.values(), Usage()), by_role),
            artifacts=[*{v.name: v for v in views if v.kind in ("artifact", "download")}.values()],
            attachments=[view for view in views if view.kind == "upload"],
            datasets=[DatasetSummary.of(d) for d in datasets],
        )

    async def working_nodes(self, run_id: str) -> list[list[str]]:
        """Return where each of the run's branches stands in the graph, outermost node first."""
        from .working import working_nodes  # Commands that only list runs need no LangGraph.

        return await working_nodes(self._store, (await self.get(run_id)).id)

    async def follow(self, run_id: str, after: int = 0) -> AsyncIterator[Logged]:
        """Yield every event after that one, once and in order, until the log's end."""
        log, session_id = self._store.events, ""
        try:
            session_id = await self._session_of(run_id)
            while True:
                watch = log.watch(run_id)
                tail = await log.after(run_id, after)
                for event in tail.events:
                    yield event
                    after = event.seq
                if tail.closed or (log.leaving and not tail.more):
                    return
                if not tail.more:
                    await self._wait(watch, run_id, after)
        except EndNotRecorded as error:
            for event in ending_events(error.run, str(error)):
                if event.seq > after:
                    yield event
        except StorageError as error:
            yield outage_event(run_id, session_id, after, str(error))

    async def _wait(self, watch: Watch, run_id: str, after: int) -> None:
        """Wait for a change. Followers who are at the same place cost no more than one."""
        if after in watch.polled:
            await watch.fired.wait()
            if failure := watch.polled[after]:
                raise failure
            return
        watch.polled[after] = None
        try:
            while not await watch.wait(_POLL_SECONDS) and not self._store.events.leaving:
                run = await self._store.runs.get(run_id)
                if run.last_seq > after or (await self._settled(run)).status not in ACTIVE:
                    return
        except StorageError as error:
            watch.polled[after] = error
            raise
        finally:
            if not watch.fired.is_set():  # If this follower has hung up, another takes its turn.
                self._store.events.wake(run_id)

    async def _session_of(self, run_id: str) -> str:
        return (await self._store.runs.get(run_id)).request.session_id

    async def _shown(self, run: Run) -> Run:
        try:
            return await self._settled(run)
        except EndNotRecorded as error:
            failed = {"status": "failed", "outcome": Outcome(error=str(error))}
            return error.run.model_copy(update=failed)

    async def _settled(self, run: Run) -> Run:
        if run.status not in ACTIVE:
            return run
        # On Temporal no process holds a run's lock, and a dead worker's runs go to another.
        if self._settings.temporal_address:
            return await self._as_reported(run)
        # Callers share one check, or each would take the other for the run's owner. It outlasts
        # a caller who hangs up, which would leave the lock taken.
        if run.id not in self._checks:
            self._checks[run.id] = asyncio.create_task(self._check_owner(run))
        checked = await asyncio.shield(self._checks[run.id])
        return run if checked.status in ACTIVE else checked

    async def _as_reported(self, run: Run) -> Run:
        """A worker that cannot write a run's end down has told the servers of it."""
        cause = self._store.reported_failures.get((run.id, run.attempt))
        if cause is None or run.status != "running":
            return run
        try:
            return await record_end(self._store, run, End("failed", Outcome(error=cause)))
        except Conflict:
            return await self._store.runs.get(run.id)
        except StorageError as error:
            raise EndNotRecorded(run, cause) from error

    async def _check_owner(self, run: Run) -> Run:
        try:
            return await self._interrupt_if_unowned(run)
        finally:
            del self._checks[run.id]

    async def _interrupt_if_unowned(self, run: Run) -> Run:
        """A run that claims to be active while nobody holds its lock was interrupted."""
        locks = self._store.locks
        if not await locks.acquire(run.id):
            return run
        try:
            run = await self._store.runs.get(run.id)
            if run.status in ACTIVE:
                with suppress(Conflict):
                    return await self._record_end(run)
            return run
        finally:
            await locks.release(run.id)

    async def _record_end(self, run: Run) -> Run:
        failures = self._store.unrecorded_failures
        end = End("cancelled" if run.signal == "cancel" else "interrupted")
        if run.id in failures:
            end = End("failed", Outcome(error=failures[run.id]))
        try:
            ended = await record_end(self._store, run, end)
        except StorageError as error:
            # Followers are now told that it failed, so that is what must be recorded later.
            raise EndNotRecorded(run, failures.setdefault(run.id, str(error))) from error
        failures.pop(run.id, None)
        return ended
