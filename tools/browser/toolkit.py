"""One run's browser."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from ..action import Action
from ..scope import Scope
from .actions import browser_actions
from .chromium import Chromium
from .environment import BrowserEnvironment
from .session import Session


class BrowserToolkit:
    def __init__(self, chromium: Chromium, scope: Scope) -> None:
        self._chromium = chromium
        self._scope = scope
        self._session = Session(chromium, scope)
        self._environments: dict[str, BrowserEnvironment] = {}
        self._lent = self._close_is_due = False

    @property
    def environments(self) -> dict[str, BrowserEnvironment]:
        """Those that have been opened, by sub-task."""
        return dict(self._environments)

    async def actions(self) -> Sequence[Action]:
        return browser_actions(vision=self._scope.settings.vision)

    async def open(self, task_id: str) -> BrowserEnvironment:
        if task_id not in self._environments:
            self._environments[task_id] = BrowserEnvironment(
                self._scope, self._session, task_id, self.actions
            )
        return self._environments[task_id]

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[None]:
        """While a person has the browser, a `close` is put off until they are done."""
        self._lent = True
        try:
            yield
        finally:
            self._lent = False
            if self._close_is_due:
                await self.close()

    async def close(self) -> None:
        """A later `open` starts again from what was saved."""
        self._close_is_due = self._lent
        if self._lent:
            return
        session, self._session = self._session, Session(self._chromium, self._scope)
        environments, self._environments = list(self._environments.values()), {}
        try:
            await asyncio.gather(*(environment.save() for environment in environments))
        finally:
            await asyncio.gather(*(environment.tabs.stop() for environment in environments))
            await session.close()
