"""Choosing an option in a menu, native or drawn by script, or a date in a calendar."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ..data.values.dates import read_date
from . import pointer
from .environment import BrowserEnvironment
from .frame import Element
from .keyboard import type_text
from .tab import Tab
from .wording import listing

_MOST_MENU_PAGES = 200
_MOST_CALENDAR_TURNS = 240

Options = dict[str, Element]


def dates_in(text: str) -> list[date]:
    """List the days that a whole date may mean: two for 07/02/2027, and one for 12/16/2027."""
    written, days = read_date(text.strip()), set[date]()
    if not written or not written.year or written.short_year or written.time:
        return []
    either = written.either
    for month, day in (either, either[::-1]) if either else [(written.month, written.day)]:
        with suppress(ValueError):
            days.add(date(written.year, month or 0, day or 0))
    return sorted(days)


async def choose(env: BrowserEnvironment, menu: Element, text: str) -> ActionResult:
    """Choose, and say what the menu then shows."""
    clicked: list[Element] = []

    async def work(tab: Tab) -> None:
        if not await menu.call("menu => menu instanceof HTMLSelectElement"):
            drawn = _DrawnMenu(env, tab, menu)
            clicked.append(await drawn.find(text))
            await drawn.click(clicked[0])
        elif (labels := await menu.run("chooseOption", text)) is not None:
            raise _no_option(env, text, labels)

    result = await env.act(work, "", menu.frame)
    said = "Chose it, but could not read the choice back."
    with suppress(ActionError):
        shown = await (menu.frame.run("shownChoice", None) if clicked else menu.run("shownChoice"))
        said = f"It now shows {env.quote(shown)}." if shown or not clicked else said
        if clicked and await clicked[0].run("floatsOpen"):
            said = "Clicked that option. The menu is still open; Escape may close it."
    result.text = f"{said} {result.text}".strip()
    return result


class _DrawnMenu:
    """A menu that a script draws, perhaps only a few options at a time."""

    def __init__(self, env: BrowserEnvironment, tab: Tab, opener: Element) -> None:
        self._env = env
        self._tab = tab
        self._opener = opener
        self._labels: dict[str, None] = {}
        """Of all the options that have been drawn."""

    async def click(self, element: Element) -> None:
        await pointer.click(self._tab, await pointer.aim(element, self._env.scope.secrets.mask))

    async def find(self, text: str) -> Element:
        """Open the menu, then turn, filter or scroll it until the option shows."""
        days = dates_in(text)
        options = await self._open(
            text, in_calendar=bool(days and await self._opener.run("noteCalendars"))
        )
        if found := _exact(options, text) or await self._turn_to(days):
            return found
        unfiltered = [*self._labels]
        if await self._opener.frame.run("selectFilter") and len(_containing(options, text)) != 1:
            await type_text(self._tab, text)
            self._labels.clear()
            options = await self._look()
        if found := await self._scroll_to(text, options):
            return found
        # Part of a label will do, once it is known that no other option has it.
        partial = _containing(self._labels, text)
        if len(partial) == 1 and (found := await self._scroll_to(partial[0], await self._look())):
            return found
        raise _no_option(self._env, text, partial or [*self._labels] or unfiltered)

    async def _open(self, text: str, *, in_calendar: bool) -> Options:
        if not (await self._opener.run("noteClosed", text) or in_calendar):
            await self.click(self._opener)
        options = await self._look()
        if not options and self._tab.effects.removed:
            # It was open without saying so, and that click closed it.
            await self._opener.run("noteClosed", text)
            await self.click(self._opener)
            options = await self._look()
        return options

    async def _settle(self) -> None:
        await self._tab.settle(self._opener.frame)
        self._tab.effects.controls, self._tab.effects.text = 0, ""

    async def _look(self) -> Options:
        await self._settle()
        frame = self._opener.frame
        options: Options = {}
        for each in await frame.run("menuOptions"):
            options.setdefault(each["label"], Element(frame, each["option"]["element"]))
        self._labels |= dict.fromkeys(options)
        return options

    async def _scroll_to(self, text: str, options: Options) -> Element | None:
        """A menu may open at its present choice, so the search starts from the top."""
        for page in range(_MOST_MENU_PAGES):
            if (found := _exact(options, text)) or not options:
                return found
            middle = [*options.values()][len(options) // 2]
            if await middle.run("scrollMenu", page == 0):
                options = await self._look()
            elif page:
                break
        return None

    async def _turn_to(self, days: list[date]) -> Element | None:
        """Return the day's cell, or None if there is no day or no calendar is open."""
        frame, shown = self._opener.frame, set[int]()
        if len(days) > 1 and await frame.run("showsCalendar"):
            self._env.meant[self._env.index_of(self._opener)] = [*map(str, days)]
            raise ActionError(f"That date can mean two days. Give {days[0]} or {days[1]}.")
        if len(days) != 1:
            return None
        [day] = days
        while step := await frame.run("towardsDate", day.year, day.month, day.day):
            control = Element(frame, step["control"]["element"])
            if step["month"] is None:
                return control
            if step["month"] in shown or len(shown) >= _MOST_CALENDAR_TURNS:
                raise ActionError(f"The calendar does not turn to {day:%Y-%m}.")
            shown.add(step["month"])
            await self.click(control)
            await self._settle()
        return None


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _exact(options: Options, text: str) -> Element | None:
    return next((each for label, each in options.items() if _folded(label) == _folded(text)), None)


def _containing(labels: Iterable[str], text: str) -> list[str]:
    return [label for label in labels if text.strip() and _folded(text) in _folded(label)]


def _no_option(env: BrowserEnvironment, text: str, labels: list[str]) -> ActionError:
    options = listing([env.scope.secrets.mask(label) for label in labels], 1500) or "none"
    return ActionError(f"No single option matches {env.quote(text)}. The options: {options}")
