"""A protocol's libraries are imported at its first request, so a server without one stays small."""

import asyncio
import importlib
from contextlib import AbstractAsyncContextManager

from starlette.types import ASGIApp, Receive, Scope, Send

from ..runs.engine import Engine
from .errors import problem


class OnDemand:
    """This serves the ASGI application that the module's `open_app(engine)` yields."""

    def __init__(self, engine: Engine, module: str, extra: str | None = None) -> None:
        self._engine = engine
        self._module = module
        self._extra = extra
        self._app: asyncio.Future[ASGIApp] | None = None
        self._holder: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._closing.is_set():
            return await problem(503, "The server is stopping.")(scope, receive, send)
        if self._app is None:
            self._app = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._app))
        try:
            app = await asyncio.shield(self._app)
        except ModuleNotFoundError:
            if self._extra is None:
                raise
            app = problem(
                501, f"This needs an extra. In the checkout: pip install '.[{self._extra}]'"
            )
        return await app(scope, receive, send)

    async def close(self) -> None:
        """End the clients' open streams, for which the server would otherwise wait."""
        self._closing.set()
        if self._holder:
            await self._holder

    async def _hold(self, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            module = await asyncio.to_thread(importlib.import_module, self._module, __package__)
        except Exception as error:
            ready.set_exception(error)
            return
        opened: AbstractAsyncContextManager[ASGIApp] = module.open_app(self._engine)
        async with opened as app:
            ready.set_result(app)
            await self._closing.wait()
