"""Stopping a download at the size limit. Playwright tells nothing of one until it has ended."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Download

from ...domain.errors import ActionError
from .link import Gate

_LARGEST_DOWNLOAD = 200 * 2**20
_LOOK_SECONDS = 0.1


class Downloads:
    """Chromium reports a download's progress about twice a second, so it stops that late."""

    def __init__(self) -> None:
        self._urls: dict[str, str] = {}
        """Of the running downloads, by Chromium's id."""
        self._too_large: set[str] = set()

    @asynccontextmanager
    async def watching(self, context: BrowserContext) -> AsyncIterator[None]:
        # A page's own session would miss a link that downloads in a new tab.
        assert context.browser
        cdp = await Gate().race(context.browser.new_browser_cdp_session())
        cdp.on("Browser.downloadWillBegin", self._on_begin)
        cdp.on("Browser.downloadProgress", self._on_progress)
        # This leaves our contexts' behaviour as it is, and turns the events on for all of them.
        events = {"behavior": "default", "eventsEnabled": True}
        try:
            await Gate().race(cdp.send("Browser.setDownloadBehavior", events))
            yield
        finally:
            with suppress(Exception):  # the browser or its driver may be dead
                await asyncio.wait_for(cdp.detach(), 2)

    async def read(self, download: Download) -> bytes:
        """Wait for the whole file. Raises ActionError as soon as it is known to be too large."""
        finished: asyncio.Task[Path] = asyncio.create_task(download.path())
        try:
            while not (finished.done() or self._is_too_large(download)):
                await asyncio.wait([finished], timeout=_LOOK_SECONDS)
            if not finished.done():
                await download.cancel()
            elif (await asyncio.to_thread(finished.result().stat)).st_size <= _LARGEST_DOWNLOAD:
                return await asyncio.to_thread(finished.result().read_bytes)
        finally:
            finished.cancel()
            await asyncio.gather(finished, return_exceptions=True)
        raise ActionError(f"it is larger than {_LARGEST_DOWNLOAD >> 20} MB")

    def _is_too_large(self, download: Download) -> bool:
        return any(self._urls.get(guid) == download.url for guid in self._too_large)

    def _on_begin(self, event: Any) -> None:
        self._urls[event["guid"]] = event["url"]

    def _on_progress(self, event: Any) -> None:
        if event["state"] != "inProgress":
            self._urls.pop(event["guid"], None)
            self._too_large.discard(event["guid"])
        elif max(event["receivedBytes"], event["totalBytes"]) > _LARGEST_DOWNLOAD:
            self._too_large.add(event["guid"])
