"""A server listens before it has imported the graph, the browser and the routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..domain.errors import StorageError
from ..runs.home import Home


class Starting:
    """This holds requests until the application opens, apart from a health check that passes."""

    def __init__(self) -> None:
        self._app: ASGIApp = JSONResponse({"detail": "The server could not start."}, 503)
        self._decided = asyncio.Event()
        self._home: Home | None = None
        self._checking = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._home and _is_plain_health_check(scope) and await self._is_healthy():
            return await JSONResponse({"status": "ok"})(scope, receive, send)
        await self._decided.wait()
        return await self._app(scope, receive, send)

    @asynccontextmanager
    async def checking(self, home: Home) -> AsyncIterator[None]:
        """Answer health checks from this home meanwhile."""
        self._home = home
        try:
            yield
        finally:
            async with self._checking:
                self._home = None

    def open(self, app: ASGIApp) -> None:
        self._app = app
        self._decided.set()

    def give_up(self) -> None:
        """Refuse the requests that wait, if the application never opened."""
        self._decided.set()

    async def _is_healthy(self) -> bool:
        async with self._checking:
            with suppress(StorageError):  # The application names the cause.
                if self._home:
                    await self._home.check_storage()
                    return True
        return False


def _is_plain_health_check(scope: Scope) -> bool:
    """Another Host or any Origin is for the application's access control to judge."""
    headers, (address, port) = Headers(scope=scope), scope["server"]
    return (
        (scope.get("method"), scope["path"]) == ("GET", "/healthz")
        and headers.get("host") in (f"{address}:{port}", f"localhost:{port}")
        and "origin" not in headers
    )
