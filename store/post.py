"""The processes of a cluster call each other through PostgreSQL, which all of them can reach.

A message travels as encrypted notifications, so no table holds it and no log can show it.
"""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Literal

from psycopg import AsyncConnection, OperationalError, sql
from sqlalchemy import text

from ..domain.errors import ConfigError, Conflict, HandiworkError, StorageError
from ..domain.settings import Settings
from .cipher import Cipher
from .database import APPLICATION, Database
from .postgres import PING_SECONDS, conninfo

log = logging.getLogger(__name__)

Role = Literal["server", "worker"]

_PART = 7900  # A notification holds less than 8,000 bytes.
_END = "."
_CHECK_SECONDS = 2
# One transaction's notifications arrive together and in order.
_SEND = text("SELECT pg_notify(:address, part) FROM unnest(CAST(:parts AS text[])) AS part")
_ADDRESSES = text("""
    SELECT application_name FROM pg_stat_activity
    WHERE datname = current_database() AND starts_with(application_name, :prefix)
""")


class Post:
    """An address lasts as long as its connection, so a caller can tell that no reply will come."""

    def __init__(self, database: Database, settings: Settings, role: Role) -> None:
        self.handlers: dict[str, Callable[..., Awaitable[Any]]] = {}
        """Other processes can call these, by name."""
        self._database = database
        self._cipher = Cipher(settings)
        self._role = role
        self._address = ""
        self._replies: dict[str, asyncio.Future[dict[str, Any]]] = {}
        self._answering: set[asyncio.Task[None]] = set()

    async def addresses(self, role: Role | None = None) -> list[str]:
        """Return the addresses of the processes that are listening."""
        given = {"prefix": f"{APPLICATION} post {role or ''}"}
        return await self._database.read(lambda c: [*c.scalars(_ADDRESSES, given)])

    async def call(self, address: str, name: str, /, **arguments: Any) -> Any:
        """Return what that process's handler returns. Raise Conflict if it fails or has gone."""
        key, own = uuid.uuid4().hex, self._address
        reply = self._replies[key] = asyncio.get_running_loop().create_future()
        try:
            await self._send(address, {"key": key, "from": own, "name": name, "with": arguments})
            while not (await asyncio.wait([reply], timeout=_CHECK_SECONDS))[0]:
                if not {address, own} <= {*await self.addresses()}:
                    raise Conflict("The worker does not answer. Try again shortly.")
        finally:
            del self._replies[key]
        if "error" in reply.result():
            raise Conflict(reply.result()["error"])
        return reply.result()["result"]

    async def announce(self, role: Role, name: str, /, **arguments: Any) -> None:
        """Call the handler in every process that has the role, and wait for none of them."""
        for address in await self.addresses(role):
            await self._send(address, {"name": name, "with": arguments})

    async def listen_forever(self, url: str) -> None:
        while True:
            with suppress(OperationalError):
                async with await AsyncConnection.connect(url, autocommit=True) as connection:
                    await self._listen(connection)
            await asyncio.sleep(1)

    async def _listen(self, connection: AsyncConnection[Any]) -> None:
        address, parts = f"{APPLICATION} post {self._role} {uuid.uuid4().hex}", []
        await connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(address)))
        self._address = address
        while True:  # This publishes the address, and shows that the process is still there.
            await connection.execute("SELECT set_config('application_name', %s, false)", [address])
            async for notice in connection.notifies(timeout=PING_SECONDS):
                parts.append(notice.payload.removesuffix(_END))
                if notice.payload.endswith(_END):
                    self._receive("".join(parts))
                    parts = []

    def _receive(self, sealed: str) -> None:
        try:
            message = self._cipher.open(sealed.encode())
        except ConfigError:
            return log.warning("Ignored a message that was not encrypted with this cluster's key")
        if "name" in message:
            self._answering.add(task := asyncio.create_task(self._answer(message)))
            task.add_done_callback(self._answering.discard)
        elif (reply := self._replies.get(message["key"])) and not reply.done():
            reply.set_result(message)
        return None

    async def _answer(self, message: dict[str, Any]) -> None:
        try:
            if not (handler := self.handlers.get(message["name"])):
                raise Conflict("The worker does not answer. Try again shortly.")
            reply = {"result": await handler(**message["with"])}
        except HandiworkError as error:
            reply = {"error": str(error)}
        except Exception as error:
            # Its message may quote what a person typed.
            log.error("Could not answer %s: %s", message["name"], type(error).__name__)
            reply = {"error": f"Unexpected {type(error).__name__}"}
        if "from" in message:
            # The caller would wait for as long as both of us listen.
            while True:
                with suppress(StorageError):
                    return await self._send(message["from"], {"key": message["key"], **reply})
                await asyncio.sleep(_CHECK_SECONDS)
        return None

    async def _send(self, address: str, message: dict[str, Any]) -> None:
        sealed = self._cipher.seal(message).decode() + _END
        parts = [sealed[start : start + _PART] for start in range(0, len(sealed), _PART)]
        await self._database.write(lambda c: c.execute(_SEND, {"address": address, "parts": parts}))


@asynccontextmanager
async def open_post(database: Database, settings: Settings, role: Role) -> AsyncIterator[Post]:
    post = Post(database, settings, role)
    listening = asyncio.create_task(post.listen_forever(conninfo(database.url)))
    try:
        yield post
    finally:
        listening.cancel()
        await asyncio.wait([listening])
