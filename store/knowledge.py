"""A knowledge base holds documents, their passages, and the passages' vectors."""

import math
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    JSON,
    REAL,
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    UniqueConstraint,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
)

from ..domain.errors import NotFound
from ..domain.knowledge import KnowledgeBase, KnowledgeDocument, Passage
from .database import Database, now_ms, one_at_a_time
from .knowledge_sql import Vector, install_vectors, nearest, sql_for
from .profiles import forget_base
from .tables import metadata


def _owner(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


documents = Table(
    "knowledge_documents",
    metadata,
    Column("id", String, primary_key=True),
    Column("base", String, nullable=False),
    Column("name", String, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("added_ms", BigInteger, nullable=False),
    UniqueConstraint("base", "name"),
)

# The migration adds `knowledge_index`, the full-text index of `terms`.
passages = Table(
    "knowledge_passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", String, _owner("knowledge_documents.id"), nullable=False, index=True),
    Column("page", Integer),
    Column("text", Text, nullable=False),
    Column("terms", Text, nullable=False),
    # No id is used twice, so a vector that arrives late cannot land on another passage.
    sqlite_autoincrement=True,
)

spaces = Table(
    "knowledge_spaces",
    metadata,
    Column("id", String, primary_key=True),
    Column("model", String, nullable=False),
    Column("probe", JSON, nullable=False),
)

vectors = Table(
    "knowledge_vectors",
    metadata,
    Column("passage_id", Integer, _owner("knowledge_passages.id"), primary_key=True),
    Column("space_id", String, _owner("knowledge_spaces.id"), primary_key=True),
    Column("vector", LargeBinary().with_variant(ARRAY(REAL), "postgresql"), nullable=False),
)

_PASSAGES = select(
    passages.c.id,
    documents.c.base,
    documents.c.name.label("document"),
    passages.c.page,
    passages.c.text,
).join_from(passages, documents)

# One model's vectors for one text differ a little from call to call, and two models' far more.
_SAME_PROBE = 0.1


class NewPassage(NamedTuple):
    page: int | None
    text: str
    terms: str
    """The passage is found by these terms, which spaces separate."""


class Knowledge:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, base: str, name: str, parts: Sequence[NewPassage]) -> KnowledgeDocument:
        """Store a document, in place of the base's document of that name."""
        key = str(uuid.uuid4())
        row = {"id": key, "base": base, "name": name, "passages": len(parts), "added_ms": now_ms()}

        def work(connection: Connection) -> None:
            one_at_a_time(connection, f"knowledge {base}")
            connection.execute(delete(documents).filter_by(base=base, name=name))
            connection.execute(insert(documents), row)
            rows = [{"document_id": key, **part._asdict()} for part in parts]
            connection.execute(insert(passages), rows)

        await self._database.write(work)
        return _document(row)

    async def bases(self) -> list[KnowledgeBase]:
        query = select(documents.c.base, func.count(), func.sum(documents.c.passages))
        query = query.group_by(documents.c.base).order_by(documents.c.base)
        rows = await self._database.read(lambda c: c.execute(query).all())
        return [KnowledgeBase(name=n, documents=d, passages=p) for n, d, p in rows]

    async def documents(self, base: str) -> list[KnowledgeDocument]:
        query = select(documents).filter_by(base=base).order_by(documents.c.name)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [_document(row) for row in rows]

    async def remove(self, base: str, name_or_id: str) -> None:
        named = or_(documents.c.id == name_or_id, documents.c.name == name_or_id)
        query = delete(documents).filter_by(base=base).where(named)

        def work(connection: Connection) -> None:
            one_at_a_time(connection, f"knowledge {base}")
            if not connection.execute(query).rowcount:
                raise NotFound(f"The knowledge base {base!r} has no document {name_or_id!r}.")
            if not connection.scalar(select(exists().where(documents.c.base == base))):
                forget_base(connection, base)

        await self._database.write(work)

    async def read(self, base: str, document_id: str, limit: int, offset: int) -> list[Passage]:
        """Return a document's passages in their order."""
        query = _PASSAGES.where(documents.c.base == base, documents.c.id == document_id)
        return await self._passages(query.order_by(passages.c.id).limit(limit).offset(offset))

    async def passages(self, ids: Sequence[int]) -> list[Passage]:
        """Return the passages in the order given, without any that were removed meanwhile."""
        found = await self._passages(_PASSAGES.where(passages.c.id.in_(ids)))
        return sorted(found, key=lambda passage: ids.index(passage.id))

    async def matching(self, bases: Sequence[str], terms: Sequence[str], limit: int) -> list[int]:
        """Find the passages that hold any of the terms, best first."""
        if not terms:
            return []
        return await self._database.read(lambda c: sql_for(c).matching(c, bases, terms, limit))

    async def nearest(
        self, bases: Sequence[str], space: str, vector: Vector, limit: int
    ) -> list[int]:
        unit = _unit(vector)
        return await self._database.read(lambda c: nearest(c, bases, space, unit, limit))

    async def space(self, model: str, probe: Vector) -> str:
        """Return the id that keeps a model's vectors apart from every other model's.

        `probe` is its vector for a fixed text, which tells when a name has come to mean another.
        """
        unit = _unit(probe)

        def work(connection: Connection) -> str:
            for known in connection.execute(select(spaces).filter_by(model=model)).all():
                if len(known.probe) == len(unit) and math.dist(known.probe, unit) < _SAME_PROBE:
                    return known.id
            key = str(uuid.uuid4())
            connection.execute(insert(spaces), {"id": key, "model": model, "probe": unit})
            install_vectors(connection)
            return key

        return await self._database.write(work)

    async def without_vectors(self, bases: Sequence[str], space: str, limit: int) -> list[Passage]:
        embedded = exists().where(
            vectors.c.passage_id == passages.c.id, vectors.c.space_id == space
        )
        query = _PASSAGES.where(documents.c.base.in_(bases), ~embedded)
        return await self._passages(query.order_by(passages.c.id).limit(limit))

    async def add_vectors(self, space: str, by_passage: Mapping[int, Vector]) -> None:
        def work(connection: Connection) -> None:
            pack = sql_for(connection).pack
            left = select(passages.c.id).where(passages.c.id.in_(list(by_passage)))
            rows = [
                {"passage_id": key, "space_id": space, "vector": pack(_unit(by_passage[key]))}
                for key in connection.scalars(left.with_for_update(read=True))
            ]
            if rows:
                connection.execute(self._database.upsert(vectors), rows)

        await self._database.write(work)

    async def _passages(self, query: Any) -> list[Passage]:
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [Passage.model_validate(dict(row)) for row in rows]


def _document(row: Any) -> KnowledgeDocument:
    added_at = datetime.fromtimestamp(row["added_ms"] / 1000, UTC)
    return KnowledgeDocument.model_validate({**row, "added_at": added_at})


def _unit(vector: Vector) -> list[float]:
    length = math.hypot(*vector) or 1
    return [number / length for number in vector]
