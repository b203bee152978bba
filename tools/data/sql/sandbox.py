"""An in-memory SQLite database that holds only datasets, and can only be read."""

import re
import sqlite3
import statistics
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ....domain.datasets import Column, Value
from ....domain.errors import ActionError
from ....domain.threads import batches, is_abandoned, stop_if_abandoned
from . import spill
from .pinyin import collation, initial, pinyin

SECONDS = 10.0
MOST_CELLS = 2_000_000
MOST_CHARACTERS = 50_000_000
_LONGEST_VALUE = 1_000_000
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|/""", re.DOTALL
)


class Answer(NamedTuple):
    names: list[str]
    rows: list[tuple[Value, ...]]
    read: set[tuple[str, str]]
    """Each table and column that the statement reads. The column is empty if it only counts."""
    literals: set[Value]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def strictly_quoted(sql: str) -> str:
    """SQLite takes an unknown "column" for a string, but never an unknown `column`."""
    return _TOKEN.sub(
        lambda m: quoted(m[0][1:-1].replace('""', '"')) if m[0][0] == '"' else m[0], sql
    )


def with_real_division(sql: str) -> str:
    return _TOKEN.sub(lambda m: "*1.0/" if m[0] == "/" else m[0], sql)


class Sandbox:
    """Use it in one thread. A cancel of `in_thread` ends the running statement."""

    def __init__(self, compare: Callable[[str, str], int] | None = None) -> None:
        self._db = sqlite3.connect(":memory:", cached_statements=0)
        # Large sorts spill to disk. SQLite's heap limit would bind the whole process.
        self._db.execute("PRAGMA temp_store = FILE")
        self._db.create_collation("pinyin", compare or collation())
        self._db.create_function("pinyin", 1, _on_text(pinyin), deterministic=True)
        self._db.create_function("initial", 1, _on_text(initial), deterministic=True)
        self._db.create_aggregate("median", 1, _Median)  # pyright: ignore[reportArgumentType]

    def close(self) -> None:
        self._db.close()

    def load(
        self,
        table: str,
        columns: Sequence[Column],
        rows: Iterable[Sequence[Value]],
        ordered: Collection[str],
    ) -> None:
        """Only the `ordered` columns compare by pinyin, which calls Python for each comparison."""
        declared = ", ".join(
            f"{quoted(column.name)} {'NUMERIC' if column.type == 'number' else 'TEXT'}"
            + " COLLATE pinyin" * (column.name in ordered)
            for column in columns
        )
        self._db.execute(f"CREATE TABLE {table} ({declared})")
        for batch in batches(rows):
            self._db.executemany(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})", batch
            )
        self._db.commit()

    def run(self, sql: str) -> Answer:
        """Raises sqlite3.Error for a faulty statement, and ActionError at a limit."""
        read: set[tuple[str, str]] = set()

        def authorize(operation: int, table: str | None, column: str | None, *_: Any) -> int:
            if operation == sqlite3.SQLITE_READ:
                read.add(((table or "").lower(), column or ""))
            return sqlite3.SQLITE_OK if operation in _READING else sqlite3.SQLITE_DENY

        deadline, files = time.monotonic() + SECONDS, spill.Spill()
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        self._db.set_authorizer(authorize)
        self._db.set_progress_handler(
            lambda: is_abandoned() or time.monotonic() > deadline or files.check(), 200
        )
        try:
            cursor = self._db.execute(sql)
            if cursor.description is None:
                raise ActionError("The query is empty. Write one SELECT statement.")
            names = [entry[0] for entry in cursor.description]
            return Answer(names, _fetch(cursor), read, _literals(sql))
        except sqlite3.Error as error:
            stop_if_abandoned()
            if files.exceeded:
                raise ActionError(
                    f"The query was stopped: it needs more than {spill.MOST_BYTES // 10**6} MB of "
                    "temporary files. Check its join conditions, or sort and group fewer rows."
                ) from None
            if time.monotonic() > deadline:
                raise ActionError(
                    f"The query was stopped after {SECONDS:g} seconds. Check its join conditions."
                ) from None
            if "authoriz" in str(error):
                raise ActionError("A query can only read: write one SELECT statement.") from None
            raise


def _fetch(cursor: sqlite3.Cursor) -> list[tuple[Value, ...]]:
    rows, characters = [], 0
    for row in cursor:
        if bytes in map(type, row) or 1e999 in row or -1e999 in row:
            raise ActionError("The result holds binary data or an infinite number.")
        rows.append(row)
        characters += sum([len(value) for value in row if type(value) is str])
        if len(rows) * len(row) > MOST_CELLS or characters > MOST_CHARACTERS:
            raise ActionError(
                f"The result is too large: the limits are {MOST_CELLS:,} cells and "
                f"{MOST_CHARACTERS:,} characters. Filter or aggregate it."
            )
    return rows


def _literals(sql: str) -> set[Value]:
    strings = (token[1:-1].replace("''", "'") for token in _TOKEN.findall(sql) if token[0] == "'")
    numbers = map(float, re.findall(r"\b\d+(?:\.\d+)?", _TOKEN.sub(" ", sql)))
    return {*strings, *(sign * number for number in numbers for sign in (1, -1))}


def _on_text(function: Callable[[str], str]) -> Callable[[Any], str | None]:
    return lambda value: None if value is None else function(str(value))


class _Median:
    def __init__(self) -> None:
        self._values: list[float] = []

    def step(self, value: object) -> None:
        if isinstance(value, int | float):
            self._values.append(value)

    def finalize(self) -> float | None:
        return statistics.median(self._values) if self._values else None
