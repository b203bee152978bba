"""Giving a site its saved local storage when the browser first connects to it.

Each origin costs a navigation, and a run visits few of those that its profile holds. The proxy is
the one place that sees every first contact, through a redirect, a frame or a popup too.
"""

import asyncio
from typing import Any, cast

from playwright.async_api import BrowserContext, Error, StorageState

from ...domain.addresses import Endpoint, endpoint_of
from ...domain.errors import ActionError
from ..net.guard import Guard, Route
from .scripts import PAGE, load_script


class LazyStorage:
    """Stands between the proxy and its guard."""

    context: BrowserContext

    def __init__(self, guard: Guard, state: StorageState) -> None:
        self.record = guard.record
        self._guard = guard
        self._waiting: dict[Endpoint, list[Any]] = {}
        self._restoring = asyncio.Lock()
        # Only Playwright can write its own form of an IndexedDB.
        origins: list[Any] = state.get("origins", [])
        at_once = [entry for entry in origins if entry.get("indexedDB")]
        self.at_start = cast(StorageState, {**state, "origins": at_once})
        for entry in origins:
            if entry["localStorage"] and not entry.get("indexedDB"):
                self._waiting.setdefault(endpoint_of(entry["origin"]), []).append(entry)

    async def route(self, target: Endpoint, scheme: str) -> Route:
        route = await self._guard.route(target, scheme)
        if target in self._waiting:
            async with self._restoring:
                if target in self._waiting:
                    await self._restore(self._waiting[target])
                    del self._waiting[target]
        return route

    async def _restore(self, entries: list[Any]) -> None:
        """A failure refuses the connection: the site's empty storage would replace the saved."""
        try:
            async with await self.context.new_page() as page:
                await page.route("**/*", lambda route: route.fulfill(content_type="text/html"))
                for entry in entries:
                    await page.goto(entry["origin"])
                    await page.evaluate(
                        load_script(PAGE / "seed.js", "stock"), entry["localStorage"]
                    )
        except Error as error:
            cause = error.message.splitlines()[0]
            raise ActionError(
                f"The site's saved storage could not be restored ({cause})."
            ) from None
