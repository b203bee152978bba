"""These functions read the actions that a run carried out back from its journal."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..domain.actions import Call, Intent, Target, Traits
from ..domain.journal import Answered, CardColumns, Decision, Performed, Place, Started
from ..domain.procedures import Part
from ..store.journal import Journal
from .records import past_steps
from .traits import traits_of

INDEX = "index"
"""This is the argument that points at an action's main element."""


@dataclass(eq=False)
class RecordedAction:
    place: Place
    call: Call
    result: Performed
    traits: Traits = field(default_factory=Traits)
    intent: Intent = field(default_factory=Intent)
    may_write: bool = False
    walled: bool = False
    """The page that led to it showed a login or a verification."""
    url: str = ""
    title: str = ""
    """The address and the title are those of the page on which it began."""
    cards: CardColumns | None = None
    answer: str = ""

    @property
    def target(self) -> Target | None:
        return self.intent.targets.get(INDEX)

    @property
    def problem(self) -> str | None:
        if self.result.error:
            return self.result.text
        failed = (f"{w.what} failed ({w.detail})." for w in self.result.writes if not w.ok)
        return next(failed, None)

    def is_like(self, other: "RecordedAction") -> bool:
        """Indexes differ after a restart, so calls that have targets are compared by those."""
        if self.call.name != other.call.name or self.intent.targets != other.intent.targets:
            return False
        return bool(self.intent.targets) or self.call == other.call


def fills_a_field(traits: Traits) -> bool:
    return traits.effect in ("types", "chooses")


def reads_a_list(traits: Traits) -> bool:
    return traits.effect == "gathers" and bool(traits.elements)


def part_of(argument: str) -> Part:
    """Return what a recipe calls the element that this argument points at."""
    return "element" if argument == INDEX else argument  # pyright: ignore[reportReturnType]


def argument_of(part: Part) -> str:
    return INDEX if part == "element" else part


def action_at(journal: Journal, agent: str, place: Place) -> RecordedAction | None:
    """Return the action, or None if it never began."""
    if (start := journal.get(Started, place)) is None:
        return None
    answered = journal.get(Answered, label=place.id)
    return RecordedAction(
        place=place,
        result=journal.get(Performed, place) or Performed(text="", outcome_unknown=True),
        traits=traits_of(agent, start.call.name),
        walled=journal.require(Decision, place.of_step).walled,
        cards=journal.get(CardColumns, place),
        answer=(answered and answered.answer) or "",
        **dict(start),
    )


def begun_actions(
    journal: Journal, agent: str, last: Place, first: int = 0
) -> list[RecordedAction]:
    """Return a task's actions from the step `first` to that of `last`, except the ending one."""
    found = (
        action_at(journal, agent, Place(last.task, step.number, position))
        for step in past_steps(journal, last, first)
        for position in range(len(step.decision.calls))
    )
    return [action for action in found if action and action.traits.effect != "ends"]


def successful(begun: list[RecordedAction]) -> Iterator[RecordedAction]:
    """Yield the actions that went well. One that was cut off and done again counts once."""
    actions = [action for action in begun if not action.problem]
    for number, action in enumerate(actions, 1):
        if not (action.result.outcome_unknown and any(map(action.is_like, actions[number:]))):
            yield action
