"""The actions that a run carried out, read back from its journal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...domain.actions import Call, Intent
from ...domain.journal import Answered, CardColumns, Decision, Performed, Place, Started
from ...domain.recipes import Part
from ...nodes.records import past_steps
from ...store.journal import Journal

RENDER = "render"
"""The one step of a table's, chart's or document's task."""
FILLS = ("input_text", "select_option")
PASSIVE = ("scroll", "scroll_to_text", "wait")


@dataclass(eq=False)
class Deed:
    place: Place
    call: Call
    result: Performed
    intent: Intent = field(default_factory=Intent)
    may_write: bool = False
    walled: bool = False
    """The page that led to it showed a login or a verification."""
    url: str = ""
    title: str = ""
    """Of the page on which it began."""
    cards: dict[str, Any] = field(default_factory=dict)
    answer: str = ""

    @property
    def problem(self) -> str | None:
        if self.result.error:
            return self.result.text
        failed = (f"{w.what} failed ({w.detail})." for w in self.result.writes if not w.ok)
        return next(failed, None)

    @property
    def is_uncertain(self) -> bool:
        """The process ended while it ran."""
        return self.result.outcome_unknown

    def is_like(self, other: "Deed") -> bool:
        """Indexes differ after a restart, so calls that have targets are compared by those."""
        if self.call.name != other.call.name or self.intent.targets != other.intent.targets:
            return False
        return bool(self.intent.targets) or self.call == other.call


def part_of(argument: str) -> Part:
    """What a recipe calls the element that this argument points at."""
    return "element" if argument == "index" else argument  # pyright: ignore[reportReturnType]


def argument_of(part: Part) -> str:
    return "index" if part == "element" else part


def deed_at(journal: Journal, place: Place) -> Deed | None:
    """None if the action never began."""
    start, result = journal.get(Started, place), journal.get(Performed, place)
    if not (start and result):
        return None
    answered = journal.get(Answered, label=place.id)
    return Deed(
        place=place,
        result=result,
        walled=journal.require(Decision, place.of_step).walled,
        cards=dict(journal.get(CardColumns, place) or {}),
        answer=(answered and answered.answer) or "",
        **dict(start),
    )


def deeds_of(journal: Journal, task: str, last: int, first: int = 1) -> Iterator[Deed]:
    """Those that went well, apart from `done`. One that was cut off and done again counts once."""
    found = (
        deed_at(journal, Place(task, step.number, position))
        for step in past_steps(journal, Place(task, last), first)
        for position in range(len(step.decision.calls))
    )
    deeds = [deed for deed in found if deed and not deed.problem and deed.call.name != "done"]
    for number, deed in enumerate(deeds, 1):
        if not (deed.is_uncertain and any(map(deed.is_like, deeds[number:]))):
            yield deed
