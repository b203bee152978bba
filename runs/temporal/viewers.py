"""A worker keeps a live view for each person who looks at one of its browsers from a server."""

import asyncio
import base64
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from pydantic import TypeAdapter

from ...domain.errors import Conflict
from ...store.post import Post
from ...tools.browser.live import Input
from ..live import NO_BROWSER, LiveView
from ..services import Services

_INPUT: TypeAdapter[Input] = TypeAdapter(Input)
_LOOK_SECONDS = 0.5


class _Viewer:
    def __init__(self, services: Services, run_id: str) -> None:
        self.view = LiveView(services, run_id, self._tell)
        self.run_id = run_id
        self.last_heard = time.monotonic()
        self._state = NO_BROWSER
        self._frames: asyncio.Queue[bytes] = asyncio.Queue(1)
        self._news = asyncio.Event()

    async def look(self) -> dict[str, Any]:
        """Wait a moment for news, and return the state with the next frame, if there is one."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), _LOOK_SECONDS)
        self._news.clear()
        frame = b"" if self._frames.empty() else self._frames.get_nowait()
        return {"state": self._state, "frame": base64.b64encode(frame).decode()}

    async def serve(self, patience: float) -> None:
        """Keep the view until its server falls silent, and then give control back."""
        watching = asyncio.create_task(self.view.watch(self._show))
        try:
            while not watching.done() and time.monotonic() < self.last_heard + patience:
                await asyncio.wait([watching], timeout=_LOOK_SECONDS)
        finally:
            watching.cancel()
            await asyncio.gather(watching, return_exceptions=True)
            await self.view.release()

    async def _tell(self, state: dict[str, Any]) -> None:
        self._state = state
        self._news.set()

    async def _show(self, frame: bytes) -> None:
        await self._frames.put(frame)
        self._news.set()


class _Viewers:
    """A `RelayedView` calls the public methods, apart from `close`."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._viewers: dict[str, _Viewer] = {}
        self._serving: set[asyncio.Task[None]] = set()

    async def holds(self, run: str) -> bool:
        if any(v.run_id == run and v.view.has_control for v in self._viewers.values()):
            return True
        if context := self._services.live.get(run):
            return context.journal.attempt == (await self._services.store.runs.get(run)).attempt
        return False

    async def look(self, run: str, viewer: str, task: str | None) -> dict[str, Any]:
        if viewer not in self._viewers:
            await self.choose(run, viewer, task)
        return await self._viewer(run, viewer).look() | {"holds": await self.holds(run)}

    async def choose(self, run: str, viewer: str, task: str | None) -> None:
        await self._viewer(run, viewer).view.choose(task)

    async def take(self, run: str, viewer: str, task: str | None) -> None:
        await self._viewer(run, viewer).view.take(task)

    async def send(self, run: str, viewer: str, given: dict[str, Any]) -> None:
        if viewer not in self._viewers:
            raise Conflict("Take the browser over first.")
        await self._viewer(run, viewer).view.send(_INPUT.validate_python(given))

    async def release(self, run: str, viewer: str) -> None:
        await self._viewer(run, viewer).view.release()

    async def close(self) -> None:
        for task in self._serving:
            task.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)

    def _viewer(self, run_id: str, name: str) -> _Viewer:
        if name not in self._viewers:
            viewer = self._viewers[name] = _Viewer(self._services, run_id)
            task = asyncio.create_task(viewer.serve(self._services.settings.takeover_seconds))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)
            task.add_done_callback(lambda _: self._viewers.pop(name))
        self._viewers[name].last_heard = time.monotonic()
        return self._viewers[name]


@asynccontextmanager
async def showing_browsers(services: Services, post: Post) -> AsyncIterator[None]:
    viewers = _Viewers(services)
    calls = viewers.holds, viewers.look, viewers.choose, viewers.take, viewers.send, viewers.release
    post.handlers |= {call.__name__: call for call in calls}
    try:
        yield
    finally:
        for call in calls:
            del post.handlers[call.__name__]
        await viewers.close()
