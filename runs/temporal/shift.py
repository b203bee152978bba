"""A worker carries out attempts in shifts. A shift ends when the database falls silent."""

import asyncio
import logging
import uuid
from contextlib import suppress

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from ...domain.errors import Conflict, NotFound, StorageError
from ...domain.runs import ACTIVE, Outcome
from ...graph.main import Graph
from ...store.post import Post
from ..attempt import attempt
from ..ending import End, EndNotRecorded, record_end
from ..parking import Parking
from ..services import Services
from .workflows import ATTEMPT, Parked

log = logging.getLogger(__name__)

_MOST_TAKEOVERS = 10
_BEAT_SECONDS = 0.5


class Shift:
    def __init__(
        self, services: Services, graph: Graph, post: Post, shutdown: asyncio.Event
    ) -> None:
        self._store = services.store
        self._settings = services.settings
        self._graph = graph
        self._post = post
        self._shutdown = shutdown
        # Temporal limits each of the two queues by itself, and this limits their sum.
        self._slots = asyncio.Semaphore(services.settings.max_concurrent_runs)
        self._parking = Parking(services)
        self._working: set[asyncio.Task[None]] = set()
        self._is_cut_off = False
        self.own_queue = f"{services.settings.temporal_task_queue}-{uuid.uuid4().hex}"

    @activity.defn(name=ATTEMPT)
    async def attempt(self, run_id: str) -> Parked | None:
        # It has a task of its own, because without the database it cannot even finish stopping.
        work = asyncio.create_task(self._carry_out(run_id))
        self._working.add(work)
        work.add_done_callback(self._working.discard)
        try:
            while not (work.done() or self._is_cut_off):
                activity.heartbeat()
                await asyncio.wait([work], timeout=_BEAT_SECONDS)
        finally:
            if not work.cancelling():
                work.cancel()
        if self._is_cut_off:
            raise ApplicationError("Lost the database", category=ApplicationErrorCategory.BENIGN)
        if error := work.exception():
            log.error("Could not carry the run out; Temporal will try again", exc_info=error)
            # Its message may quote the run's data, which stays out of Temporal.
            raise ApplicationError(type(error).__name__)
        if self._shutdown.is_set():
            raise ApplicationError("Handed over", category=ApplicationErrorCategory.BENIGN)
        if run_id in self._parking:
            return Parked(self.own_queue, self._settings.keep_browser_seconds)
        return None

    def cut_off(self) -> None:
        """Stop acting at once. Temporal hears of it only afterwards, and finds other workers."""
        self._is_cut_off = True
        for work in self._working:
            work.cancel()
        self._parking.abandon()

    async def tidy_forever(self) -> None:
        while True:
            await asyncio.sleep(2)
            try:
                await self._parking.release_stale()
            except Exception as error:
                log.warning("Could not check on the waiting runs: %s", error)

    async def close(self) -> None:
        await asyncio.gather(*self._working, return_exceptions=True)
        await self._parking.close()

    async def _carry_out(self, run_id: str) -> None:
        if activity.info().attempt > _MOST_TAKEOVERS + 1:
            return await self._give_up(run_id)
        try:
            async with self._slots:
                if not self._shutdown.is_set():
                    store, graph, parking = self._store, self._graph, self._parking
                    await attempt(store, graph, parking, run_id, self._shutdown, hand_over=True)
        except EndNotRecorded as error:
            # If reads fail too, this raises, and the run carries on once the database is back.
            await self._store.runs.get(run_id)
            await self._report(error)
        return None

    async def _report(self, error: EndNotRecorded) -> None:
        """Tell the servers why the run failed, until that can be written down."""
        log.error("Could not record how the run ended. %s", error)
        run, cause = error.run, str(error)
        while not self._shutdown.is_set():
            with suppress(StorageError):
                await self._post.announce(
                    "server", "failed", run=run.id, attempt=run.attempt, cause=cause
                )
            with suppress(StorageError):
                with suppress(Conflict, NotFound):
                    await record_end(self._store, run, End("failed", Outcome(error=cause)))
                return
            await asyncio.sleep(1)

    async def _give_up(self, run_id: str) -> None:
        """A run that kills its worker must not go on to kill them all."""
        error = f"The run lost its worker more than {_MOST_TAKEOVERS} times. See the workers' logs."
        with suppress(Conflict, NotFound):
            if (run := await self._store.runs.get(run_id)).status in ACTIVE:
                await record_end(self._store, run, End("failed", Outcome(error=error)))
