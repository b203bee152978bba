"""Only PostgreSQL has these: advisory locks, notifications, and clients that can freeze."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from psycopg import AsyncConnection, OperationalError, sql
from sqlalchemy import URL, text

from ..domain.errors import ConfigError
from .database import APPLICATION, Database
from .events import CHANNEL

log = logging.getLogger(__name__)

_END_STALLED = text("""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = :application AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - make_interval(secs => :seconds)
      AND pid IN (
        SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock'
      )
""")


def conninfo(url: URL) -> str:
    if sys.platform == "win32":
        raise ConfigError(
            "PostgreSQL does not work on Windows: the browser needs an event loop that its driver "
            "refuses. Unset HANDIWORK_DATABASE_URL to use SQLite, or run under WSL or Docker."
        )
    return url.set(drivername="postgresql").render_as_string(hide_password=False)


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

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _call(self, function: str, run_id: str) -> bool:
        if self._connection:
            try:
                return await _lock_call(self._connection, function, run_id)
            except OperationalError:
                log.warning("Lost the database connection that holds this process's runs")
        self._connection = await AsyncConnection.connect(self._address, autocommit=True)
        for held in self._held:
            await _lock_call(self._connection, "pg_try_advisory_lock", held)
        return await _lock_call(self._connection, function, run_id)


async def _lock_call(connection: AsyncConnection[Any], function: str, name: str) -> bool:
    query = sql.SQL("SELECT {}(hashtextextended(%s, 0))").format(sql.Identifier(function))
    return await (await connection.execute(query, (name,))).fetchone() == (True,)


@asynccontextmanager
async def advisory_locks(url: URL) -> AsyncIterator[AdvisoryLocks]:
    locks = AdvisoryLocks(conninfo(url))
    try:
        yield locks
    finally:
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


async def end_stalled_transactions(database: Database, seconds: float) -> int:
    """A process that freezes inside a transaction keeps its locks, and so would keep its runs.

    `idle_in_transaction_session_timeout` misses one that froze in the middle of a pipeline.
    """
    values = {"application": APPLICATION, "seconds": seconds}
    return await database.read(lambda c: len(c.execute(_END_STALLED, values).all()))
