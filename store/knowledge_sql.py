"""These classes hold all that a knowledge search does differently on SQLite and PostgreSQL."""

import heapq
import logging
import math
import sqlite3
from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, String, bindparam, text
from sqlalchemy.exc import DBAPIError

Vector = Sequence[float]

_log = logging.getLogger(__name__)

_IN_BASES = "JOIN knowledge_documents d ON d.id = p.document_id AND d.base IN :bases"
_VECTORS = f"""FROM knowledge_vectors v JOIN knowledge_passages p ON p.id = v.passage_id {_IN_BASES}
    WHERE v.space_id = :space"""


def _select(connection: Connection, sql: str, **values: Any) -> Any:
    bases = bindparam("bases", type_=String, expanding=True)
    return connection.execute(text(sql).bindparams(bases), values)


class Sqlite:
    """FTS5 ranks by BM25, and sqlite-vec measures distance."""

    # Between vectors of length 1, this orders as the cosine does.
    distance = "vec_distance_l2(v.vector, :vector)"

    def matching(
        self, connection: Connection, bases: Sequence[str], terms: Sequence[str], limit: int
    ) -> list[int]:
        sql = f"""SELECT p.id FROM knowledge_index
            CROSS JOIN knowledge_passages p ON p.id = knowledge_index.rowid {_IN_BASES}
            WHERE knowledge_index MATCH :query ORDER BY bm25(knowledge_index), p.id LIMIT :limit"""
        query = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
        return list(_select(connection, sql, bases=bases, query=query, limit=limit).scalars())

    def enable_vectors(self, connection: Connection) -> bool:
        if "sqlite_vec" not in connection.info:
            connection.info["sqlite_vec"] = _load_sqlite_vec(
                connection.connection.driver_connection
            )
        return connection.info["sqlite_vec"]

    def pack(self, vector: Vector) -> Any:
        return array("f", vector).tobytes()

    def unpack(self, stored: Any) -> Vector:
        return array("f", stored)


class Postgres:
    """A tsvector finds passages, which rank by how rare their terms are; pgvector does the rest."""

    distance = "CAST(v.vector AS vector) <-> CAST(CAST(:vector AS real[]) AS vector)"

    def matching(
        self, connection: Connection, bases: Sequence[str], terms: Sequence[str], limit: int
    ) -> list[int]:
        # Terms go in as they are, since PostgreSQL's own parser depends on the server's locale.
        sql = f"""WITH hits AS (
                SELECT p.id, count(*) OVER (PARTITION BY term) AS holders
                FROM unnest(CAST(:terms AS text[])) AS term JOIN knowledge_passages p
                ON array_to_tsvector(string_to_array(p.terms, ' '))
                    @@ CAST(quote_literal(term) AS tsquery) {_IN_BASES})
            SELECT id FROM hits GROUP BY id ORDER BY
                sum(ln(1 + (SELECT sum(passages) FROM knowledge_documents) / (holders + 0.5))) DESC,
                id LIMIT :limit"""
        return list(_select(connection, sql, bases=bases, terms=list(terms), limit=limit).scalars())

    def enable_vectors(self, connection: Connection) -> bool:
        return connection.scalar(text("SELECT to_regtype('vector') IS NOT NULL")) is True

    def pack(self, vector: Vector) -> Any:
        return list(vector)

    def unpack(self, stored: Any) -> Vector:
        return stored


def sql_for(connection: Connection) -> Sqlite | Postgres:
    return Sqlite() if connection.dialect.name == "sqlite" else Postgres()


def install_vectors(connection: Connection) -> None:
    """Turn pgvector on, where the server has it and this user may."""
    if connection.dialect.name == "postgresql":
        with suppress(DBAPIError), connection.begin_nested():
            connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))


def nearest(
    connection: Connection, bases: Sequence[str], space: str, vector: Vector, limit: int
) -> list[int]:
    """Without the database's extension, Python finds the same passages more slowly."""
    sql = sql_for(connection)
    if sql.enable_vectors(connection):
        query = f"SELECT p.id {_VECTORS} ORDER BY {sql.distance}, p.id LIMIT :limit"
        values = {"bases": bases, "space": space, "vector": sql.pack(vector), "limit": limit}
        return list(_select(connection, query, **values).scalars())
    rows = _select(connection, f"SELECT p.id, v.vector {_VECTORS}", bases=bases, space=space)
    distances = ((math.dist(vector, sql.unpack(stored)), passage) for passage, stored in rows)
    return [passage for _, passage in heapq.nsmallest(limit, distances)]


def _load_sqlite_vec(driver: Any) -> bool:
    """Some builds of Python, such as macOS's own, cannot load extensions."""
    try:
        import sqlite_vec

        driver.enable_load_extension(True)
        try:
            sqlite_vec.load(driver)
        finally:
            driver.enable_load_extension(False)
    except (AttributeError, ImportError, sqlite3.Error) as error:
        _log.warning("sqlite-vec cannot be loaded (%s), so Python compares the vectors.", error)
        return False
    return True
