"""What a run has decided and done, so that a node that runs again does not redo it."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, Select, bindparam, insert, select

from ..domain.events import Note
from ..domain.journal import RUN, Entry, Place, Reply, ReplyKey, Started, UserInput
from ..domain.runs import ACTIVE, RESUMABLE, Signal
from ..domain.usage import Role, Usage
from .events import append
from .store import Store
from .tables import journal, journal_row, runs, usage

E = TypeVar("E", bound=Entry)

_LATE_SECONDS = 1
_LIVE_ATTEMPT = (
    select(runs.c.attempt)
    .where(runs.c.id == bindparam("run"), runs.c.status.in_(ACTIVE + RESUMABLE))
    .with_for_update(read=True)
)
_ATTEMPT = select(runs.c.attempt).where(runs.c.id == bindparam("run"))
_OF_ROW = select(journal).filter_by(run_id=bindparam("run"), row=bindparam("row"))
_OF_KIND = _OF_ROW.filter_by(kind=bindparam("kind"))

_Stored = dict[tuple[Place, str], Any]
"""The stored values of entries, by place and label."""


class Journal:
    """One attempt's access. Reads come from memory; a write fails once a later attempt exists.

    The entries of a row are in memory only from `open_row`, or from their writing, to `close_row`.
    """

    def __init__(self, store: Store, run_id: str) -> None:
        self._store = store
        self._run_id = run_id
        # By row and kind, then by task.
        self._index: dict[tuple[int, str], dict[str, _Stored]] = defaultdict(dict)
        self._started = time.monotonic()
        self.attempt = 0
        self.spent = Usage()
        self.on_pause: Callable[[], None] = lambda: None
        """Each write that finds that a person has asked for a pause calls this."""

    @property
    def seconds(self) -> float:
        """How long this attempt has been working."""
        return time.monotonic() - self._started

    async def load(self, attempt: int) -> None:
        self.attempt = attempt
        self._started = time.monotonic()
        self._index.clear()
        await self.open_row(0)
        self.spent = sum((await self._store.runs.usage(self._run_id)).values(), Usage())

    async def open_row(self, row: int) -> None:
        await self._read(_OF_ROW, row=row)

    def close_row(self, task: str, row: int) -> None:
        for key in [key for key in self._index if key[0] == row]:
            self._index[key].pop(task, None)
            if not self._index[key]:
                del self._index[key]

    def is_latest(self, connection: Connection) -> bool:
        """Say whether the run can go on and has no later attempt, until the transaction ends."""
        return connection.scalar(_LIVE_ATTEMPT, {"run": self._run_id}) == self.attempt

    def has_no_successor(self, connection: Connection) -> bool:
        """Say whether no later attempt has begun, even if the run has ended or been deleted."""
        return connection.scalar(_ATTEMPT, {"run": self._run_id}) in (None, self.attempt)

    def get(self, kind: type[E], place: Place = RUN, label: str = "") -> E | None:
        value = self._stored(kind, place).get((place, label))
        return None if value is None else kind.model_validate(value)

    def require(self, kind: type[E], place: Place = RUN) -> E:
        """Return an entry that an earlier node must have recorded."""
        return kind.model_validate(self._stored(kind, place)[place, ""])

    def has(self, kind: type[Entry], place: Place = RUN, label: str = "") -> bool:
        return (place, label) in self._stored(kind, place)

    def placed(self, kind: type[E], task: str | None = None, row: int = 0) -> list[tuple[Place, E]]:
        """Return the entries of one kind with their places, in order, of one task or of all."""
        tasks = self._index.get((row, kind.kind), {})
        groups = tasks.values() if task is None else [tasks.get(task, {})]
        return [
            (key[0], kind.model_validate(group[key])) for group in groups for key in sorted(group)
        ]

    def all(self, kind: type[E], task: str | None = None, row: int = 0) -> list[E]:
        return [entry for _, entry in self.placed(kind, task, row)]

    async def inputs(self) -> list[UserInput]:
        """Return the user's corrections and take-overs. Other processes write them at any time."""
        await self._read(_OF_KIND, row=0, kind=UserInput.kind)
        return self.all(UserInput)

    async def record(self, place: Place, entry: Entry, *notes: Note) -> None:
        """Store an entry and its events together, unless the entry is already there."""
        if not self.has(type(entry), place, entry.label):
            began = time.monotonic()
            await self._write(place, entry, notes)
            if isinstance(entry, Started) and time.monotonic() - began > _LATE_SECONDS:
                # The action comes next, and by now a successor may have done it. This raises if so.
                await self.tell()

    def hold(self, place: Place, entry: Entry) -> None:
        """Keep an entry in memory alone, because no later attempt will ask for it."""
        self._keep(journal_row(self._run_id, place, entry))

    async def tell(self, *notes: Note) -> None:
        """Log events that may be repeated after a crash."""
        await self._write(RUN, None, notes)

    async def record_reply(self, key: ReplyKey, value: Any, role: Role, spent: Usage) -> None:
        """Store a reply with its cost. A value of None only counts what failed requests used."""
        is_new = value is not None and not self.has(Reply, *key)
        reply = Reply(name=key.name, value=value) if is_new else None
        self.spent += spent
        await self._write(key.place, reply, (), {"role": role, **spent.model_dump()})

    async def _write(
        self,
        place: Place,
        entry: Entry | None,
        notes: Sequence[Note],
        spent: dict[str, Any] | None = None,
    ) -> None:
        run_id, attempt, store = self._run_id, self.attempt, self._store
        row = entry and journal_row(run_id, place, entry)

        def work(connection: Connection) -> Signal | None:
            signal = append(connection, run_id, attempt, notes)
            if row:
                connection.execute(insert(journal), row)
            if spent:
                connection.execute(insert(usage), {"run_id": run_id, **spent})
            return signal

        if row:  # At once, so that a parallel branch does not write it too.
            self._keep(row)
        try:
            signal = await (
                store.events.change(run_id, work) if notes else store.database.write(work)
            )
        except BaseException:
            if entry:
                self._stored(type(entry), place).pop((place, entry.label), None)
            raise
        if signal == "pause":
            self.on_pause()

    async def _read(self, query: Select[Any], **given: Any) -> None:
        given["run"] = self._run_id
        for row in await self._store.database.read(
            lambda connection: connection.execute(query, given).mappings().all()
        ):
            self._keep(dict(row))

    def _keep(self, row: dict[str, Any]) -> None:
        place = Place(*(row[name] for name in Place._fields))
        tasks = self._index[place.row, row["kind"]]
        tasks.setdefault(place.task, {})[place, row["label"]] = row["value"]

    def _stored(self, kind: type[Entry], place: Place) -> _Stored:
        return self._index.get((place.row, kind.kind), {}).get(place.task, {})
