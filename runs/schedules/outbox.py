"""The outbox judges ended runs and sends their notices. All is on record, for any server."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from ...domain.errors import NotFound
from ...domain.runs import ACTIVE, RESUMABLE, Run
from ...domain.schedules import Channel, Finding, PendingWebhook, Schedule
from ...domain.settings import Settings
from ...store.store import Store
from ..reader import RunReader
from .findings import judge
from .formats import body_for
from .locking import locked_schedule
from .notices import Notice, notice_of
from .webhooks import Failure, call

log = logging.getLogger(__name__)

RETRY_SECONDS = (10, 60, 300, 1800, 7200)

_Sender = Callable[[], Awaitable[Failure | None]]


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
        ending = f"{run.id}.{run.attempt}.{run.status}"
        if is_new := pending.ending != ending:
            pending = PendingWebhook(run_id=run.id, schedule_id=schedule.id, ending=ending, due=now)
        if is_new or (pending.due is not None and pending.due <= now):
            await self._try(schedule, run, pending, now)
        if pending.due is None and _is_over(run, schedule):
            await self._store.webhooks.remove(run_id)

    async def _try(self, schedule: Schedule, run: Run, pending: PendingWebhook, now: int) -> None:
        """A try is recorded only afterwards, so a crash repeats the call rather than losing it."""
        await self._store.check()  # a try that cannot be recorded would be repeated every second
        detail = await self._reader.detail(run.id)
        if detail.status != run.status:
            return
        finding = await self._finding(schedule, run, pending.ending)
        notice, failures = notice_of(schedule, detail, finding), {}
        senders = self._senders(schedule, notice) if finding.reasons else {}
        may_retry = pending.tries < len(RETRY_SECONDS)
        owed: list[Channel] = [channel for channel in senders if channel not in pending.settled]
        for channel in owed:
            failures[channel] = failure = await senders[channel]()
            if not failure:
                finding.sent.append(channel)
                await self._store.schedule_history.set_finding(run.id, finding)
            if not failure or failure.lasting or not may_retry:
                pending.settled.append(channel)
        again = any(channel not in pending.settled for channel in owed)
        pending.due = now + RETRY_SECONDS[pending.tries] * 1000 if again else None
        pending.tries += 1
        await self._store.webhooks.update(pending)
        for channel, failure in failures.items():
            await self._note(pending, channel, failure)

    async def _finding(self, schedule: Schedule, run: Run, ending: str) -> Finding:
        """An ending is judged once, so that every try tells the same."""
        entry = await self._store.schedule_history.of_run(run.id)
        if entry and entry.finding.ending == ending:
            return entry.finding
        finding = await judge(self._store, schedule, run, ending)
        await self._store.schedule_history.set_finding(run.id, finding)
        return finding

    def _senders(self, schedule: Schedule, notice: Notice) -> dict[Channel, _Sender]:
        senders: dict[Channel, _Sender] = {}
        if hook := schedule.webhook:
            senders["webhook"] = partial(call, self._settings, hook, body_for(notice, hook.format))
        if schedule.email:
            from .mail import send_mail  # Few servers ever need the mail libraries.

            senders["email"] = partial(send_mail, self._settings, self._store, schedule, notice)
        return senders

    async def _note(
        self, pending: PendingWebhook, channel: Channel, failure: Failure | None
    ) -> None:
        """A try takes back what its own channel's last try noted, and no other error."""
        about = f"The {channel} for run {pending.run_id} failed"
        problems = []
        if failure:
            outlook = "was given up" if channel in pending.settled else "will be tried again"
            problems = [f"{about} on try {pending.tries} and {outlook}. {failure.reason}"]
            log.warning("Schedule %s: %s", pending.schedule_id, *problems)
        elif pending.tries == 1:
            return
        with suppress(NotFound):
            async with locked_schedule(self._store, pending.schedule_id) as schedule:
                lines = (schedule.last_error or "").splitlines()
                others = [line for line in lines if not line.startswith(about)]
                schedule.last_error = "\n".join(others + problems) or None
                await self._store.schedules.put(schedule)


def _is_over(run: Run, schedule: Schedule) -> bool:
    """A failed run may yet be resumed, and is watched until the next one has taken its place."""
    replaced = run.status == "failed" and schedule.last_run_id != run.id
    return replaced or run.status not in RESUMABLE
