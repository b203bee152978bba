"""Only PostgreSQL has these: advisory locks, notifications, and clients that can freeze."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from psycopg import AsyncConnection, OperationalError, sql
from psycopg.conninfo import make_conninfo
from sqlalchemy import URL, select, text

from ..domain.errors import ConfigError, StorageError
from .database import APPLICATION, Database, postgres_options
from .events import CHANNEL

log = logging.getLogger(__name__)

PING_SECONDS = 0.5
"""A connection that others depend on shows this often that its process is still there."""

_LOCKS = f"{APPLICATION} locks"
_END_STALLED = text("""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND starts_with(application_name, :application) AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - make_interval(secs => :seconds)
      AND (
        starts_with(application_name, :application || ' post ')
        OR application_name = :locks AND pid IN (SELECT pid FROM pg_locks)
        OR pid IN (
          SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock'
        )
      )
""")


def conninfo(url: URL) -> str:
    if sys.platform == "win32":
        raise ConfigError(
            "PostgreSQL does not work on Windows: the browser needs an event loop that its driver "
            "refuses. Unset HANDIWORK_DATABASE_URL to use SQLite, or run under WSL or Docker."
        )
    address = url.set(drivername="postgresql").render_as_string(hide_password=False)
    return make_conninfo(address, **postgres_options(url))


class AdvisoryLocks:
    """One connection holds these locks, so they end with this process."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._connection: AsyncConnection[Any] | None = None
        self._turn = asyncio.Lock()
        self._held: set[str] = set()

    async def acquire(self, run_id: str) -> bool:
        async with self._turn:
            if run_id in self._held or not await self._call("pg_try_advisory_lock", run_id):
                return False
            self._held.add(run_id)
            return True

    async def release(self, run_id: str) -> None:
        async with self._turn:
            self._held.discard(run_id)
            await self._call("pg_advisory_unlock", run_id)

    async def ping_forever(self) -> None:
        """In a cluster, a connection that falls silent while it holds a lock is ended."""
        while True:
            await asyncio.sleep(PING_SECONDS)
            with suppress(OperationalError):
                async with self._turn:
                    if self._held:
                        await self._call("abs", "")  # Any call will do.

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _call(self, function: str, run_id: str) -> bool:
        if self._connection:
            try:
                return await _lock_call(self._connection, function, run_id)
            except OperationalError:
                log.warning("Lost the database connection that holds this process's runs")
        self._connection = await AsyncConnection.connect(
            self._address, autocommit=True, application_name=_LOCKS
        )
        for held in self._held:
            await _lock_call(self._connection, "pg_try_advisory_lock", held)
        return await _lock_call(self._connection, function, run_id)


async def _lock_call(connection: AsyncConnection[Any], function: str, name: str) -> bool:
    query = sql.SQL("SELECT {}(hashtextextended(%s, 0))").format(sql.Identifier(function))
    return await (await connection.execute(query, (name,))).fetchone() == (True,)


@asynccontextmanager
async def advisory_locks(url: URL) -> AsyncIterator[AdvisoryLocks]:
    locks = AdvisoryLocks(conninfo(url))
    pinging = asyncio.create_task(locks.ping_forever())
    try:
        yield locks
    finally:
        pinging.cancel()
        await asyncio.wait([pinging])
        await locks.close()


@asynccontextmanager
async def listening(url: URL, wake: Callable[[str], None]) -> AsyncIterator[None]:
    """Followers also poll, so a notification lost with the connection only delays them."""

    async def listen(address: str) -> None:
        while True:
            try:
                async with await AsyncConnection.connect(address, autocommit=True) as connection:
                    await connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(CHANNEL)))
                    async for notice in connection.notifies():
                        wake(notice.payload)
            except OperationalError:
                await asyncio.sleep(1)

    task = asyncio.create_task(listen(conninfo(url)))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def end_stalled_connections(database: Database, seconds: float) -> int:
    """A process that freezes or is cut off keeps its locks, and so would keep its runs.

    `idle_in_transaction_session_timeout` misses one that froze in the middle of a pipeline.
    """
    values = {"application": APPLICATION, "locks": _LOCKS, "seconds": seconds}
    return await database.read(lambda c: len(c.execute(_END_STALLED, values).all()))


async def until_it_answers(database: Database) -> None:
    while True:
        with suppress(StorageError):
            await database.read(lambda c: c.execute(select(1)))
            return
        await asyncio.sleep(PING_SECONDS)


async def until_it_is_silent(database: Database, seconds: float) -> None:
    """Return once the database has not answered for that long."""
    with suppress(TimeoutError):
        while True:
            async with asyncio.timeout(seconds):
                await asyncio.sleep(min(PING_SECONDS, seconds / 4))
                await until_it_answers(database)
