"""This module connects to the database, and migrates it at start."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from sqlalchemy import (
    URL,
    Connection,
    Insert,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..domain.errors import ConfigError, StorageError
from ..domain.settings import Settings
from .cipher import Cipher
from .failures import database_failures

T = TypeVar("T")

Fence = Callable[[Connection], None]
"""A write calls its fence first. The fence raises Superseded if the writer has lost its run."""

APPLICATION = "handiwork"
"""Our connections have this name in PostgreSQL's own views."""

_MIGRATIONS = Path(__file__).parent.parent / "migrations"


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def unfenced(_: Connection) -> None:
    """Let a write through that belongs to no attempt."""


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / "handiwork.sqlite"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except ArgumentError:
        raise ConfigError("HANDIWORK_DATABASE_URL is not a database URL.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if find_spec("psycopg") is None:
            raise ConfigError(
                "PostgreSQL needs an extra. In the checkout: pip install '.[postgres]'"
            )
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise ConfigError("HANDIWORK_DATABASE_URL must be sqlite:///FILE or postgresql://…")
    return url.set(drivername="sqlite", database=str(Path(str(url.database)).absolute()))


def is_sqlite(url: URL) -> bool:
    return url.get_backend_name() == "sqlite"


def postgres_options(url: URL) -> dict[str, Any]:
    """Without these, a query whose connection was lost in silence would wait for hours."""
    usual = {
        "connect_timeout": 10,
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,
    }
    return {name: value for name, value in usual.items() if name not in url.query}


def one_at_a_time(connection: Connection, name: str) -> None:
    """Keep other writers that pass this name waiting. On SQLite they all wait anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


class Database:
    """Each transaction runs whole on a worker thread: one hop, however many statements it has."""

    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = is_sqlite(self.url)
        if self.is_sqlite:
            self._engine = create_engine(self.url, connect_args={"timeout": 30})
            event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            options = {**postgres_options(self.url), "application_name": APPLICATION}
            self._engine = create_engine(
                self.url, pool_size=6, pool_pre_ping=True, connect_args=options
            )
        # SQLite has one writer at a time, so writers queue here instead of on its lock.
        self._writer = ThreadPoolExecutor(1 if self.is_sqlite else 4, "database-write")
        self._readers = ThreadPoolExecutor(2, "database-read")

    async def read(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.wrap_future(self.start_read(work))

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Commit all of `work`, or none of it."""
        return await asyncio.wrap_future(self.start_write(work))

    def start_read(self, work: Callable[[Connection], T]) -> Future[T]:
        return self._readers.submit(self._transact, "BEGIN", work)

    def start_write(self, work: Callable[[Connection], T]) -> Future[T]:
        return self._writer.submit(self._transact, "BEGIN IMMEDIATE", work)

    def upsert(self, table: Table) -> Insert:
        """Return an INSERT that replaces the row with the same primary key."""
        return _upsert(table, self.is_sqlite)

    def insert_new(self, table: Table) -> Insert:
        """Return an INSERT that does nothing if a row has the same primary key."""
        return (sqlite if self.is_sqlite else postgresql).insert(table).on_conflict_do_nothing()

    def migrate(self, cipher: Cipher) -> None:
        """Bring the tables up to date in one transaction, so that a failure changes nothing."""
        try:
            with FileLock(f"{self.url.database}.lock") if self.is_sqlite else nullcontext():
                self._transact("BEGIN IMMEDIATE", lambda c: _upgrade(c, cipher, self.url))
        except (DBAPIError, OSError, StorageError) as error:
            cause = getattr(error.__cause__, "orig", None) or getattr(error, "orig", error)
            raise ConfigError(f"Cannot open the database at {self.url}: {cause}") from None

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

    def _transact(self, begin: str, work: Callable[[Connection], T]) -> T:
        with database_failures(self.url), self._engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(begin)
            return work(connection)


@cache
def _upsert(table: Table, on_sqlite: bool) -> Insert:
    insert = (sqlite if on_sqlite else postgresql).insert(table)
    others = {c.name: insert.excluded[c.name] for c in table.columns if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN comes too late to take the lock
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _upgrade(connection: Connection, cipher: Cipher, url: URL) -> None:
    one_at_a_time(connection, "handiwork migrations")
    if _is_current(connection):
        return
    # Importing Alembic is slow, and most starts do not need it.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection, "cipher": cipher})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise ConfigError(
            f"The database at {url} was written by a newer Handiwork. Upgrade. ({error})"
        ) from None


def _is_current(connection: Connection) -> bool:
    """A migration's file name starts with its revision, and revisions count up."""
    newest = max(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
    if not inspect(connection).has_table("alembic_version"):
        return False
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == newest
