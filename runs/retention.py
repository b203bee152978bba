"""Old runs are deleted, and so are uploads that were never used."""

import asyncio
import logging
from contextlib import suppress

from ..domain.errors import Conflict, NotFound
from ..store.database import now_ms
from .engine import Engine

log = logging.getLogger(__name__)

_DAY_MS = 86_400_000


async def prune(engine: Engine) -> None:
    for upload in await engine.store.files.unclaimed(now_ms() - _DAY_MS):
        await engine.store.files.remove(upload)
    await engine.store.files.remove_copies(now_ms() - _DAY_MS)
    if days := engine.services.settings.retention_days:
        cutoff = now_ms() - int(days * _DAY_MS)
        kept = await _watched_runs(engine)
        for run in await engine.reader.find(created_before=cutoff):
            if run.updated_at < cutoff and run.id not in kept:
                with suppress(Conflict, NotFound):  # active, or pruned by another process
                    await engine.delete(run.id)


async def _watched_runs(engine: Engine) -> set[str | None]:
    """Without its last run, a schedule that looks for a change would never find one."""
    history = engine.store.schedule_history
    return {
        entry.run_id
        for schedule in await engine.store.schedules.all()
        if "change" in schedule.notify.when
        for entry in await history.page(schedule.id, 1, completed=True)
    }


async def prune_hourly(engine: Engine) -> None:
    while True:
        try:
            await prune(engine)
        except Exception:
            log.exception("Could not prune old runs")
        await asyncio.sleep(3600)
