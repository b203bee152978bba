"""Sessions through langchain-mcp-adapters and the MCP SDK. Slow to import."""

import asyncio
import itertools
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx
from langchain_mcp_adapters.sessions import Connection, create_session
from mcp import ClientSession, McpError, types

from ...domain.settings import Settings
from ...domain.settings.connectors import McpServer
from ..net.fetch import service_client
from .failures import Garbled, Refused, Unanswered, Unsent
from .http import NEWER_PROTOCOL, UNREADABLE, RetellingTransport
from .process import ServerProcess

_SESSION_UNKNOWN = 32600
"""The SDK's stand-in for HTTP 404, with which a server turns away a session that it forgot."""
_CANCEL_SECONDS = 2


class Session:
    def __init__(self, client: ClientSession) -> None:
        self._client = client
        # The SDK does not tell a request's id. It counts them, and `initialize` took 0.
        self._ids = itertools.count(1)

    async def request(self, method: str, **parameters: Any) -> dict[str, Any]:
        """The raw result: the SDK's own types refuse a whole list for one malformed tool."""
        message = {"method": method, "params": parameters or None}
        request = types.ClientRequest.model_validate(message)
        number = next(self._ids)
        try:
            result = await self._client.send_request(request, types.Result)
        except asyncio.CancelledError:
            if method != "ping":
                await self._cancel(number)
            raise
        except (anyio.ClosedResourceError, anyio.BrokenResourceError):
            raise Unsent("the connection is closed") from None
        except anyio.EndOfStream:
            raise Unanswered("the connection was lost") from None
        except McpError as error:
            code, text = error.error.code, error.error.message
            if code == _SESSION_UNKNOWN:
                raise Unsent("the session has ended") from None
            if (code, text) == (types.CONNECTION_CLOSED, "Connection closed"):
                raise Unanswered("the connection was lost") from None
            raise (Garbled if code == UNREADABLE else Refused)(text) from None
        return result.model_extra or {}

    async def _cancel(self, number: int) -> None:
        """Tell the server that nobody waits any more, if it can still be told."""
        message = {"method": "notifications/cancelled", "params": {"requestId": number}}
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, TimeoutError):
            async with asyncio.timeout(_CANCEL_SECONDS):
                await self._client.send_notification(
                    types.ClientNotification.model_validate(message)
                )


@asynccontextmanager
async def open_session(
    settings: Settings, server: McpServer, process: ServerProcess | None
) -> AsyncIterator[Session]:
    """Has to be entered and left by one task, which a broken transport cancels."""
    started, refusals = False, []
    for connection in _connections(settings, server, process):
        try:
            async with create_session(connection) as client:
                await client.initialize()
                started = True
                yield Session(client)
            return
        except Exception as error:
            if started or not _wrong_transport(_root(error)):
                raise
            refusals.append(error)
    raise refusals[0]  # The likelier transport's answer says more than the other's.


def explain(error: BaseException) -> str:
    """The cause in a few words, without the URL."""
    error = _root(error)
    if isinstance(error, httpx.HTTPStatusError):
        status = error.response.status_code
        if status == 401 and _wants_oauth(error):
            return (
                "it wants an OAuth sign-in, which is not supported; "
                "put a valid access token in `headers`, or use a bridge such as mcp-remote"
            )
        return f"it answered HTTP {status}{'; check its key' if status in (401, 403) else ''}"
    if isinstance(error, httpx.TransportError):
        return f"it cannot be reached ({type(error).__name__}: {error})"
    if isinstance(error, McpError) and error.error.code == _SESSION_UNKNOWN:
        return "it answered HTTP 404"
    if isinstance(error, McpError) and error.error.code in NEWER_PROTOCOL:
        return (
            "it seems to speak only a newer version of MCP than "
            f"{types.LATEST_PROTOCOL_VERSION}, the newest supported here (it said: {error})"
        )
    return str(error) or "the connection was lost"


def _connections(
    settings: Settings, server: McpServer, process: ServerProcess | None
) -> list[Connection]:
    if process:
        return [
            {
                "transport": "stdio",
                "command": sys.executable,
                "args": process.arguments,
                "env": process.environment,
                "cwd": server.cwd and Path(server.cwd).expanduser(),
                "encoding": "utf-8",
                "encoding_error_handler": "replace",
            }
        ]
    url = server.url or ""

    def client(
        headers: dict[str, str] | None = None,
        timeout: httpx.Timeout | None = None,
        auth: httpx.Auth | None = None,
        *,
        streamable: bool,
    ) -> httpx.AsyncClient:
        # Each call has a deadline of its own, and an event stream may be silent for long.
        timeout = httpx.Timeout(server.start_timeout, read=None)
        transport = RetellingTransport(service_client(settings, url), streamable=streamable)
        return httpx.AsyncClient(transport=transport, headers=headers, timeout=timeout, auth=auth)

    def remote(transport: str) -> Any:
        factory = partial(client, streamable=transport != "sse")
        address = {"url": url, "headers": server.headers}
        return {"transport": transport, **address, "httpx_client_factory": factory}

    sse, http = remote("sse"), remote("streamable_http")
    if server.type:
        return [sse if server.type == "sse" else http]
    return [sse, http] if urlsplit(url).path.rstrip("/").endswith("/sse") else [http, sse]


def _wants_oauth(error: httpx.HTTPStatusError) -> bool:
    """Whether the challenge points to an authorisation server, as MCP's OAuth flow begins."""
    challenge = error.response.headers.get("www-authenticate", "").lower()
    return "resource_metadata" in challenge or "oauth" in challenge


def _wrong_transport(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (400, 404, 405, 406)
    return isinstance(error, McpError) and error.error.code == _SESSION_UNKNOWN


def _root(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
