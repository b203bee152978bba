"""Reading a run's past steps and finished sub-tasks from its journal."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..domain.actions import Call
from ..domain.journal import Briefing, Decision, Performed, Place, Report, Started, Withheld
from ..domain.state import SubTask
from ..prompts import compact_json, prompt
from ..store.journal import Journal

ACTING = ContextVar[Place]("acting")
"""The action that is running, for whoever answers the questions that it asks."""

_NAME_CHARACTERS = 40


@dataclass(frozen=True)
class PastStep:
    number: int
    decision: Decision
    results: list[tuple[Call, Performed]]
    """Each action that ran, with its result."""
    labels: dict[int, str] = field(default_factory=dict)
    """What the elements that it acted on were called, by index."""

    @cached_property
    def reply(self) -> str:
        return compact_json(self.decision.as_reply())


class FinishedTask(NamedTuple):
    task: SubTask
    report: Report


# A step cannot change once the next has been decided, so it is read only once from then on.
_closed_steps = WeakKeyDictionary[Journal, dict[Place, PastStep]]()


def place_of(task: SubTask, step: int = 0, position: int = 0) -> Place:
    return Place(task["id"], step, position, task.get("row", 0))


def past_steps(journal: Journal, last: Place, first: int = 1) -> list[PastStep]:
    """Return the steps of a task, or of its row, from the step `first` to that of `last`.

    Step 0 is the opening of an address by code.
    """
    closed, steps = {} if last.row else _closed_steps.setdefault(journal, {}), []
    for number in range(max(first, 0), last.step + 1):
        place = last.of_step._replace(step=number)
        if step := closed.get(place) or _read_step(journal, place):
            steps.append(step)
            if place not in closed and journal.has(Decision, place._replace(step=number + 1)):
                closed[place] = step
    return steps


def _read_step(journal: Journal, place: Place) -> PastStep | None:
    if not (decision := journal.get(Decision, place)):
        return None
    results = [
        (call, result)
        for position, call in enumerate(decision.calls)
        if (result := journal.get(Performed, place._replace(position=position)))
    ]
    if journal.has(Withheld, place):
        for _, result in results:
            result.shown = result.text = prompt("withheld")
        return PastStep(place.step, decision, results)
    begun = (journal.get(Started, place._replace(position=n)) for n in range(len(results)))
    labels = {
        index: target.name
        for started in begun
        if started
        for argument, target in started.intent.targets.items()
        if isinstance(index := started.call.arguments.get(argument), int)
    }
    return PastStep(place.step, decision, results, labels)


def element_name(label: str, index: int) -> str:
    """Name an element as a model that is held to a schema does."""
    return f"{label[:_NAME_CHARACTERS].strip()} [{index}]".strip()


def all_results(journal: Journal, task: str | None = None, row: int = 0) -> list[Performed]:
    """Return the results of one task's actions, or of the run's, in the order of their coming."""
    return sorted(journal.all(Performed, task, row), key=lambda result: result.at)


def finished_tasks(journal: Journal) -> list[FinishedTask]:
    """Return the sub-tasks that have handed back a report, in the order of their delegation."""
    finished = [
        FinishedTask(journal.require(Briefing, place).sub_task, report)
        for place, report in journal.placed(Report)
    ]
    return sorted(finished, key=lambda each: (each.task["round"], each.task["position"]))
