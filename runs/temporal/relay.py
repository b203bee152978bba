"""A server shows a worker's browser, and passes a person's input on to it."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from ...domain.errors import Conflict, HandiworkError
from ...store.post import Post
from ...tools.browser.live import Input
from ..live import NO_BROWSER, Tell

_SEARCH_SECONDS = 0.5


class RelayedView:
    """It asks for one frame after another, so that a slow viewer gets fewer and none piles up."""

    def __init__(self, post: Post, run_id: str, tell: Tell) -> None:
        self._post, self._run_id, self._tell = post, run_id, tell
        self._id = uuid4().hex
        self._task: str | None = None
        self._worker: str | None = None
        self._choosing = asyncio.Lock()

    async def watch(self, show: Callable[[bytes], Awaitable[None]]) -> None:
        told, is_there = None, False
        while True:
            seen = {"state": NO_BROWSER, "frame": None, "holds": False}
            with suppress(HandiworkError):
                if not is_there:
                    async with self._choosing:
                        self._worker, _ = await self._find_workers()
                if self._worker:
                    seen = await self._call("look", task=self._task)
            if seen["state"] != told:
                await self._tell(told := seen["state"])
            if seen["frame"]:
                await show(base64.b64decode(seen["frame"]))
            if not (is_there := seen["holds"]):
                await asyncio.sleep(_SEARCH_SECONDS)

    async def choose(self, task: str | None) -> None:
        self._task = task
        if self._worker:
            await self._call("choose", task=task)

    async def take(self, task: str | None) -> None:
        """If no worker has the run's browser open, any of them restores it."""
        async with self._choosing:
            holder, other = await self._find_workers()
            self._task, self._worker = task, holder or other
            if not self._worker:
                raise Conflict("No worker is running, so there is no browser to take over.")
            await self._call("take", task=task)

    async def send(self, given: Input) -> None:
        if not self._worker:
            raise Conflict("Take the browser over first.")
        await self._call("send", given=given.model_dump())

    async def release(self) -> None:
        """A worker that does not hear this gives control back once nobody looks any more."""
        if self._worker:
            with suppress(HandiworkError):
                await asyncio.shield(self._call("release"))

    async def _call(self, name: str, **arguments: Any) -> Any:
        worker = str(self._worker)
        return await self._post.call(worker, name, run=self._run_id, viewer=self._id, **arguments)

    async def _find_workers(self) -> tuple[str | None, str | None]:
        """Return the worker that has the run's browser, or else one that said that it has not."""

        async def ask(worker: str) -> tuple[str, bool]:
            return worker, await self._post.call(worker, "holds", run=self._run_id)

        asking = [asyncio.create_task(ask(each)) for each in await self._post.addresses("worker")]
        other = None
        try:
            for answer in asyncio.as_completed(asking):
                with suppress(Conflict):
                    worker, holds = await answer
                    if holds:
                        return worker, None
                    other = other or worker
            return None, other
        finally:
            for task in asking:
                task.cancel()
            await asyncio.gather(*asking, return_exceptions=True)
