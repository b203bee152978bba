"""Noticing that the browser has stopped answering, which Playwright does not report."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Browser, CDPSession

ANSWER_SECONDS = 20.0
_PAUSE_SECONDS = 1.0


class Watchdog:
    """It asks the browser a question every second, for as long as somebody listens."""

    def __init__(self, session: CDPSession, pid: int | None) -> None:
        self._session = session
        self._pid = pid
        self._lost = False
        self._listeners: list[Callable[[], None]] = []
        self._watching: asyncio.Task[None] | None = None

    @classmethod
    async def of(cls, browser: Browser, *, launched: bool) -> "Watchdog":
        """Only a browser that this process `launched` is ever killed."""
        session = await browser.new_browser_cdp_session()
        found = (await session.send("SystemInfo.getProcessInfo"))["processInfo"] if launched else []
        return cls(session, next((p["id"] for p in found if p["type"] == "browser"), None))

    def listen(self, on_lost: Callable[[], None]) -> None:
        self._listeners.append(on_lost)
        self._watching = self._watching or asyncio.create_task(self._watch())

    def forget(self, on_lost: Callable[[], None]) -> None:
        self._listeners.remove(on_lost)
        if self._watching and not self._listeners:
            self._watching.cancel()
            self._watching = None

    async def answers(self) -> bool:
        """Ask now. If there is no answer, the browser is given up and the listeners are told."""
        if self._lost:
            return False
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._session.send("Browser.getVersion")
        except Exception as error:  # A dead driver raises a bare Exception.
            self._give_up(frozen=isinstance(error, TimeoutError))
        return not self._lost

    async def _watch(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        while await self.answers():  # noqa: ASYNC110
            await asyncio.sleep(_PAUSE_SECONDS)

    def _give_up(self, *, frozen: bool) -> None:
        if self._lost:
            return
        self._lost = True
        # If it thawed, it would carry out the clicks that are still queued for it.
        if frozen and self._pid:
            _kill(self._pid)
        for on_lost in list(self._listeners):
            on_lost()


def _kill(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        elif (group := os.getpgid(pid)) != os.getpgrp():  # Playwright gives it a group of its own.
            os.killpg(group, signal.SIGKILL)
