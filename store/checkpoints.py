"""LangGraph's checkpoints."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import AsyncFileLock
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import URL

from .database import is_sqlite
from .failures import database_failures

T = TypeVar("T")


def open_checkpoints(url: URL) -> AbstractAsyncContextManager[BaseCheckpointSaver[str]]:
    # State is plain JSON, so no class of ours is ever loaded from a checkpoint.
    serde = JsonPlusSerializer(allowed_msgpack_modules=None)
    if is_sqlite(url):
        return _sqlite_saver(url, serde)
    from .postgres_saver import postgres_saver

    return postgres_saver(url, serde)


class _Cursor(sqlite3.Cursor):
    def executemany(self, sql: str, rows: Any, /) -> Self:
        """All or none. With only some of a node's writes saved, it would resume to no next node."""
        with self.connection:
            self.execute("BEGIN IMMEDIATE")
            return super().executemany(sql, rows)


class _Connection(sqlite3.Connection):
    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)


class _Saver(SqliteSaver):
    """Does each call whole on its thread. AsyncSqliteSaver makes four trips there for one write."""

    def __init__(self, connection: sqlite3.Connection, serde: JsonPlusSerializer, url: URL) -> None:
        super().__init__(connection, serde=serde)
        self._url = url
        self.thread = ThreadPoolExecutor(1, "checkpoints")

    async def run(self, work: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        with database_failures(self._url):
            return await asyncio.wrap_future(self.thread.submit(work, *args, **kwargs))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self.run(self.get_tuple, config)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for saved in await self.run(lambda: [*self.list(*args, **kwargs)]):
            yield saved

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await self.run(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await self.run(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await self.run(self.delete_thread, thread_id)


@asynccontextmanager
async def _sqlite_saver(url: URL, serde: JsonPlusSerializer) -> AsyncIterator[SqliteSaver]:
    """In a file of their own beside the database, so that the two never wait for each other."""
    path = Path(str(url.database)).with_suffix(".checkpoints.sqlite")
    # Without transactions of the driver's making, a write holds the lock for one call only.
    connection = sqlite3.connect(
        path, timeout=30, isolation_level=None, check_same_thread=False, factory=_Connection
    )
    saver = _Saver(connection, serde, url)
    try:
        async with AsyncFileLock(f"{path}.lock"):
            await saver.run(saver.setup)
        await saver.run(connection.execute, "PRAGMA synchronous=NORMAL")
        yield saver
    finally:
        closing = saver.thread.submit(connection.close)
        saver.thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closing))
