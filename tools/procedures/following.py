"""Code's work on one row: which step comes next, and whether the page bears it out."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ...domain.actions import Call, Intent, Traits, Write
from ...domain.errors import ActionError
from ...domain.pages import Page
from ...domain.procedures import READ, FieldMap, Learnt, RowEnding
from .bindings import ADDRESS_ARGUMENT
from .copies import stood_on
from .endings import empty_cells, fits
from .fields import read_field, unfamiliar
from .formats import Row
from .forms import Entered, check_fields, check_form, check_target
from .lessons import TakenAction, Unsure
from .outcomes import Outcome
from .plans import Plan, Planned, plan
from .surface import Surface
from .ways import CHECKED

_PATIENCE, _LONG_PATIENCE, _PAUSE = 1.5, 10.0, 0.25

Found = dict[str, tuple[str | None, Page]]
"""Each field's text, and the page that it was read on."""


class Finished(NamedTuple):
    ending: RowEnding
    outcome: Outcome


@dataclass
class Following:
    """Every way that agrees with what has been done so far stays in the running."""

    row: Row
    parameters: Mapping[str, str]
    today: date
    surface: Surface
    traits: Mapping[str, Traits]
    """The traits of the actions on offer, by name."""
    done: list[Planned] = field(default_factory=list)
    actions: list[TakenAction] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    found: Found = field(default_factory=dict)
    in_hand: Planned | None = None
    sent_from: Page | None = None
    broken: str | None = None
    """Why the last action failed. Only the ending of a failure can follow it."""
    _writes: list[Write] = field(default_factory=list)
    _entered: list[Entered] = field(default_factory=list)
    _stale: list[str | None] | None = None
    """What the fields showed before the row's own values had been asked for."""
    _address: str = ""
    """Where the action in hand began."""
    _page: Page | None = None
    _since: float = field(default_factory=time.monotonic)

    def plans(self, learnt: Learnt) -> list[Plan]:
        """Return the ways that can go on from here, or raise Unsure."""
        plans, reason = [], Unsure("Nothing has been learnt for a row like this.")
        for way in learnt.ways:
            try:
                plans.append(plan(way, {**self.parameters, **self.row}, self.today))
            except Unsure as error:
                reason = error
        if plans := [each for each in plans if each.steps[: len(self.done)] == self.done]:
            return plans
        raise reason

    def first_address(self, learnt: Learnt) -> str:
        with suppress(Unsure):
            for first in self.plans(learnt)[0].steps[:1]:
                return str(first.arguments.get(ADDRESS_ARGUMENT, ""))
        return ""

    async def advance(self, learnt: Learnt) -> Call | Finished:
        """Return the next action, or how the row has ended. Raises ActionError if nothing fits."""
        for ending in learnt.endings if not self.done else ():
            if ending.empty and ending.empty == empty_cells(self.row):
                return Finished(ending, Outcome(self.row, Page()))
        plans = self.plans(learnt)
        patience = _LONG_PATIENCE if any(each.way.patient for each in plans) else _PATIENCE
        while True:
            self._page, problems = None, []
            for each in plans if self.broken is None else ():
                try:
                    return await self._go_on(each, learnt, may_wait=patience == _LONG_PATIENCE)
                except ActionError as error:
                    problems.append(error)
            if not self.done:
                raise problems[0] if problems else ActionError(self.broken)
            outcome = await self._outcome()
            if ending := _ending(learnt, outcome, success=False):
                return Finished(ending, outcome)
            is_final = not 200 <= outcome.page.status < 400 or not self.surface.may_change
            hopeless = is_final or all(isinstance(problem, Unsure) for problem in problems)
            if hopeless or time.monotonic() > self._since + patience:
                raise problems[0] if problems else ActionError(self.broken)
            await asyncio.sleep(_PAUSE)
            if self.sent_from is None:  # The reply to a form is not found by scrolling.
                await self.surface.nudge()

    def note(self, taken: TakenAction, problem: str | None) -> None:
        """Take in how the action in hand went."""
        assert self.in_hand is not None
        taken.page, taken.failed = len(self.pages) - 1, problem is not None
        self.actions.append(taken)
        self.done.append(self.in_hand)
        self._writes += taken.writes if self.in_hand.step.sends else []
        self.broken, self._since = problem, time.monotonic()
        if self.in_hand.step.enters:
            self._entered.append(Entered(self.in_hand, taken.call, taken.traits))
        elif self.in_hand.step.sends or self._address != self.surface.address:
            self._entered = []

    def is_unusual(self, learnt: Learnt) -> bool:
        """Say whether a page had something new on it that could be mistaken for a field."""
        pairs = self.found.items()
        return any(unfamiliar(learnt.fields[name], page, self.row) for name, (_, page) in pairs)

    async def _go_on(self, way: Plan, learnt: Learnt, *, may_wait: bool) -> Call | Finished:
        found, passed, rest = dict(self.found), [], way.steps[len(self.done) :]
        for at, planned in enumerate(rest):
            if planned.do == READ:
                found |= await self._read(planned, learnt, may_wait=may_wait)
            elif call := await self._aim(planned, learnt, rest[at + 1 :]):
                self.found, self.in_hand, self._address = found, planned, self.surface.address
                self.done += passed
                return call
            passed.append(planned)
        outcome = await self._outcome()
        if not (ending := _ending(learnt, outcome, success=True)):
            raise ActionError("The page is not like those of the rows that went well.")
        if _ending(learnt, outcome, success=False):
            raise Unsure("The page is also like those of the rows that failed.")
        self.found = found
        return Finished(ending, outcome)

    async def _read(self, planned: Planned, learnt: Learnt, *, may_wait: bool) -> Found:
        page = await self._look()
        values = _values(planned, learnt, page, self.row)
        if values == self._stale:
            raise ActionError("The page still shows what it showed before this row was asked for.")
        if None in values and may_wait and time.monotonic() < self._since + _LONG_PATIENCE / 2:
            raise ActionError("A value is missing, and may yet come.")
        return {name: (value, page) for name, value in zip(planned.reads, values, strict=True)}

    async def _aim(self, planned: Planned, learnt: Learnt, later: list[Planned]) -> Call | None:
        """Point the step at the page, and check all that can be checked before it runs."""
        step, surface = planned.step, self.surface
        if (traits := self.traits.get(planned.do)) is None:
            raise Unsure(f"The action {planned.do} is not on offer.")
        if self.done and any(each.seen for each in (planned, *later)):
            await self._look()
        for text in planned.seen:
            if not stood_on([page.text for page in self.pages], text):
                raise ActionError(f"No page of this row shows {text!r}, as the others did.")
        call = Call(name=planned.do, arguments=planned.arguments)
        if element := step.find.get("element"):
            if not traits.elements:
                raise Unsure(f"The action {planned.do} takes no element.")
            index = await surface.find(element, planned.name, planned.context)
            call.arguments[traits.elements[0]] = index
            is_on = planned.ticked is not None and await surface.shown_by(index) == CHECKED
            if planned.ticked == is_on:
                self._entered.append(Entered(planned, call, traits))
                return None
        elif call.arguments.keys() & {*traits.elements}:
            raise Unsure("The step points at an element by its number.")
        if not traits.reads_only:
            await self._check(planned, await surface.environment.inspect(call))
        if self._entered and not step.enters and later and later[0].do == READ:
            with suppress(ActionError):
                self._stale = _values(later[0], learnt, await self._look(), self.row)
        if step.sends:
            self.sent_from = await self._look()
        return call

    async def _check(self, planned: Planned, intent: Intent) -> None:
        step = planned.step
        check_target(planned, intent)
        if not step.enters and (step.sends or intent.sends != "nothing" or intent.form):
            await check_fields(self._entered, self.surface)
            if step.sends:
                entered = [each.name.text for each in self.done if each.step.enters and each.name]
                check_form(step, entered, intent, await self._look())

    async def _look(self) -> Page:
        if self._page is None:
            self._page = await self.surface.page()
            # While a page is waited for, only its latest state is kept.
            self.pages[(self.actions[-1].page + 1 if self.actions else 0) :] = [self._page]
        return self._page

    async def _outcome(self) -> Outcome:
        was_sent = any(each.step.sends for each in self.done)
        return Outcome(
            self.row, await self._look(), self.sent_from if was_sent else None, self._writes
        )


def _values(planned: Planned, learnt: Learnt, page: Page, row: Row) -> list[str | None]:
    return [read_field(n, learnt.fields.get(n, FieldMap()), page, row) for n in planned.reads]


def _ending(learnt: Learnt, outcome: Outcome, *, success: bool) -> RowEnding | None:
    return next((e for e in learnt.endings if e.success == success and fits(e, outcome)), None)
