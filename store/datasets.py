"""These classes store datasets, and the snapshots of text that their receipts lead back to."""

import re
import uuid
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select

from ..domain.datasets import Dataset, DatasetOutline, Snapshot
from ..domain.errors import NotFound
from ..domain.threads import in_thread
from .database import Database, Fence, now_ms, one_at_a_time, unfenced
from .dataset_body import pack, unpack
from .tables import citations, datasets, runs, sessions, snapshots

_LONG_BYTES = 200_000


class Datasets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self, session_id: str, run_id: str, dataset: Dataset, fence: Fence = unfenced
    ) -> Dataset:
        """Store the dataset under an id that its session has never had, and return it."""
        # Every other write would wait for this if it were done in the transaction.
        body, outline = await in_thread(lambda: (pack(dataset), dataset.outline()))

        def work(connection: Connection) -> Dataset:
            fence(connection)
            one_at_a_time(connection, f"datasets {session_id}")
            last = select(sessions.c.last_dataset).filter_by(id=session_id)
            number = (connection.scalar(last) or 0) + 1
            counted = {"id": session_id, "last_dataset": number}
            connection.execute(self._database.upsert(sessions), counted)
            stored = dataset.model_copy(update={"id": f"d{number}"})
            row = {
                "session_id": session_id,
                "number": number,
                "run_id": run_id,
                "outline": outline.model_dump(mode="json") | {"id": stored.id},
                "body": body,
                "cites": sorted({n for s in dataset.sources for n in (s.snapshot, *s.inputs) if n}),
            }
            connection.execute(insert(datasets), row)
            return stored

        return await self._database.write(work)

    async def get(self, session_id: str, dataset_id: str) -> Dataset:
        number = int(dataset_id[1:]) if re.fullmatch(r"d[1-9]\d{0,8}", dataset_id) else 0
        query = select(datasets.c.body).filter_by(session_id=session_id, number=number)
        if (body := await self._database.read(lambda c: c.scalar(query))) is None:
            raise NotFound(f"No dataset has the id {dataset_id}.")
        return await in_thread(unpack, body, dataset_id)

    async def cite(self, run_id: str, ids: Iterable[str], fence: Fence) -> None:
        """Keep these datasets and snapshots, and their sources, for as long as the run exists."""
        rows = [{"run_id": run_id, "cited": cited} for cited in set(ids)]

        def work(connection: Connection) -> None:
            fence(connection)
            connection.execute(self._database.insert_new(citations), rows)

        if rows:
            await self._database.write(work)

    async def of_session(self, session_id: str) -> list[DatasetOutline]:
        return await self._outlines(datasets.c.session_id == session_id)

    async def of_run(self, run_id: str) -> list[DatasetOutline]:
        return await self._outlines(datasets.c.run_id == run_id)

    async def _outlines(self, condition: ColumnElement[bool]) -> list[DatasetOutline]:
        query = select(datasets.c.outline).where(condition, ~datasets.c.inherited)
        query = query.order_by(datasets.c.number)
        found = await self._database.read(lambda c: c.scalars(query).all())
        return [DatasetOutline.model_validate(outline) for outline in found]


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, run_id: str, location: str, title: str, text: str, fence: Fence) -> str:
        data = text.encode(errors="replace")
        is_long = len(data) > _LONG_BYTES  # A short text takes less time than the trip to a thread.
        row = {
            "id": str(uuid.uuid4()),
            "run_id": run_id,
            "location": location,
            "title": title,
            "fetched_ms": now_ms(),
            "body": await in_thread(zlib.compress, data, 1) if is_long else zlib.compress(data, 1),
        }

        def work(connection: Connection) -> None:
            fence(connection)
            connection.execute(insert(snapshots), row)

        await self._database.write(work)
        return row["id"]

    async def get(self, session_id: str, snapshot_id: str) -> Snapshot:
        if found := await self._where(session_id, snapshots.c.id == snapshot_id):
            return found[0]
        raise NotFound(f"No snapshot has the id {snapshot_id}.")

    async def of_session(self, session_id: str, ids: Iterable[str] | None = None) -> list[Snapshot]:
        """Return the session's snapshots, or only those with these ids, oldest first."""
        chosen = [] if ids is None else [snapshots.c.id.in_(list(ids))]
        return await self._where(session_id, *chosen)

    async def at(self, session_id: str, locations: Iterable[str]) -> list[Snapshot]:
        """Return the session's snapshots of these addresses, oldest first."""
        return await self._where(session_id, snapshots.c.location.in_(list(locations)))

    async def sizes(self, session_id: str) -> dict[str, int]:
        """Return how many bytes each snapshot takes in the store, by id and newest first."""
        query = select(snapshots.c.id, func.length(snapshots.c.body)).join(runs)
        query = query.where(runs.c.session_id == session_id).order_by(snapshots.c.fetched_ms.desc())
        return await self._database.read(lambda c: dict(c.execute(query).all()))

    async def _where(self, session_id: str, *conditions: ColumnElement[bool]) -> list[Snapshot]:
        query = select(snapshots).join(runs).where(runs.c.session_id == session_id, *conditions)
        query = query.order_by(snapshots.c.fetched_ms)
        return await self._database.read(lambda c: [_snapshot(row) for row in c.execute(query)])


def _snapshot(row: Any) -> Snapshot:
    return Snapshot(
        id=row.id,
        location=row.location,
        title=row.title,
        fetched_at=datetime.fromtimestamp(row.fetched_ms / 1000, UTC),
        text=zlib.decompress(row.body).decode(),
    )
