"""These functions start a schedule's run when its time has come, whoever keeps the time."""

import logging
from contextlib import suppress

from ...domain.errors import Busy, Conflict, HandiworkError, InvalidInput, NotFound
from ...domain.runs import ACTIVE, Run, RunRequest
from ...domain.schedules import PendingWebhook, Schedule
from ..engine import Engine
from .cron import next_time
from .locking import locked_schedule

log = logging.getLogger(__name__)


async def tick(engine: Engine, schedule_id: str, now: int) -> Run | None:
    """Start the schedule's run if one is due at `now`, in milliseconds since 1970.

    Safe to call early, twice, or from several processes at once. Times that were missed make one
    run between them. A failure is noted on the schedule; only Busy is raised, which leaves it due.
    """
    with suppress(NotFound):  # deleted in the meantime
        async with locked_schedule(engine.store, schedule_id) as schedule:
            if schedule.next_at is None or schedule.next_at > now:
                return None
            run = None
            try:
                # If the process dies before the time moves on, this key finds the same run again.
                run = await start_run(
                    engine, schedule, f"schedule/{schedule.id}/{schedule.next_at}"
                )
            except Busy as error:
                schedule.last_error = f"Delayed: {error}"
                await engine.store.schedules.put(schedule)
                raise
            except HandiworkError as error:
                schedule.last_error = f"Skipped: {error}"
                log.warning("Schedule %s was skipped: %s", schedule.id, error)
            except Exception as error:
                schedule.last_error = f"Skipped: unexpected {type(error).__name__}; see the log."
                log.exception("Schedule %s was skipped", schedule.id)
            if run is None:
                history = engine.store.schedule_history
                await history.add(schedule.id, "skipped", error=schedule.last_error)
            schedule.next_at = next_time(schedule.cron, schedule.time_zone, now)
            await engine.store.schedules.put(schedule)
            return run
    return None


async def start_run(engine: Engine, schedule: Schedule, key: str | None = None) -> Run:
    """Start a run, or raise Conflict on an overlap. The caller locks and saves the schedule."""
    request = await request_for(engine, schedule)
    given_up = await _make_way(engine, schedule.last_run_id) if schedule.last_run_id else None
    run = await engine.start(request, key, schedule_id=schedule.id)
    schedule.last_run_id, schedule.last_error = run.id, given_up
    await engine.store.schedule_history.add(schedule.id, "run", run_id=run.id)
    await engine.store.webhooks.add(PendingWebhook(run_id=run.id, schedule_id=schedule.id))
    return run


async def request_for(engine: Engine, schedule: Schedule) -> RunRequest:
    """Make the request afresh for each run, so that a recipe's newest version is replayed."""
    if schedule.recipe is None:
        request = RunRequest(message=schedule.message or "")
    else:
        try:
            request = await engine.recipes.request_for(schedule.recipe, schedule.parameters)
        except NotFound as error:
            raise InvalidInput("recipe", str(error)) from None
    chosen = {"ai_agent_id", "max_step", "browser_profile", "time_zone", "files"}
    return request.model_copy(update=schedule.model_dump(include=chosen, exclude_none=True))


async def _make_way(engine: Engine, run_id: str) -> str | None:
    """Cancel a previous run that nobody took up again, and say so. One at work is left to work."""
    try:
        previous = await engine.reader.get(run_id)
    except NotFound:
        return None
    note = None
    if previous.status in ("waiting", "interrupted"):
        note = f"The previous run, {run_id}, was still {previous.status}, so it was cancelled."
        previous = await engine.cancel(run_id)
    if previous.status in ACTIVE:
        raise Conflict(f"The previous run, {run_id}, is still {previous.status}.")
    return note
