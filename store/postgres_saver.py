"""In PostgreSQL, only a run's present attempt can write its checkpoints."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool
from sqlalchemy import URL

from ..domain.errors import Superseded
from .database import APPLICATION
from .failures import database_failures
from .postgres import advisory_locks, conninfo

# The lock keeps the next attempt from beginning until this write is in.
_OWNS = "SELECT 1 FROM runs WHERE id = %s AND attempt = %s AND status = 'running' FOR SHARE"


class _FencedSaver(AsyncPostgresSaver):
    """The thread is the run, and `attempt` stands beside it in the configuration."""

    def __init__(self, pool: AsyncConnectionPool[Any], serde: SerializerProtocol, url: URL) -> None:
        super().__init__(pool, serde=serde)
        self._pool = pool
        self._url = url

    async def aput(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        async with self._as_owner(config) as saver:
            return await saver.aput(config, *args, **kwargs)

    async def aput_writes(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> None:
        async with self._as_owner(config) as saver:
            await saver.aput_writes(config, *args, **kwargs)

    @asynccontextmanager
    async def _as_owner(self, config: RunnableConfig) -> AsyncIterator[AsyncPostgresSaver]:
        given = config.get("configurable", {})
        run_id, attempt = given["thread_id"], given["attempt"]
        with database_failures(self._url):
            async with self._pool.connection() as connection, connection.transaction():
                if not await (await connection.execute(_OWNS, (run_id, attempt))).fetchone():
                    raise Superseded(f"Run {run_id} has been taken over, ended or deleted.")
                yield AsyncPostgresSaver(connection, serde=self.serde)


@asynccontextmanager
async def postgres_saver(url: URL, serde: SerializerProtocol) -> AsyncIterator[AsyncPostgresSaver]:
    pool: AsyncConnectionPool[Any] = AsyncConnectionPool(
        conninfo(url),
        min_size=1,
        max_size=4,
        kwargs={
            "application_name": APPLICATION,
            "autocommit": True,
            "prepare_threshold": 0,
            "row_factory": dict_row,
        },
        check=AsyncConnectionPool.check_connection,
        open=False,
    )
    async with pool:
        saver = _FencedSaver(pool, serde, url)
        # By polling: its indexes are built concurrently, which waits for any blocked statement.
        async with advisory_locks(url) as locks:
            while not await locks.acquire("handiwork checkpoints"):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await saver.setup()
        yield saver
