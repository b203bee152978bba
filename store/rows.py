"""Journal entries that are read straight from the database, because there is one for each row."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, func, select

from ..domain.journal import Entry
from .database import Database
from .tables import journal, runs

E = TypeVar("E", bound=Entry)


async def visit_rows(
    database: Database, run_id: str, task: str, kind: type[E], visit: Callable[[int, E], object]
) -> None:
    """Call `visit` with each entry and its row, in order, on another thread. None is kept."""
    query = select(journal.c.row, journal.c.value).where(*_of(run_id, task, kind))
    query = query.order_by(journal.c.row, journal.c.label).execution_options(yield_per=500)

    def work(connection: Connection) -> None:
        for row, value in connection.execute(query):
            visit(row, kind.model_validate(value))

    await database.read(work)


async def count_rows(database: Database, run_id: str, task: str, kind: type[Entry]) -> int:
    query = select(func.count(journal.c.row.distinct())).where(*_of(run_id, task, kind))
    return await database.read(lambda connection: connection.scalar(query)) or 0


async def entries_of_session(
    database: Database, session_id: str, kind: type[E]
) -> list[tuple[str, str, E]]:
    """Return the session's entries that belong to no row, with run and task, oldest first."""
    query = select(journal.c.run_id, journal.c.task, journal.c.value).join(runs)
    query = query.where(runs.c.session_id == session_id, journal.c.row == 0)
    query = query.where(journal.c.kind == kind.kind)
    query = query.order_by(runs.c.created_ms, func.length(journal.c.task), journal.c.task)
    found = await database.read(lambda connection: connection.execute(query).all())
    return [(run_id, task, kind.model_validate(value)) for run_id, task, value in found]


def _of(run_id: str, task: str, kind: type[Entry]) -> tuple[ColumnElement[bool], ...]:
    return journal.c.run_id == run_id, journal.c.task == task, journal.c.kind == kind.kind
