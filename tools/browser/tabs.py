"""One sub-task's tabs, and what happens to them unasked: popups, dialogs, downloads, crashes."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Dialog, Download, Error, Page

from ...domain.errors import ActionError, HandiworkError
from ..scope import Scope
from .link import Gate
from .session import Session
from .spent import Cause
from .tab import Tab
from .wording import quote

MOST_TABS = 20
_ARRIVAL_SECONDS = 10
_DOWNLOAD_SECONDS = 60
_DIALOG_ELSEWHERE = "Another tab has a dialog open. Use handle_dialog."


class Tabs:
    def __init__(self, session: Session, scope: Scope) -> None:
        self.by_number: dict[int, Tab] = {}
        self.notes: list[str] = []
        self.files: list[str] = []
        """Both are reported with the next result."""
        self.cause = Cause()
        self._session = session
        self._scope = scope
        self._recent: list[Tab] = []
        self._last_number = 0
        self._arrivals = 0
        self._chores: set[asyncio.Task[None]] = set()
        session.loss_handlers.append(self._on_loss)

    @property
    def current(self) -> Tab | None:
        return self._recent[-1] if self._recent else None

    def number_of(self, tab: Tab) -> int:
        return next(number for number, known in self.by_number.items() if known is tab)

    def get(self, number: int) -> Tab:
        if number not in self.by_number:
            known = ", ".join(map(str, self.by_number)) or "none"
            raise ActionError(f"There is no tab {number}. The tabs are: {known}.")
        return self.by_number[number]

    def switch(self, tab: Tab) -> None:
        self._recent = [*(other for other in self._recent if other is not tab), tab]

    async def open(self, number: int | None = None) -> Tab:
        if len(self.by_number) >= MOST_TABS:
            raise ActionError(f"{MOST_TABS} tabs are open. Close one first.")
        async with self._session.opening_tabs:
            context = await self._session.context()
            tab = self._watch(await Gate().race(context.new_page(), 60))
            await self._add(tab, number)
        return tab

    async def close(self, tab: Tab) -> None:
        self.take_dialog(tab)
        self._remove(tab)
        with suppress(ActionError):
            await Gate().race(tab.page.close())

    def asking(self) -> Tab | None:
        """The tab whose dialog waits for an answer."""
        return next((tab for tab in reversed(self._recent) if tab.dialog), None)

    def take_dialog(self, tab: Tab) -> None:
        """It is about to be answered, or its tab has gone."""
        if tab.dialog:
            tab.dialog = None
            tab.gate.open()
            for other in self._recent:
                if other.gate.reason == _DIALOG_ELSEWHERE and not self.asking():
                    other.gate.open()

    def begin(self) -> None:
        self._arrivals = 0

    async def catch_up(self, tab: Tab) -> None:
        """Waits for the popups and downloads that an action announced."""
        if not tab.gate.reason and (tab.effects.popups or tab.effects.downloads):
            await tab.until(lambda: self._arrivals, _ARRIVAL_SECONDS)
        if self._chores:
            _, unfinished = await asyncio.wait(self._chores, timeout=_DOWNLOAD_SECONDS)
            if unfinished:
                self.notes.append("A download is still running; `wait` for it.")

    async def stop(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)

    def _watch(self, page: Page) -> Tab:
        tab = Tab(page, self._scope, self._session.spent, lambda: self.cause)
        self._session.dialog_handlers[page] = lambda dialog: self._on_dialog(tab, dialog)
        page.on("popup", lambda popup: self._arrive(tab, self._adopt(self._watch(popup))))
        page.on("download", lambda download: self._arrive(tab, self._keep(download)))
        page.on("crash", lambda _: self._on_crash(tab))
        page.on("close", lambda _: self._on_close(tab))
        return tab

    async def _add(self, tab: Tab, number: int | None) -> None:
        try:
            await tab.attach()
        except ActionError:
            if not tab.dialog:
                raise
        number = number or self._last_number + 1
        self._last_number = max(self._last_number, number)
        self.by_number = dict(sorted({**self.by_number, number: tab}.items()))
        self.switch(tab)

    def _remove(self, tab: Tab) -> None:
        self.by_number = {n: other for n, other in self.by_number.items() if other is not tab}
        self._recent = [other for other in self._recent if other is not tab]
        self._session.dialog_handlers.pop(tab.page, None)

    def _arrive(self, opener: Tab, work: Coroutine[Any, Any, None]) -> None:
        self._arrivals += 1
        self._start(work)
        opener.wake()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)

    async def _adopt(self, tab: Tab) -> None:
        if len(self.by_number) >= MOST_TABS:
            self.notes.append(f"A popup was closed, because {MOST_TABS} tabs are open.")
            await self.close(tab)
            return
        # A popup may close itself at any moment.
        with suppress(ActionError):
            await self._add(tab, None)
            number = self.number_of(tab)
            await tab.catch_up()
            problem = f" It did not load: {tab.failure}" if tab.failure else ""
            self.notes.append(f"It opened tab {number}, which is now the current tab.{problem}")

    async def _keep(self, download: Download) -> None:
        name = download.suggested_filename
        try:
            data = await self._session.downloads.read(download)
            origin = download.url if download.url.startswith("http") else download.page.url
            file = await self._scope.workspace.save_file(name, data, "download", origin=origin)
        except (Error, OSError, HandiworkError) as error:
            reason = self._scope.guard.refusal(download.url) or str(error).splitlines()[0]
            self.notes.append(f"The download of {self._quote(name)} failed: {reason}")
        else:
            self.files.append(file.id)
            self.notes.append(f'Downloaded the file "{file.name}" ({file.size} bytes).')
        with suppress(Error):
            await download.delete()

    def _on_dialog(self, tab: Tab, dialog: Dialog) -> None:
        message = self._quote(dialog.message)
        if dialog.type in ("confirm", "prompt"):
            tab.dialog = dialog
            tab.gate.shut(f"A {dialog.type} dialog is open: {message}. Use handle_dialog.")
            tab.wake()
            # Tabs that share a process all stand still until it is answered.
            for other in self._recent:
                if not other.gate.reason:
                    other.gate.shut(_DIALOG_ELSEWHERE)
                    other.wake()
            return
        note = f"An alert said: {message}." if dialog.type == "alert" else "Left unsaved changes."
        if note not in self.notes:
            self.notes.append(note)
        self._start(_accept(dialog))

    def _on_crash(self, tab: Tab) -> None:
        self.take_dialog(tab)
        tab.crashed = True
        tab.gate.shut("The tab has crashed. `reload` opens it again.")
        tab.wake()

    def _on_loss(self) -> None:
        """A browser that has frozen or lost its driver reports no closing of its own."""
        for chore in self._chores:
            chore.cancel()
        for tab in list(self._recent):
            self._on_close(tab)

    def _on_close(self, tab: Tab) -> None:
        self.take_dialog(tab)
        tab.gate.shut("The tab has closed.")
        tab.wake()
        if tab in self._recent:
            self.notes.append(f"Tab {self.number_of(tab)} closed itself.")
        self._remove(tab)

    def _quote(self, text: str) -> str:
        return quote(self._scope.secrets.mask(text), 500)


async def _accept(dialog: Dialog) -> None:
    with suppress(Error):
        await dialog.accept()
