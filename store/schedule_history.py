"""This class stores what has happened to each schedule: runs, skipped times and edits."""

from typing import Any, Literal

from sqlalchemy import ColumnElement, select, update

from ..domain.schedules import Finding, HistoryEntry
from .database import Database, now_ms
from .tables import runs
from .tables import schedule_history as history


class ScheduleHistory:
    """An entry is deleted with its schedule or its run."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self,
        schedule_id: str,
        kind: Literal["run", "edit", "skipped"],
        *,
        run_id: str | None = None,
        **details: Any,
    ) -> None:
        """Store an entry, unless its run already has one."""
        row = {"schedule_id": schedule_id, "run_id": run_id, "at": now_ms(), "kind": kind}
        query = self._database.insert_new(history)
        await self._database.write(lambda c: c.execute(query, row | {"details": details}))

    async def set_finding(self, run_id: str, finding: Finding) -> None:
        details = {"finding": finding.model_dump(mode="json")}
        query = update(history).filter_by(run_id=run_id).values(details=details)
        await self._database.write(lambda c: c.execute(query))

    async def of_run(self, run_id: str) -> HistoryEntry | None:
        return next(iter(await self._where(1, history.c.run_id == run_id)), None)

    async def page(
        self, schedule_id: str, limit: int, before: int | None = None, *, completed: bool = False
    ) -> list[HistoryEntry]:
        """Return entries newest first: all kinds, or only those of `completed` runs."""
        conditions = [history.c.schedule_id == schedule_id]
        if before:
            conditions.append(history.c.number < before)
        if completed:
            status = select(runs.c.status).where(runs.c.id == history.c.run_id).scalar_subquery()
            conditions.append(status == "completed")
        return await self._where(limit, *conditions)

    async def _where(self, limit: int, *conditions: ColumnElement[bool]) -> list[HistoryEntry]:
        query = select(history).where(*conditions).order_by(history.c.number.desc()).limit(limit)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [HistoryEntry.model_validate({**row, **row["details"]}) for row in rows]
