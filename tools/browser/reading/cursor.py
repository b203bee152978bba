"""One table or list in the browser: looking at it, scrolling it and turning its pages."""

import asyncio
import re
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...net.addresses import site_of
from ..environment import BrowserEnvironment
from ..frame import Element, Frame
from ..link import Gone
from ..tab import Tab
from .readings import Reading, Survey
from .script import run

After = Literal["scroll", "click", "nothing"]

_READING, _SURVEY = TypeAdapter(Reading), TypeAdapter(Survey)
_FAILED = re.compile(r"\b[A-Z]+ (https?://\S+) failed: [^.]*")
_SLOW_ANSWER_SECONDS = 20


class Cursor:
    """Finds the list and its pager again when the page is redrawn or replaced."""

    def __init__(self, env: BrowserEnvironment, frame: Frame, mark: Any) -> None:
        self.steps: list[ActionResult] = []
        """What each click and scroll came to."""
        self._env = env
        self._frame = frame
        self._mark = mark
        self._pager: Any = None
        self._pager_frame = frame
        self._clicks = 0

    @classmethod
    async def at(cls, env: BrowserEnvironment, index: int, pager: int | None) -> Self:
        element = await env.element(index)
        control = None if pager is None else await env.element(pager)
        if not (mark := await run(element, "follow")):
            raise ActionError(
                f"Element {index} is not a table or a list of repeated items. Give the index of "
                "one, or read the page with extract_content."
            )
        cursor = cls(env, element.frame, mark)
        if control:
            cursor._pager, cursor._pager_frame = await run(control, "describePager"), control.frame
        return cursor

    async def look(self, after: After) -> Reading | None:
        """None if the list is not on the page."""
        for frame in await self._frames(self._frame):
            with suppress(Gone):
                if found := await run(frame, "look", self._mark, after):
                    self._frame = frame
                    return await asyncio.to_thread(_READING.validate_python, found)
        return None

    async def survey(self) -> Survey | None:
        """Return what the page says of the list, or None if the list has gone."""
        with suppress(Gone):
            if found := await run(self._frame, "survey", self._mark):
                return _SURVEY.validate_python(found)
        return None

    def control_in(self, survey: Survey) -> Element | None:
        return self._frame.handle(survey.pager)

    @property
    def has_pager(self) -> bool:
        """Whether the caller named one."""
        return self._pager is not None

    @property
    def counts_pages(self) -> bool:
        """Whether the pager that the caller named is a page number."""
        return self.has_pager and self._pager["label"].isdigit()

    async def scroll(self, where: Literal["start", "on", "end", "back"]) -> None:
        async def work(_: Tab) -> None:
            await run(self._frame, "scroll", self._mark, where)

        self.steps.append(await self._env.act(work, "", self._frame, quietly=True))

    async def pager(self) -> Element | None:
        """The control that the caller named, if it is still there and enabled."""
        for frame in await self._frames(self._pager_frame):
            if found := frame.handle(await run(frame, "findPager", self._pager, self._clicks)):
                self._pager_frame = frame
                return found
        return None

    async def turn(self, pager: Element) -> None:
        self._clicks += 1
        self.steps.append(await self._env.click(pager))

    async def await_answers(self) -> bool:
        """Waits for requests that outlasted the usual patience. False if there are none."""

        async def work(tab: Tab) -> None:
            tab.traffic.resume_waiting(_SLOW_ANSWER_SECONDS)

        if not (await self._env.tab()).traffic.unanswered():
            return False
        self.steps.append(await self._env.act(work, "", self._frame, quietly=True))
        return True

    async def trouble(self, since: int) -> str | None:
        """What went wrong with the page, or with the site's requests from that step on."""
        tab = await self._env.tab()
        if tab.failure or tab.status >= 400:
            return tab.failure or f"HTTP {tab.status}"
        if waiting := tab.traffic.unanswered():
            return f"no answer to {waiting[0]}"
        sites = {site_of(tab.url), site_of(self._frame.url)}
        failures = (m for step in self.steps[since:] for m in _FAILED.finditer(step.text))
        return next((m[0] for m in failures if site_of(m[1]) in sites), None)

    async def _frames(self, last: Frame) -> list[Frame]:
        """Where to look for something that was last seen in that frame."""
        frames = (await self._env.tab()).frames
        if frames.is_current(last):
            return [last]
        return (await frames.all())[1:] if last.owner else [await frames.top()]
