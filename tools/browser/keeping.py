"""Saving a sub-task's tabs, and opening them again in another process."""

import asyncio
import json
import math
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from ...domain.errors import ActionError
from ..scope import Scope
from .frame import Frame
from .page_copy import PageCopy, copy_of, show_copy
from .refilling import allowing_only, place_of, refill
from .released_tabs import without_spent_addresses
from .scripts import PAGE, load_script
from .session import Session
from .spent import Cause
from .tab import Tab
from .tabs import Tabs
from .traffic import without_query


class Keeper:
    def __init__(self, session: Session, scope: Scope, tabs: Tabs, task_id: str) -> None:
        self._session = session
        self._scope = scope
        self._tabs = tabs
        self._task = task_id
        self._key = f"browser/tabs/{task_id}"
        self._saved: Any = None
        self._details: WeakKeyDictionary[Tab, dict[str, Any]] = WeakKeyDictionary()
        self._entries: WeakKeyDictionary[Tab, dict[Frame, list[Any]]] = WeakKeyDictionary()
        self._copies: WeakKeyDictionary[Tab, tuple[Frame, PageCopy]] = WeakKeyDictionary()
        self._showing_copies: WeakSet[Tab] = WeakSet()
        self._partings: dict[Frame, asyncio.Task[None]] = {}
        self._restored_after: int | None = None
        self._lock = asyncio.Lock()

    async def save(self) -> None:
        """Writes only what has changed."""
        if not self._is_live():
            return
        async with self._lock:
            # A filtered list must not come back as the unfiltered one.
            if (tab := self._tabs.current) and self._session.spent.use_of(tab.url) == "doubted":
                await self.copy_reply(afresh=False)
            await asyncio.gather(self._session.read_cookies(), self._read(self._tabs.current))
            await self._session.save()
            state = [self._record(number, tab) for number, tab in self._tabs.by_number.items()]
            if state != (self._saved or []) and self._is_live():
                await self._scope.workspace.state.put(self._key, state)
                self._saved = state

    async def copy_reply(self, *, afresh: bool = True) -> None:
        """If a write led to the current page, keep a copy of it for the next save."""
        tab = self._tabs.current
        if tab is None or tab.gate.reason or tab.is_leaving:
            return
        # A copy of a copy would hold twice what the page's scripts draw.
        stays = self._copy_in(tab) and (not afresh or tab in self._showing_copies)
        if tab.shows_a_reply and not stays:
            with suppress(ActionError):
                frame = await tab.frames.top()
                if copy := await copy_of(tab, frame, self._scope.secrets.mask):
                    self._copies[tab] = frame, copy
                    self._showing_copies.discard(tab)

    async def restore(self) -> None:
        """Does nothing unless this process has yet to open the tabs, or has lost them."""
        if self._is_live():
            return
        async with self._lock:
            deaths = self._session.deaths  # A death in mid-restore calls for another.
            self._tabs.notes.clear()
            self._saved = await self._scope.workspace.state.get(self._key)
            records = self._saved or []
            if records and "format" not in records[0]:
                records = await without_spent_addresses(records, self._scope.workspace, self._task)
            for record in sorted(records, key=lambda record: record["current"]):
                if record["number"] not in self._tabs.by_number:
                    await self._reopen(record)
            if self._saved:
                self._tabs.notes.append(
                    "The browser was restarted and its tabs were loaded again. "
                    "Earlier indexes are void. Passwords and editors have lost what was typed."
                )
            self._restored_after = deaths

    def watch(self, tab: Tab, frame: Frame | None) -> None:
        """Of the frames in a page, only those that were acted in are asked for their fields."""
        if frame and frame.owner:
            self._entries.setdefault(tab, {}).setdefault(frame, [])

    async def replace(self, tab: Tab) -> None:
        """A new tab in the place of one that has crashed."""
        record = self._record(self._tabs.number_of(tab), tab)
        await self._tabs.close(tab)
        await self._reopen(record)

    def _copy_in(self, tab: Tab) -> PageCopy | None:
        """Return the copy of the page that the tab still shows, if there is one."""
        frame, copy = self._copies.get(tab, (None, None))
        return (
            copy
            if frame and copy and tab.frames.is_current(frame) and copy["url"] == tab.url
            else None
        )

    def _is_live(self) -> bool:
        return self._restored_after == self._session.deaths

    async def _read(self, tab: Tab | None) -> None:
        # A document that is being left answers nothing until the next one arrives.
        if tab is None or tab.gate.reason or tab.is_leaving:
            return
        try:
            frame = await tab.frames.top()
            self._note(tab, found := await frame.run("keepsakes"))
            await self._read_entries(tab, frame, found["fields"])
            if frame not in self._partings:
                self._partings[frame] = asyncio.create_task(self._await_parting(tab, frame))
        except ActionError:
            # What a lost browser seems to hold must not replace what was saved.
            await self._session.check()

    async def _read_entries(self, tab: Tab, top: Frame, fields: list[Any]) -> None:
        entries = {top: fields}
        for frame in list(self._entries.get(tab, ())):
            if frame.owner and tab.frames.is_current(frame):
                with suppress(ActionError):
                    entries[frame] = await frame.run("enteredValues")
        self._entries[tab] = {
            frame: [field for field in found if not self._holds_secret(field["value"])]
            for frame, found in entries.items()
        }

    def _holds_secret(self, value: Any) -> bool:
        return isinstance(value, str) and self._scope.secrets.mask(value) != value

    async def _await_parting(self, tab: Tab, frame: Frame) -> None:
        """Ends with the document at the latest."""
        with suppress(ActionError):
            self._note(tab, await frame.run("parting", seconds=math.inf))
        del self._partings[frame]

    def _note(self, tab: Tab, found: dict[str, Any]) -> None:
        details = self._details.setdefault(tab, {})
        details["scroll"] = found["scroll"]
        if stored := found["stored"]:
            # A copy makes no connection, so its site may not have been given its storage yet.
            if tab not in self._showing_copies or not self._copy_in(tab):
                self._session.note_storage(stored["origin"], dict(stored["local"]))
            details["session"] = [stored["origin"], stored["session"]]

    def _record(self, number: int, tab: Tab) -> dict[str, Any]:
        copy = self._copy_in(tab)
        entries = {} if tab.shows_a_reply and not copy else self._entries.get(tab, {})
        return {
            "format": 2,
            "number": number,
            "current": tab is self._tabs.current,
            "url": tab.safe_url,
            "posted_to": without_query(tab.url) if tab.shows_a_reply else None,
            "copy": copy,
            "entries": {
                place_of(frame): fields
                for frame, fields in entries.items()
                if fields and tab.frames.is_current(frame)
            },
            **self._details.get(tab, {}),
        }

    async def _reopen(self, record: dict[str, Any]) -> None:
        number = record["number"]
        self._tabs.cause = Cause(restoring=True)
        tab = await self._tabs.open(number)
        tab.safe_url = record["url"]
        if record["posted_to"]:
            now = "a saved copy of that page" if record.get("copy") else "the page before that"
            self._tabs.notes.append(
                f"Tab {number} showed {record['posted_to']}, the reply to something that was "
                f"already sent. It shows {now} now. Do not send it again, if it changes anything."
            )
        try:
            if record["url"].startswith("http") or record.get("copy"):
                await self._load(tab, record)
        except ActionError as error:
            self._tabs.notes.append(f"Tab {number} could not be loaded again: {error}")
        finally:
            tab.traffic.end()
            tab.traffic.drain()

    async def _load(self, tab: Tab, record: dict[str, Any]) -> None:
        arguments = json.dumps(record.get("session", ["", []]))
        source = f"({load_script(PAGE / 'seed.js', 'seed')})(...{arguments})"
        seed = await tab.link.send("Page.addScriptToEvaluateOnNewDocument", source=source)
        tab.begin()
        if record["url"].startswith("http"):
            await self._ask_for(tab, record["url"])
        if copy := record.get("copy"):
            await show_copy(tab, copy, lambda: self._tabs.cause.restoring)
            self._copies[tab] = await tab.frames.top(), copy
            self._showing_copies.add(tab)
        await tab.link.send("Page.removeScriptToEvaluateOnNewDocument", **seed)
        wanted = (copy or record)["url"]
        if record.get("entries") and without_query(tab.url) == without_query(wanted):
            await self._refill(tab, record)
        if any(record.get("scroll", [])) and (copy or not record["posted_to"]):
            await (await tab.frames.top()).run("scrollPageTo", record["scroll"])
            await tab.settle()
        await self._read(tab)  # later saves read only the current tab

    async def _ask_for(self, tab: Tab, url: str) -> None:
        """Load a page, which may now redirect to where a write led, or show that in a frame."""
        await self._scope.guard.check(url)
        spent = self._session.spent

        def is_unspent(event: Any) -> bool:
            if used := spent.use_of(asked := event["request"]["url"]):
                self._tabs.notes.append(f"{without_query(asked)} was not asked for a second time.")
            return not used

        async with allowing_only({tab.link} if spent.uses else set(), is_unspent):
            await tab.navigate(url)
            await tab.settle()

    async def _refill(self, tab: Tab, record: dict[str, Any]) -> None:
        filled = await refill(tab, record["entries"], held=bool(record.get("copy")))
        for frame in filled:
            self.watch(tab, frame)
        self._tabs.notes.append(
            f"{sum(filled.values())} of {sum(map(len, record['entries'].values()))} fields in tab "
            f"{record['number']} were filled in again. Their form may or may not have been sent."
        )
