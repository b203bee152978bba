"""This class stores runs, and moves them from one status to another."""

import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select
from sqlalchemy.exc import IntegrityError

from ..domain.errors import Conflict, NotFound
from ..domain.events import AttemptEnded, Note, UserMessage
from ..domain.journal import RUN, Answered, Closed, Entry, Place, UserInput
from ..domain.runs import ACTIVE, RESUMABLE, Outcome, Run, RunRequest, Signal, Status
from ..domain.usage import Usage
from .citations import hand_over_cited
from .conversations import drop_unused_titles
from .database import Database, now_ms
from .events import EventLog, append, last_step
from .tables import journal, journal_row, runs, usage

# Every active run is read several times a second, and building the statement is most of the cost.
_RUN = select(runs).filter_by(id=bindparam("run"))
_LOCKED_RUN = _RUN.with_for_update()


class Runs:
    def __init__(self, database: Database, log: EventLog) -> None:
        self._database = database
        self._log = log

    async def create(self, request: RunRequest, run_id: str | None = None) -> Run:
        now = now_ms()
        row = {
            "id": run_id or str(uuid.uuid4()),
            "session_id": request.session_id,
            "status": "queued",
            "request": request.model_dump(mode="json"),
            "outcome": {},
            "attempt": 0,
            "last_seq": 0,
            "created_ms": now,
            "updated_ms": now,
        }
        try:
            await self._database.write(lambda c: c.execute(insert(runs), row))
        except IntegrityError:  # another server got the same idempotency key at the same moment
            raise Conflict(f"Run {run_id} has just been started. Send the request again.") from None
        return Run.model_validate(row)

    async def get(self, run_id: str) -> Run:
        return await self._database.read(lambda c: _get(c, run_id))

    async def find(
        self,
        *,
        session_id: str | None = None,
        statuses: Sequence[Status] = (),
        id_prefix: str = "",
        created_before: int | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Run]:
        """Return the runs that match, newest first."""
        query = select(runs).order_by(runs.c.created_ms.desc(), runs.c.id)
        if session_id is not None:
            query = query.where(runs.c.session_id == session_id)
        if statuses:
            query = query.where(runs.c.status.in_(statuses))
        if id_prefix:
            query = query.where(runs.c.id.startswith(id_prefix, autoescape=True))
        if created_before is not None:
            query = query.where(runs.c.created_ms < created_before)
        query = query.limit(limit).offset(offset)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [Run.model_validate(dict(row)) for row in rows]

    async def counts(self) -> Counter[str]:
        """Count the runs by status."""
        query = select(runs.c.status, func.count()).group_by(runs.c.status)
        return await self._database.read(lambda c: Counter(dict(c.execute(query).all())))

    async def usage(self, run_id: str) -> dict[str, Usage]:
        """Sum what the run has used, by role."""
        sums = [func.sum(usage.c[name]).label(name) for name in Usage.model_fields]
        query = select(usage.c.role, *sums).filter_by(run_id=run_id).group_by(usage.c.role)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return {row["role"]: Usage.model_validate(dict(row)) for row in rows}

    async def begin(self, run_id: str) -> Run:
        """Start the next attempt, which shuts out every earlier one."""
        seen = await self.get(run_id)

        def move(connection: Connection, run: Run) -> None:
            _same_attempt(seen, run)  # A write that was long on its way shuts out no successor.
            append(connection, run_id, None, (), status="running", attempt=run.attempt + 1)

        return await self._move(run_id, ACTIVE, move)

    async def requeue(self, run: Run, answers: Sequence[Answered] = ()) -> Run:
        """Accept a resume of the run as `run` shows it, with the answers that it brings."""

        def move(connection: Connection, now: Run) -> None:
            _same_attempt(run, now)
            heard = len(_entries(connection, run.id, UserInput))
            for answer in answers:
                row = journal_row(run.id, RUN, answer.model_copy(update={"heard": heard}))
                connection.execute(self._database.upsert(journal), row)
            append(connection, run.id, None, (), status="queued", outcome={}, signal=None)

        return await self._move(run.id, RESUMABLE, move)

    async def signal(self, run_id: str, signal: Signal) -> Run:
        def move(connection: Connection, run: Run) -> None:
            if run.signal != "cancel":
                append(connection, run_id, None, (), signal=signal)

        return await self._move(run_id, ACTIVE, move)

    async def send(self, run_id: str, given: UserInput) -> Run:
        """Record a correction or a take-over. The newest correction, sent again, counts once."""

        def move(connection: Connection, run: Run) -> None:
            inputs = _entries(connection, run_id, UserInput)
            if given.message and inputs and UserInput(**inputs[-1].value) == given:
                return
            if given.message and _entries(connection, run_id, Closed):
                raise Conflict(
                    "This came too late: the run has finished. Send it as a new message."
                )
            place = Place(step=inputs[-1].step + 1 if inputs else 1)
            connection.execute(insert(journal), journal_row(run_id, place, given))
            if given.message:
                note = UserMessage(step=last_step(connection, run_id), text=given.message)
                append(connection, run_id, None, [note])

        return await self._move(run_id, ACTIVE + RESUMABLE, move)

    async def end(
        self, run: Run, status: Status, outcome: Outcome, notes: Sequence[Note] = ()
    ) -> Run:
        """End the run as `run` shows it. Raises Conflict if it has moved on since."""

        def move(connection: Connection, now: Run) -> None:
            _same_attempt(run, now)
            step = last_step(connection, run.id)
            last = [*notes, AttemptEnded(content=status, status=status)]
            last = [note.model_copy(update={"step": step}) for note in last]
            stored = outcome.model_dump(mode="json")
            append(connection, run.id, None, last, status=status, outcome=stored, signal=None)

        return await self._move(run.id, (run.status,), move)

    async def remove(self, run_id: str) -> None:
        def work(connection: Connection) -> None:
            hand_over_cited(connection, run_id)
            connection.execute(delete(runs).filter_by(id=run_id))
            drop_unused_titles(connection)

        await self._log.change(run_id, work)

    async def _move(
        self, run_id: str, allowed: Sequence[Status], move: Callable[[Connection, Run], None]
    ) -> Run:
        def work(connection: Connection) -> Run:
            run = _get(connection, run_id, lock=True)
            if run.status not in allowed:
                raise Conflict(f"Run {run_id} is {run.status}, not {' or '.join(allowed)}.")
            move(connection, run)
            return _get(connection, run_id)

        return await self._log.change(run_id, work)


def _entries(connection: Connection, run_id: str, kind: type[Entry]) -> Sequence[Row[Any]]:
    query = select(journal).filter_by(run_id=run_id, row=0, kind=kind.kind)
    return connection.execute(query.order_by(journal.c.step)).all()


def _same_attempt(then: Run, now: Run) -> None:
    if now.attempt != then.attempt:
        raise Conflict(f"Run {now.id} has been resumed in the meantime.")


def _get(connection: Connection, run_id: str, *, lock: bool = False) -> Run:
    row = connection.execute(_LOCKED_RUN if lock else _RUN, {"run": run_id}).mappings().first()
    if row is None:
        raise NotFound(f"No run has the id {run_id}.")
    return Run.model_validate(dict(row))
