"""One server for the length of a run: reconnects, and repeats only what is safe to repeat."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ...domain.callers import CALLED_BY
from ...domain.settings import Settings
from ...domain.settings.connectors import VARIABLE
from .failures import Garbled, Refused, Unanswered, Unsent
from .link import Link
from .redaction import hide_from_logs, redact

_MOST_PAGES = 100


class Connection:
    def __init__(self, settings: Settings, name: str, callers: Sequence[str] = ()) -> None:
        """`callers` are the ids of this run and of those that led to it."""
        self._settings = settings
        self._meta = {"_meta": {CALLED_BY: list(callers)}} if callers else {}
        self.name = name
        self.server = settings.mcp_servers[name]
        self.sessions = 0
        """How many were opened. Each new one has lost the state of the last."""
        self._secrets = self.server.secret_values()
        self._link: Link | None = None
        self._linking = asyncio.Lock()
        self._closed = False
        hide_from_logs(self._secrets)

    def redact(self, text: str) -> str:
        return redact(text, self._secrets)

    async def list_tools(self) -> list[Any]:
        tools: list[Any] = []
        cursor: dict[str, str] = {}
        for _ in range(_MOST_PAGES):
            page = await self._ask("tools/list", cursor, repeatable=True)
            tools += page["tools"] if isinstance(page.get("tools"), list) else []
            if not page.get("nextCursor"):
                break
            cursor = {"cursor": str(page["nextCursor"])}
        return tools

    async def call(self, tool: str, arguments: dict[str, Any], *, repeatable: bool) -> Any:
        """The raw result. Raises Unsent, Unanswered or Refused."""
        parameters = {"name": tool, "arguments": arguments, **self._meta}
        return await self._ask("tools/call", parameters, repeatable=repeatable)

    async def close(self) -> None:
        self._closed = True
        if self._link:
            await self._link.close()

    async def _ask(self, method: str, parameters: dict[str, Any], *, repeatable: bool) -> Any:
        try:
            link = await self._connected(check=not repeatable)
            try:
                return await self._send(link, method, parameters)
            except (Unsent, Unanswered) as failure:
                if isinstance(failure, Unanswered) and not repeatable:
                    raise
            return await self._send(await self._connected(check=False), method, parameters)
        except TimeoutError:
            raise Unanswered(f"no answer came within {self.server.timeout:g} s") from None
        except (Unsent, Unanswered, Refused) as failure:
            raise type(failure)(self.redact(str(failure))) from None

    async def _send(self, link: Link, method: str, parameters: dict[str, Any]) -> Any:
        try:
            return await link.request(method, self.server.timeout, **parameters)
        except Garbled:
            raise
        except Unanswered:
            await link.close()
            raise Unanswered(link.cause) from None
        except TimeoutError:
            # A slow tool costs nobody the session's state. A frozen server is started afresh.
            if not await link.responds():
                await link.close()
            raise

    async def _connected(self, *, check: bool) -> Link:
        # A ping finds a stale connection while it is still certain that the call was not sent.
        if check and self._link:
            await self._link.responds()
        async with self._linking:
            if self._link and not self._link.alive:
                await self._link.close()
                self._link = None
            if self._closed:
                raise Unsent("the run has closed the connection")
            if self._link is None:
                self._check_variables()
                self._link = Link(self._settings, self.server)
                self.sessions += 1
            await self._link.opened()
            return self._link

    def _check_variables(self) -> None:
        # Not `args`, where a shell command may hold variables of its own.
        values = (self.server.url or "", *self.server.headers.values(), *self.server.env.values())
        if unset := VARIABLE.search("\n".join(values)):
            raise Unsent(f"the environment variable {unset[1]} is not set")
