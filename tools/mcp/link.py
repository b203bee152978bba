"""One session with one server, opened and closed by a task of its own."""

import asyncio
import importlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ...domain.settings import Settings
from ...domain.settings.connectors import McpServer
from ..net.upstream import tls_context
from .failures import Garbled, Refused, Unanswered, Unsent
from .process import ServerProcess
from .redaction import redact

if TYPE_CHECKING:
    from .adapter import Session

# Seconds. Pings keep an idle connection open, and show when an HTTP server has died mid-call.
_IDLE_PING = 30
_BUSY_PING = 2
_PING_WAIT = 5
_CLOSE_WAIT = 6


class Link:
    def __init__(self, settings: Settings, server: McpServer) -> None:
        self._settings = settings
        self._server = server
        self._session: Session | None = None
        self._ready = asyncio.Event()
        self._over = asyncio.Event()
        self._deadline = asyncio.timeout(None)
        self._holding = False
        self.cause = "the connection was lost"
        """Why it ended. Complete once `close` has returned."""
        self._task = asyncio.create_task(self._run(), name="mcp-session")

    @property
    def alive(self) -> bool:
        return not self._over.is_set()

    async def opened(self) -> None:
        """Raises Unsent, with the cause, if the server does not start."""
        await self._ready.wait()
        if self._session is None:
            raise Unsent(self.cause)

    async def request(self, method: str, wait: float, **parameters: Any) -> dict[str, Any]:
        """Raises Unsent, Unanswered, Refused or TimeoutError."""
        if self._session is None or not self.alive:
            raise Unsent(self.cause)
        answer = asyncio.create_task(self._session.request(method, **parameters))
        helpers: list[asyncio.Task[Any]] = [asyncio.create_task(self._over.wait())]
        if method != "ping":
            helpers.append(asyncio.create_task(self._keep_pinging(_BUSY_PING)))
        try:
            await asyncio.wait([answer, helpers[0]], timeout=wait, return_when="FIRST_COMPLETED")
            if answer.done():
                return answer.result()
            raise TimeoutError if self.alive else Unanswered(self.cause)
        except Garbled:
            raise
        except (Unsent, Unanswered):
            self._end()
            raise
        finally:
            for task in (answer, *helpers):
                task.cancel()

    async def responds(self) -> bool:
        """A ping that finds the connection broken also ends the link."""
        try:
            with suppress(Refused, Garbled):
                await self.request("ping", min(_PING_WAIT, self._server.timeout))
        except (Unsent, Unanswered, TimeoutError):
            return False
        return True

    async def close(self) -> None:
        self._end()
        await asyncio.shield(self._task)

    def _end(self) -> None:
        if self.alive and self._holding and not self._deadline.expired():
            self._allow(_CLOSE_WAIT if self._session else 0)
        self._over.set()

    def _allow(self, seconds: float) -> None:
        self._deadline.reschedule(asyncio.get_running_loop().time() + seconds)

    async def _keep_pinging(self, every: float) -> None:
        while self.alive:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), every)
            await self.responds()
            # Pings count against a server's rate limit, so a long call gets fewer and fewer.
            every = min(every * 2, _IDLE_PING)

    async def _run(self) -> None:
        process = None
        try:
            await asyncio.to_thread(importlib.import_module, ".adapter", __package__)
            if self._server.is_local:
                process = await asyncio.to_thread(ServerProcess, self._server)
            else:
                await asyncio.to_thread(tls_context)  # Slow once, then cached.
            if self.alive:
                await self._hold(process)
        except (OSError, ImportError) as error:
            self.cause = str(error)
        finally:
            self._over.set()
            if process and (said := await asyncio.to_thread(process.finish)):
                said = redact(said, self._server.secret_values())
                self.cause += f". It said: {'…' if len(said) > 400 else ''}{said[-400:]}"
            self._ready.set()

    async def _hold(self, process: ServerProcess | None) -> None:
        from .adapter import explain, open_session

        try:
            async with self._deadline:
                self._holding = True
                self._allow(self._server.start_timeout)
                async with open_session(self._settings, self._server, process) as self._session:
                    self._deadline.reschedule(None)
                    self._ready.set()
                    await self._keep_pinging(_IDLE_PING)
        except Exception as error:
            late = self._session is None and self._deadline.expired()
            self.cause = (
                f"it did not answer within {self._server.start_timeout:g} s (`start_timeout`)"
                if late
                else explain(error)
            )
        finally:
            self._holding = False
