"""A browser's tabs as a row's procedure sees them."""

import json
import re
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from ...domain.actions import ActionResult, Call
from ...domain.errors import ActionError
from ...domain.pages import Page
from ...domain.procedures import Element
from ..net.addresses import site_of
from ..net.busy import BUSY, seconds_to_wait
from ..procedures.bindings import Wanted
from ..procedures.outlines import add_document, add_line, begin_page
from ..procedures.surface import Busy, Surface
from .environment import BrowserEnvironment
from .frame import Frame
from .intents import candidates
from .scripts import PAGE, load_script
from .tab import Tab
from .wording import quote

_BLANK = "about:blank"
# The browser's driver keeps every request of a tab for as long as that tab is open.
_ROWS_PER_TAB = 200
_SESSION = "() => [origin, Object.entries(sessionStorage)]"


class BrowserSurface(Surface):
    may_change = True

    def __init__(self, environment: BrowserEnvironment) -> None:
        super().__init__(environment)
        self._browser = environment
        self._watched = WeakSet[Tab]()
        self._last_rows: Frame | None = None
        """The document that was there when this row began."""
        self._alerts: list[str] = []
        self._rows = 0
        self._scrolled = 0
        """By how many pages code has scrolled during this row."""
        self._login: Any = None
        self._seed: tuple[Tab, Any] | None = None

    @property
    def address(self) -> str:
        return tab.url if (tab := self._browser.tabs.current) else ""

    async def begin(self, *, blank: bool, first_address: str = "") -> None:
        browser = self._browser
        await browser.keeper.restore()
        self._rows += 1
        tabs = [*browser.tabs.by_number.values()]
        kept = next((tab for tab in tabs if not tab.gate.reason), None)
        if kept and self._rows % _ROWS_PER_TAB == 0:
            self._login, kept = await self.login(), None
        tab = kept or await browser.tabs.open()
        for other in tabs:
            if other is not tab:
                await browser.tabs.close(other)
        await self._plant_login(tab)
        # An address that differs only after the # would leave the last row's document in place.
        stays = "#" in first_address and first_address.split("#")[0] == tab.url.split("#")[0]
        if (blank or stays) and tab.url != _BLANK:
            await browser.act(lambda tab: tab.navigate(_BLANK), "", quietly=True)
        tab.is_read_by_code = not blank
        self._last_rows = await tab.frames.top()
        self._scrolled = 0
        self._alerts.clear()
        browser.tabs.notes.clear()
        browser.late_writes()
        browser.forget_old_elements()

    async def hand_over(self) -> None:
        if tab := self._browser.tabs.current:
            tab.is_read_by_code = False
        if self._shows_last_row():
            await self.begin(blank=True)
        elif self._scrolled:  # The model is shown only what is in sight.
            with suppress(ActionError):
                await self._browser.scroll(None, "up", self._scrolled)

    def _shows_last_row(self) -> bool:
        tab = self._browser.tabs.current
        return tab is None or (
            self._last_rows is not None and tab.frames.is_current(self._last_rows)
        )

    async def close(self) -> None:
        await self._browser.save()
        for tab in [*self._browser.tabs.by_number.values()]:
            await self._browser.tabs.close(tab)

    async def watch(self) -> None:
        self.busy = None
        if (tab := self._browser.tabs.current) and tab not in self._watched:
            self._watched.add(tab)
            tab.link.session.on("Network.responseReceived", self._on_response)
            tab.page.on("dialog", lambda dialog: self._alerts.append(dialog.message))

    def note(self, call: Call, result: ActionResult) -> None:
        """The page itself is looked at."""

    async def page(self) -> Page:
        mask = self._browser.scope.secrets.mask
        if (asking := self._browser.tabs.asking()) and asking.dialog:
            page = begin_page(mask(asking.url), "")
            add_line(page, mask(asking.dialog.message), "dialog")
            return page
        tab = await self._browser.tab()
        top = await tab.frames.top()
        if top is self._last_rows or tab.url == _BLANK:
            return Page(status=0)
        if tab.failure:
            return begin_page(mask(tab.url), "", status=0)
        found = [await top.run("outlinePage")]
        for frame in (await tab.frames.all())[1:] if found[0]["framed"] else ():
            with suppress(ActionError):
                found.append(await frame.run("outlinePage"))
        page = begin_page(mask(tab.url), mask(found[0]["title"]), tab.status)
        for each in found:
            add_document(page, each["text"], each["boxes"], mask)
            page.fetches += each["fetches"]
            page.controls += each["controls"]
        for message in self._alerts:
            add_line(page, mask(message), "dialog")
        return page

    async def nudge(self) -> None:
        with suppress(ActionError):
            await self._browser.scroll(None, "down", 2)
            self._scrolled += 2

    async def find(self, element: Element, name: Wanted | None, context: Wanted | None) -> int:
        browser = self._browser
        frames = await (await browser.tab()).frames.all()
        opening = re.split(r"[<{…]", name.text)[0] if name and not name.within else ""
        found = [
            each
            for each in await candidates(
                frames, element.role, opening, element.frame, browser.scope
            )
            if (not name or name.fits(each.name)) and (not context or context.fits(each.context))
        ]
        if found and found[0].href and len({each.href for each in found}) == 1:
            found = found[:1]
        if len(found) != 1:
            count = f"{len(found)} elements match" if found else "Nothing on the page matches"
            raise ActionError(f"{count} the {element.role} {quote(name.text if name else '')}.")
        await browser.session.reserve_indexes()
        index = browser.index_of(found[0].element)
        await browser.session.reserve_indexes()
        return index

    async def shown_by(self, index: int) -> str | None:
        shown = await (await self._browser.element(index)).run("entryShown")
        return shown and self._browser.scope.secrets.mask(shown)

    async def login(self) -> Any:
        with suppress(ActionError):
            origin, items = await (await (await self._browser.tab()).frames.top()).call(_SESSION)
            return [origin, items] if items else None
        return None

    async def adopt(self, login: Any) -> None:
        self._login = login or self._login

    async def _plant_login(self, tab: Tab) -> None:
        """Session storage is put into the row's first document, and no later one."""
        if self._seed:
            (seeded, script), self._seed = self._seed, None
            with suppress(ActionError):
                await seeded.link.send("Page.removeScriptToEvaluateOnNewDocument", **script)
        if self._login:
            source = f"({load_script(PAGE / 'seed.js', 'seed')})(...{json.dumps(self._login)})"
            script = await tab.link.send("Page.addScriptToEvaluateOnNewDocument", source=source)
            self._seed, self._login = (tab, script), None

    def _on_response(self, event: Any) -> None:
        response = event["response"]
        if response["status"] not in BUSY or event["type"] not in ("Document", "XHR", "Fetch"):
            return
        tab = self._browser.tabs.current
        is_top = tab and event["type"] == "Document" and event["frameId"] == tab.frames.top_id
        if is_top or site_of(response["url"]) == site_of(self.address):
            headers = {name.lower(): value for name, value in response["headers"].items()}
            self.busy = Busy(seconds_to_wait(headers.get("retry-after", "")))
