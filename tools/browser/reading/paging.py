"""Going on through a list until there is a reason to stop."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ....domain.errors import ActionError
from ..environment import BrowserEnvironment
from ..frame import Element
from ..risk import Facts, risk_of_click
from ..wording import shorten
from .cursor import After, Cursor
from .evidence import Evidence
from .harvest import Harvest
from .readings import Reading

DEFAULT_PAGES = 50
MOST_ROWS = 50_000
_LAZY_LOADS_A_PAGE = 10
_LATE_POLLS, _POLL_SECONDS = 8, 0.25


@dataclass(frozen=True)
class Stop:
    reason: str
    """A phrase in the catalogue's reading.json."""
    complete: bool = True
    detail: str = ""

    @property
    def at_end(self) -> bool:
        """Whether it claims that the list has no more, as opposed to that enough was read."""
        return self.complete and self.reason not in ("count", "max_pages")


class Paging:
    """A page is a click on the pager or, without one, a load that scrolling brings about."""

    def __init__(
        self,
        env: BrowserEnvironment,
        cursor: Cursor,
        harvest: Harvest[Any],
        first: Reading,
        max_pages: int | None,
        count: int | None,
    ) -> None:
        self.pages = 1
        self.evidence = Evidence(first.title)
        self.evidence.saw(first)
        self.unused_pager: Element | None = None
        """A control that may lead on, but that code would not click unasked."""
        self._env = env
        self._cursor = cursor
        self._harvest = harvest
        self._reading = first
        self._max_pages = max_pages or (MOST_ROWS if count else DEFAULT_PAGES)
        self._at_limit = Stop("max_pages") if max_pages else Stop("page_limit", complete=False)
        self._expects_more = bool(count or max_pages)
        self._wall_at_start: str | None = None
        self._loads_lazily = False
        self._lost = False

    async def run(self) -> Stop:
        try:
            self._wall_at_start = await self._env.wall()
            await self._survey()
            stop = await self._read_on()
            await self._survey()
        except ActionError as error:
            return await self._obstacle(str(error))
        return stop

    async def _read_on(self) -> Stop:
        """A list may end its scrolling with a button, or go on by scrolling after one."""
        if not (self._cursor.has_pager or await self._pager()):
            stop = await self._scroll_through()
            if not (stop.at_end and await self._pager()):
                return stop
        stop = await self._click_through()
        if stop.at_end and self.evidence.total > self._harvest.size:
            further = await self._scroll_through()
            return stop if further.reason == "page" else further
        return stop

    async def _click_through(self) -> Stop:
        while True:
            if stop := await self._read_rest_of_page():
                return stop
            if not (pager := await self._pager()):
                return Stop("login", complete=False) if await self._walled() else Stop("last_page")
            if self.pages >= self._max_pages:
                return self._at_limit
            since = len(self._cursor.steps)
            await self._cursor.turn(pager)
            if not await self._take("click", patient=True):
                return await self._why_no_more(since, await self._at_idle_pager())
            self.pages += 1

    async def _at_idle_pager(self) -> Stop:
        """Many pagers never turn themselves off. One that has not worked once proves nothing."""
        emptied = not (self._reading.rows or self._reading.cards or self._reading.appended)
        await self._survey()
        ended = self.pages > 1 or emptied or self._reading.kind == "data"
        if ended or self.evidence.confirms(self._harvest.size):
            return Stop("no_new_rows")
        return Stop("dead_pager", complete=False)

    async def _survey(self) -> None:
        if survey := await self._cursor.survey():
            self.evidence.heed(survey)

    async def _pager(self) -> Element | None:
        """The control that the caller named, or else the one that the list has."""
        named = await self._cursor.pager() if self._cursor.has_pager else None
        # Page numbers come a few at a time, and an arrow leads to the next few.
        if named or (self._cursor.has_pager and not self._cursor.counts_pages):
            return named
        await self._survey()
        survey, rows = self.evidence.survey, self._harvest.size
        control, self.unused_pager = self._cursor.control_in(survey), None
        if not control or (self._reading.kind == "data" and self.evidence.confirms(rows)):
            return None
        facts = Facts(**await control.run("describe"))
        posts = facts.submits and facts.method.lower() == "post"
        if (survey.sure or self.evidence.total > rows) and not (posts or risk_of_click(facts)):
            return control
        self.unused_pager = None if self.evidence.confirms(rows) else control
        return None

    async def _read_rest_of_page(self) -> Stop | None:
        """Shops load the lower half of a page, and grids draw it, only when it is scrolled to."""
        loads = 0
        worth_trying = self._reading.kind == "cards" and (self._loads_lazily or self.pages <= 2)
        while not (stop := await self._satisfied()):
            lazy = worth_trying and loads < _LAZY_LOADS_A_PAGE
            if not (self._reading.virtual or lazy) or not await self._scroll_on(patient=False):
                return None
            loads += self._reading.grew
            self._loads_lazily = True
        return stop

    async def _scroll_through(self) -> Stop:
        first_size = self._harvest.size
        while not (stop := await self._satisfied()):
            # A virtual list shows where a page ends only by loading the next.
            if self.pages >= self._max_pages + self._reading.virtual:
                self.pages = self._max_pages
                return self._at_limit
            since, grown = len(self._cursor.steps), self._harvest.size > first_size
            announced = self.evidence.total > self._harvest.size
            if not await self._scroll_on(patient=grown or announced or self._expects_more):
                stop = await self._why_no_more(since, Stop("end" if grown else "page"))
                if stop.reason == "page":
                    await self._cursor.scroll("back")
                return stop
            self.pages += self._reading.grew
        return stop

    async def _scroll_on(self, *, patient: bool) -> bool:
        """To the last item; failing that to the very end, which is where some pages listen."""
        for where in ("on", "end"):
            if self._reading.at_end:
                break
            await self._cursor.scroll(where)
            # A jump to the end would pass over the rows of a virtual list that is slow to draw.
            if await self._take("scroll", patient=self._reading.below > 0):
                return True
        return patient and await self._take("scroll", patient=True)

    async def _take(self, after: After, *, patient: bool) -> bool:
        """Adds what is new. A patient look allows for a spinner that no request accounts for."""
        polls = (_LATE_POLLS if after == "click" else 2) * patient
        for poll in range(polls + 1):
            await asyncio.sleep(_POLL_SECONDS if poll else 0)
            if await self._add(after):
                return True
            if not poll and await self._cursor.await_answers() and await self._add(after):
                return True
            if patient and not poll and await self._cursor.trouble(len(self._cursor.steps) - 1):
                break
        return False

    async def _add(self, after: After) -> bool:
        reading = await self._cursor.look(after)
        if reading and reading.virtual and after == "click" and not reading.appended:
            await self._cursor.scroll("start")
            reading = await self._cursor.look("nothing")
        self._lost = reading is None
        if reading is None:
            return False
        self._reading = reading
        self.evidence.saw(reading)
        return await self._harvest.add(reading, scrolled=after == "scroll")

    async def _satisfied(self) -> Stop | None:
        if await self._harvest.has_enough():
            return Stop("count")
        return Stop("row_limit", complete=False) if self._harvest.size >= MOST_ROWS else None

    async def _why_no_more(self, since: int, otherwise: Stop) -> Stop:
        """Nothing new came. That is the end only if nothing stands in the way."""
        trouble = await self._cursor.trouble(since)
        if trouble or await self._walled():
            return await self._obstacle(trouble or "")
        if self._lost:
            return Stop("lost", complete=False, detail=self._brief((await self._env.tab()).url))
        return otherwise

    async def _obstacle(self, problem: str) -> Stop:
        reason = "login" if await self._walled() else "error"
        return Stop(reason, complete=False, detail=self._brief(problem))

    async def _walled(self) -> bool:
        """A login box that stood beside the list from the start is not in the way."""
        try:
            wall = await self._env.wall()
        except ActionError:
            return False
        return wall is not None and (self._lost or wall != self._wall_at_start)

    def _brief(self, text: str) -> str:
        return shorten(self._env.scope.secrets.mask(text), 200)
