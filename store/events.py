"""Each run's append-only event log, and waiting for it to grow."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection, bindparam, func, insert, select, update

from ..domain.errors import NotFound, StorageError, Superseded
from ..domain.events import Event, Logged, Note
from ..domain.runs import ACTIVE, Signal
from .database import Database, now_ms
from .tables import events, runs

T = TypeVar("T")

CHANNEL = "handiwork_runs"
"""On PostgreSQL, other processes hear of each change here."""

_PAGE = 500
# json.dumps leaves these raw, yet some clients split lines on them.
_LINE_BREAKS = {0x85: r"\u0085", 0x2028: r"\u2028", 0x2029: r"\u2029"}

# Each step runs these several times, and building a statement takes longer than running it.
_CLAIM = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(last_seq=runs.c.last_seq + bindparam("count"), updated_ms=bindparam("now"))
    .returning(runs.c.last_seq, runs.c.session_id, runs.c.signal)
)
_CLAIM_AS_OWNER = _CLAIM.where(runs.c.attempt == bindparam("owner"), runs.c.status == "running")
_STATUS = select(runs.c.status).where(runs.c.id == bindparam("run"))
_EVENTS_AFTER = (
    select(events.c.seq, events.c.body)
    .where(events.c.run_id == bindparam("run"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
    .limit(_PAGE)
)


class Tail(NamedTuple):
    events: list[Logged]
    closed: bool
    """Nothing follows these, unless the run is resumed."""
    more: bool
    """There are more to read right away."""


class Watch:
    """Fires once, at a run's next change. Take it before reading, so that none is missed."""

    def __init__(self) -> None:
        self.fired = asyncio.Event()
        self.reads: dict[int, asyncio.Future[Tail]] = {}
        self.polled: dict[int, StorageError | None] = {}
        """One follower polls for all at its place in the log, and leaves any failure here."""

    async def wait(self, seconds: float) -> bool:
        """Whether it fired. Another process's changes may only show by reading again."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.fired.wait()
        return self.fired.is_set()


class EventLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._watches: WeakValueDictionary[str, Watch] = WeakValueDictionary()
        self.leaving = False
        """This process is stopping while runs go on elsewhere, so its followers must let go."""

    def watch(self, run_id: str) -> Watch:
        return self._watches.setdefault(run_id, Watch())

    def wake(self, run_id: str) -> None:
        if watch := self._watches.pop(run_id, None):
            watch.fired.set()

    async def change(self, run_id: str, work: Callable[[Connection], T]) -> T:
        """A write to a run, after which its watchers are woken."""

        def announced(connection: Connection) -> T:
            if not self._database.is_sqlite:
                connection.execute(select(func.pg_notify(CHANNEL, run_id.replace("\0", "")[:100])))
            return work(connection)

        try:
            return await self._database.write(announced)
        finally:
            self.wake(run_id)

    async def after(self, run_id: str, seq: int) -> Tail:
        """Followers who are at the same place share one query."""
        reads = self.watch(run_id).reads
        if seq not in reads:
            reads[seq] = asyncio.ensure_future(self._database.read(lambda c: _tail(c, run_id, seq)))
            reads[seq].add_done_callback(lambda _: reads.pop(seq))
        return await asyncio.shield(reads[seq])


def append(
    connection: Connection,
    run_id: str,
    attempt: int | None,
    notes: Sequence[Note],
    /,
    **changes: Any,
) -> Signal | None:
    """Log notes and update the run, provided that `attempt` (if given) still owns it.

    Returns what a person has asked of the run, if anything.
    """
    now = now_ms()
    claim, given = _CLAIM, {"run": run_id, "count": len(notes), "now": now}
    if attempt is not None:
        claim, given["owner"] = _CLAIM_AS_OWNER, attempt
    run = connection.execute(claim.values(**changes) if changes else claim, given).first()
    if run is None:
        raise Superseded(f"Run {run_id} has been taken over, ended or deleted.")
    rows = [
        {"run_id": run_id, "seq": seq, "body": numbered(note, run_id, run.session_id, seq).json}
        for seq, note in enumerate(notes, run.last_seq - len(notes) + 1)
    ]
    if rows:
        connection.execute(insert(events), rows)
    return run.signal


def numbered(note: Note, run_id: str, session_id: str, seq: int) -> Logged:
    """Return the note as the event that is stored and sent."""
    event = Event(
        type=note.type,
        sub_type=note.sub_type,
        step=note.step,
        content=note.content,
        completed=note.completed,
        timestamp=now_ms(),
        session_id=session_id,
        run_id=run_id,
        seq=seq,
        data=note.data(),
    )
    return Logged(seq, event.model_dump_json(by_alias=True).translate(_LINE_BREAKS))


def last_step(connection: Connection, run_id: str) -> int:
    newest = select(events.c.seq, events.c.body).filter_by(run_id=run_id)
    row = connection.execute(newest.order_by(events.c.seq.desc()).limit(1)).first()
    return Logged(*row).parse().step if row else 1


def _tail(connection: Connection, run_id: str, seq: int) -> Tail:
    # The status is read first: if it says that the run is over, its last event is there too.
    status = connection.scalar(_STATUS, {"run": run_id})
    if status is None:
        raise NotFound(f"No run has the id {run_id}.")
    rows = connection.execute(_EVENTS_AFTER, {"run": run_id, "after": seq})
    found = [Logged(*row) for row in rows]
    more = len(found) == _PAGE
    return Tail(found, closed=status not in ACTIVE and not more, more=more)
