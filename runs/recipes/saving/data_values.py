"""A value that may have come from data never stays a constant: it is bound, or a model's to find.

A dataset of one row is bound cell by cell if each value has one sure reading. A single pick, such
as the top row's link, is a step for the model. Anything else leaves the rest of the task to it.
"""

import re
from dataclasses import dataclass, field, replace

from ....nodes.agents import RENDERERS
from ....nodes.recorded import RecordedAction
from ....tools.procedures.blanks import names_in
from ....tools.procedures.columns import record_of
from ....tools.procedures.text import contains
from .binding import bound_arguments
from .copies import computes, entered_texts
from .origins import Origins
from .trace import RecordedTask, Trace, outputs

_GAP = "…"


@dataclass
class DataValues:
    tasks: list[RecordedTask] = field(default_factory=list)
    bound: dict[RecordedAction, dict[str, str]] = field(default_factory=dict)
    """The templates of an action's arguments, whose blanks name a dataset by its id."""
    picked: set[RecordedAction] = field(default_factory=set)
    """These actions hold a value that the model must choose again."""


def sources_of(origins: Origins, tasks: list[RecordedTask]) -> set[str]:
    """Return the ids of the datasets that these tasks may have taken values from."""
    actions = [action for task in tasks for action in task.actions]
    copied = {min(found, key=_age) for action in actions if (found := origins.copies(action))}
    doubtful = (a for a in actions if origins.is_doubtful(a) and not origins.copies(a))
    return copied | {name for action in doubtful for name in origins.datasets_before(action)[-1:]}


def without_constants(
    trace: Trace, origins: Origins, tasks: list[RecordedTask], said: str
) -> DataValues:
    values, visits = DataValues(), origins.visits(tasks)
    takers = {
        action
        for task in tasks
        for action in task.actions
        if not computes(action) and action.traits.needs_model != "to write"
        if action in visits or origins.copies(action) or origins.is_doubtful(action)
    }
    values.picked = {a for task in tasks for a in task.actions if computes(a) and origins.copies(a)}
    waiting = list(tasks)
    while waiting:
        task = waiting.pop(0)
        own = [action for action in task.actions if action in takers]
        ticks = [action for action in task.actions if origins.is_a_tick(action)]
        if not (own or ticks):
            values.tasks.append(task)
        elif own and not visits & {*own} and (bound := _bind(trace, origins, task, own, said)):
            values.tasks.append(bound[0])
            values.bound |= bound[1]
        elif len(takers) == 1 and own and not ticks and not entered_texts(own[0]):
            values.tasks.append(task)
            values.picked.add(own[0])
        else:
            start = min(map(task.actions.index, [*own, *ticks]))
            values.tasks.append(_left_to_model(trace, origins, task, start, waiting, takers))
    return values


def _age(dataset_id: str) -> tuple[int, str]:
    return len(dataset_id), dataset_id


def _bind(
    trace: Trace, origins: Origins, task: RecordedTask, takers: list[RecordedAction], said: str
) -> tuple[RecordedTask, dict[RecordedAction, dict[str, str]]] | None:
    sources = sources_of(origins, [replace(task, actions=takers)])
    if len(sources) != 1 or len((dataset := trace.datasets[min(sources)]).rows) != 1:
        return None
    record = record_of(dataset.id, dataset)
    bound = {action: bound_arguments(action, record, said) or {} for action in takers}
    if not all(bound.values()):
        return None
    used = {name for each in bound.values() for text in each.values() for name in names_in(text)}
    # A cell that no step entered may be why a box was ticked, or why a field was left alone.
    unused = {name: cell.text for name, cell in record.items() if name not in used}
    if any(re.search(r"[{}]", name) for name in unused):
        return None
    task = replace(task, assumes=unused if any(map(entered_texts, takers)) else {})
    task.goal = _scrubbed(trace, origins, [task], takers)
    return task, bound


def _left_to_model(
    trace: Trace,
    origins: Origins,
    task: RecordedTask,
    start: int,
    later: list[RecordedTask],
    takers: set[RecordedAction],
) -> RecordedTask:
    """Cut the task off at `start`. Tasks that only did further rows, or joined them, go with it."""
    merged, dropped = [task], task.actions[start:]
    while later and _belongs(trace, later[0], task, dropped, takers):
        merged.append(later.pop(0))
        dropped += merged[-1].actions
    tabs = {each.tabs for each in merged if each.agent == task.agent}
    later[:] = [replace(each, tabs=task.tabs) if each.tabs in tabs else each for each in later]
    wanted = {name for each in later for action in each.actions for name in trace.inputs(action)}
    used = {name for action in dropped for name in trace.inputs(action)}
    products = [action for action in dropped if outputs(action) & wanted]
    last = [action for action in dropped if {*action.result.datasets} - used][-1:]
    goal = _scrubbed(trace, origins, merged, [action for action in dropped if action in takers])
    return replace(
        task, goal=goal, actions=task.actions[:start], reports=False, left_to_model=products or last
    )


def _belongs(
    trace: Trace,
    task: RecordedTask,
    first: RecordedTask,
    dropped: list[RecordedAction],
    takers: set[RecordedAction],
) -> bool:
    if task.loop or task.agent in RENDERERS:
        return False
    made = {name for action in dropped for name in action.result.datasets}
    joins = any(len(trace.inputs(action) & made) > 1 for action in task.actions)
    if task.agent != first.agent:
        return joins and all(map(computes, task.actions))
    return joins or bool(takers.intersection(task.actions))


def _scrubbed(
    trace: Trace, origins: Origins, tasks: list[RecordedTask], takers: list[RecordedAction]
) -> str:
    """Return the tasks' goals without the old values, and with the ids of their datasets."""
    sources = sorted(sources_of(origins, [replace(tasks[0], actions=takers)]), key=_age)
    said = " ".join(trace.messages[trace.run.id])
    old = {str(v) for name in sources for row in trace.datasets[name].rows for v in row if v}
    old |= {text for action in takers for text in origins.unexplained(action)}
    old |= {str(action.call.arguments.get("url") or "") for action in takers}
    goals = []
    for goal in (task.goal for task in tasks if task is tasks[0] or task.stage[2]):
        for value in sorted((v for v in old if len(v) > 1 and v in goal), key=len, reverse=True):
            if contains(goal, value) and not contains(said, value):
                goal = goal.replace(value, _GAP)
        goals.append(re.sub(rf"{_GAP}(?:\W*{_GAP})+", _GAP, goal))
    unnamed = ", ".join(name for name in sources if not contains(" ".join(goals), name))
    return " ".join(dict.fromkeys(goals)) + f" ({unnamed})" * bool(unnamed)
