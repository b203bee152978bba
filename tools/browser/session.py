"""One run's browser context, and what of it must outlive the process."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, cast

from playwright.async_api import BrowserContext, Dialog, Error, Page, StorageState

from ...domain.errors import ActionError
from ..scope import Scope
from .chromium import Chromium
from .downloads import Downloads
from .link import Gate
from .profiles import load_profile, save_profile
from .spent import SpentAddresses

_STORAGE = "browser/storage"
_SPENT = "browser/spent"
_INDEXES = "browser/indexes"
_INDEXES_RESERVED = 300


class Session:
    """Sub-tasks share only cookies, local storage, spent addresses and the counter of indexes."""

    def __init__(self, chromium: Chromium, scope: Scope) -> None:
        self.dialog_handlers: dict[Page, Callable[[Dialog], None]] = {}
        self.loss_handlers: list[Callable[[], None]] = []
        self.spent = SpentAddresses()
        self.downloads = Downloads()
        self.exits = AsyncExitStack()
        self.deaths = 0
        """How often the context has closed, or its browser has stopped answering."""
        self.opening_tabs = chromium.opening_tabs
        self._chromium = chromium
        self._scope = scope
        self._shelf = scope.workspace.state
        self._context: BrowserContext | None = None
        self._starting = asyncio.Lock()
        self._saving = asyncio.Lock()
        self._reserving = asyncio.Lock()
        self._profile: StorageState | None = None
        self._cookies: list[Any] = []
        self._local: dict[str, dict[str, str]] = {}
        self._saved: StorageState | None = None
        self._saved_spent: dict[str, Any] = {}
        self._last_index = 0
        self._reserved: int | None = None

    async def context(self) -> BrowserContext:
        """Started on first use, and again if the browser has died."""
        async with self._starting:
            if self._context is None:
                if self._saved is None:
                    await self._load()
                self._context = await self._open()
            return self._context

    async def _open(self) -> BrowserContext:
        context: BrowserContext | None = None

        def on_lost() -> None:
            if context and context is self._context:
                self._context = None
                self.deaths += 1
                for handle in self.loss_handlers:
                    handle()

        opening = self._chromium.context(
            self._scope.guard, self._state(), lazy=True, on_lost=on_lost
        )
        context = await self.exits.enter_async_context(opening)
        context.on("close", lambda _: on_lost())
        context.on("dialog", self._on_dialog)
        await self.exits.enter_async_context(self.downloads.watching(context))
        return context

    async def check(self) -> None:
        """After a failure, find out whether the browser is lost. If so, `deaths` goes up."""
        await self._chromium.check()

    def note_storage(self, origin: str, items: dict[str, str]) -> None:
        if items or origin in self._local:
            self._local[origin] = items

    async def read_cookies(self) -> None:
        if self._context:
            with suppress(ActionError):
                self._cookies = await Gate().race(self._context.cookies())

    async def save(self) -> None:
        async with self._saving:
            if (spent := dict(self.spent.uses)) != self._saved_spent:
                await self._shelf.put(_SPENT, spent)
                self._saved_spent = spent
            if self._saved is not None and (state := self._state()) != self._saved:
                await self._shelf.put(_STORAGE, {"state": state, "profile": self._profile})
                self._saved = state

    def next_index(self) -> int:
        self._last_index += 1
        return self._last_index

    async def reserve_indexes(self) -> None:
        """Before and after numbering: no later process may give out an index that was shown."""
        async with self._reserving:
            if self._reserved is None:
                self._reserved = self._last_index = int(await self._shelf.get(_INDEXES) or 0)
            if self._last_index > self._reserved:
                ceiling = self._last_index + _INDEXES_RESERVED
                await self._shelf.put(_INDEXES, ceiling)
                self._reserved = ceiling

    async def close(self) -> None:
        try:
            if self._saved is not None:
                await self.read_cookies()
                state, name = self._state(), self._scope.settings.browser_profile
                workspace = self._scope.workspace
                await save_profile(
                    workspace.store, name, state, self._profile, workspace.may_save_logins
                )
                if state != self._profile:
                    self._profile = state
                    await self._shelf.put(_STORAGE, {"state": state, "profile": state})
        finally:
            await self.exits.aclose()

    async def _load(self) -> None:
        self._saved_spent = await self._shelf.get(_SPENT) or {}
        self.spent.uses = dict(self._saved_spent)
        name = self._scope.settings.browser_profile
        if kept := await self._shelf.get(_STORAGE):
            state, self._profile = kept["state"], kept["profile"]
        else:
            state = self._profile = await load_profile(self._scope.workspace.store, name)
        self._cookies = (state or {}).get("cookies", [])
        self._local = {
            entry["origin"]: {item["name"]: item["value"] for item in entry["localStorage"]}
            for entry in (state or {}).get("origins", [])
        }
        self._saved = self._state()

    def _state(self) -> StorageState:
        # IndexedDB is too slow to read at every step, so it stays as the profile has it.
        kept = {entry["origin"]: entry for entry in (self._profile or {}).get("origins", [])}
        origins = [
            {
                **kept.get(origin, {}),
                "origin": origin,
                "localStorage": [{"name": k, "value": v} for k, v in sorted(items.items())],
            }
            for origin, items in self._local.items()
            if origin.startswith("http")
        ]
        return cast(StorageState, {"cookies": self._cookies, "origins": origins})

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.page and (handle := self.dialog_handlers.get(dialog.page)):
            handle(dialog)
        else:
            with suppress(Error):
                await dialog.dismiss()
