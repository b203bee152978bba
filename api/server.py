"""Serving the application until told to stop."""

import asyncio
import importlib
import signal
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

import uvicorn

from ..domain.settings import Settings
from ..runs.home import open_home
from .listener import listen
from .starting import Starting


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Unlike uvicorn's own, this does not raise the signal again before we have tidied up."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield


async def serve(settings: Settings) -> None:
    door = Starting()
    config = uvicorn.Config(
        door, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=8
    )
    config.load()  # Its imports must not meet those of the thread below.
    server = _Server(config)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(listen(settings))
        async with open_home(settings) as home, door.checking(home):
            serving = asyncio.create_task(server.serve([listener]))
            stack.push_async_callback(_end, server, door, serving)
            # A worker's queue is part of a server's health, and only the engine reaches it.
            if not settings.temporal_address:
                await asyncio.to_thread(importlib.import_module, ".running", __package__)
        from .running import running

        async with running(settings, door, serving):
            while not server.should_exit and not serving.done():  # noqa: ASYNC110 (set by a signal)
                await asyncio.sleep(0.1)


async def _end(server: _Server, door: Starting, serving: asyncio.Task[None]) -> None:
    door.give_up()
    server.should_exit = True
    await serving
