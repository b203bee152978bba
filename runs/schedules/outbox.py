"""The outbox calls pending webhooks. They are on record, so any server can do it at any time."""

import asyncio
import logging
from contextlib import suppress

from ...domain.errors import NotFound
from ...domain.runs import ACTIVE, RESUMABLE, Run
from ...domain.schedules import PendingWebhook, Schedule, Webhook
from ...domain.settings import Settings
from ...store.store import Store
from ..reader import RunReader
from .formats import body_for
from .locking import locked_schedule
from .notices import notice_of
from .webhooks import call

log = logging.getLogger(__name__)

RETRY_SECONDS = (10, 60, 300, 1800, 7200)


class Outbox:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._reader = RunReader(settings, store)

    async def send_due(self, now: int) -> None:
        """Schedules go side by side, so that a slow receiver does not hold up the rest."""
        runs_of: dict[str, list[str]] = {}
        for pending in await self._store.webhooks.all():
            runs_of.setdefault(pending.schedule_id, []).append(pending.run_id)
        calls = (self._send_all(schedule_id, runs, now) for schedule_id, runs in runs_of.items())
        for error in await asyncio.gather(*calls, return_exceptions=True):
            if error:
                log.error("Could not call a webhook", exc_info=error)

    async def _send_all(self, schedule_id: str, run_ids: list[str], now: int) -> None:
        lock = f"webhook-{schedule_id}"
        if not await self._store.locks.acquire(lock):
            return
        try:
            for run_id in run_ids:
                with suppress(NotFound):  # the run or the schedule has just been deleted
                    await self._send(run_id, now)
        finally:
            await self._store.locks.release(lock)

    async def _send(self, run_id: str, now: int) -> None:
        if (pending := await self._store.webhooks.get(run_id)) is None:
            return
        schedule = await self._store.schedules.get(pending.schedule_id)
        run = await self._reader.get(run_id)
        if run.status in ACTIVE:
            return
        if pending.ending != (ending := f"{run.id}.{run.attempt}.{run.status}"):
            pending = PendingWebhook(run_id=run.id, schedule_id=schedule.id, ending=ending, due=now)
        if schedule.webhook and pending.due is not None and pending.due <= now:
            await self._try(schedule, schedule.webhook, run, pending, now)
        if pending.due is None and _is_over(run, schedule):
            await self._store.webhooks.remove(run_id)

    async def _try(
        self, schedule: Schedule, webhook: Webhook, run: Run, pending: PendingWebhook, now: int
    ) -> None:
        """A try is recorded only afterwards, so a crash repeats the call rather than losing it."""
        await self._store.check()  # a try that cannot be recorded would be repeated every second
        detail = await self._reader.detail(run.id)
        if detail.status != run.status:
            return
        notice = await notice_of(self._store, schedule, detail, pending.ending)
        failure = await call(self._settings, webhook, body_for(notice, webhook.format))
        again = failure and not failure.lasting and pending.tries < len(RETRY_SECONDS)
        pending.due = now + RETRY_SECONDS[pending.tries] * 1000 if again else None
        pending.tries += 1
        await self._store.webhooks.update(pending)
        about = f"The webhook for run {run.id} failed"
        if failure:
            outlook = "will be tried again" if again else "was given up"
            problem = f"{about} on try {pending.tries} and {outlook}. {failure.reason}"
            log.warning("Schedule %s: %s", schedule.id, problem)
            await self._note(schedule.id, about, problem)
        elif pending.tries > 1:
            await self._note(schedule.id, about, None)

    async def _note(self, schedule_id: str, about: str, problem: str | None) -> None:
        """A call that got through at last takes back its own error, and no other."""
        with suppress(NotFound):
            async with locked_schedule(self._store, schedule_id) as schedule:
                if problem or (schedule.last_error or "").startswith(about):
                    schedule.last_error = problem
                    await self._store.schedules.put(schedule)


def _is_over(run: Run, schedule: Schedule) -> bool:
    """A failed run may yet be resumed, and is watched until the next one has taken its place."""
    replaced = run.status == "failed" and schedule.last_run_id != run.id
    return replaced or run.status not in RESUMABLE
