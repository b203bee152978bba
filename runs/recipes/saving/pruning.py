"""These functions tell the actions that mattered from dead ends. Where in doubt, one stays."""

import re
from dataclasses import replace
from itertools import pairwise

from ....nodes.agents import RENDERERS
from ....nodes.recorded import INDEX, RecordedAction, reads_a_list
from ....tools.net.addresses import site_of
from .marks import is_for_a_person, is_written
from .trace import RecordedTask, Trace, is_rendering, outputs

_ASKS = re.compile(
    r"\b(?:wh(?:at|o|ich|en|ere|y)|how|find|tell|read|look|check|summar\w+|list|report|compare)\b"
    r"|\?(?!\w)|[？吗哪谁查找读看]|多少|什么|告诉|总结|比较|统计|汇报|给我|\b(?:give|show) me\b",
    re.IGNORECASE,
)


def prune(trace: Trace, sources: set[str]) -> list[RecordedTask]:
    """Return the sub-tasks that mattered, each with the actions that did.

    `sources` are the ids of the datasets that values were taken from.
    """
    everything = [action for task in trace.tasks for action in task.actions]
    copied = {action for action in everything if outputs(action) & sources}
    needed = with_inputs(trace, _results(trace) | copied, everything)
    kept: list[RecordedTask] = []
    for task in reversed(trace.tasks):
        continued = any(later.tabs == task.tabs for later in kept)
        reports = not continued and _reports(trace, task, needed, kept)
        own = task.run_id == trace.run.id
        # What it did may have been its point, or a choice that a site remembers for a later one.
        acted = own and task.success and any(map(_leaves_a_mark, task.actions))
        asked = own and any(map(is_for_a_person, task.actions))
        if continued or reports or acted or asked or needed.intersection(task.actions):
            actions = _that_mattered(trace, task, needed, reports=reports)
            if actions or reports:
                kept.insert(0, replace(task, actions=actions, reports=reports))
    return kept


def with_inputs(
    trace: Trace, actions: set[RecordedAction], among: list[RecordedAction]
) -> set[RecordedAction]:
    """Return these actions, and those that made what they read."""
    makers = {made: action for action in among for made in outputs(action)}
    needed, waiting = set[RecordedAction](), list(actions)
    while waiting:
        if (action := waiting.pop()) not in needed:
            needed.add(action)
            waiting += [makers[name] for name in trace.inputs(action) if name in makers]
    return needed


def _results(trace: Trace) -> set[RecordedAction]:
    """Return the actions whose effect or product the user wanted for itself."""
    own = [task for task in trace.tasks if task.run_id == trace.run.id]
    own_actions = [action for task in own for action in task.actions]
    standing = [t for n, t in enumerate(own) if not _was_redone(t, own[n + 1 :])]
    results = {action for action in own_actions if action.result.writes or action.intent.risk}
    results |= {action for task in standing for action in task.actions if action.result.files}
    results |= {
        action for task in own if task.loop and _sends_rows(task) for action in task.actions
    }
    everything = [action for task in trace.tasks for action in task.actions]
    shown = with_inputs(trace, {a for a in results if is_rendering(a)}, everything)
    drawn = shown and not any(map(is_written, shown))
    used = {name for action in own_actions for name in trace.inputs(action)}
    for task in standing:
        makers = [action for action in task.actions if action.result.datasets]
        # Where a page shows the result, only a last query may have been for the answer too.
        for action in makers[-1:] if drawn else makers:
            again = any(_repeats(later, action) for later in makers[makers.index(action) + 1 :])
            stray = drawn and action.traits.effect != "queries" and shown.intersection(makers)
            if not (again or stray or used.intersection(action.result.datasets)):
                results.add(action)
    return results


def _sends_rows(task: RecordedTask) -> bool:
    """A loop that was never learnt may have sent something, for all that is known here."""
    ways = task.loop.learnt.ways if task.loop else []
    return not ways or any(way.sends for way in ways)


def _was_redone(task: RecordedTask, later: list[RecordedTask]) -> bool:
    failed = not (task.success and task.passed)
    return failed and any(
        t.agent == task.agent and t.success and t.tabs != task.tabs for t in later
    )


def _repeats(later: RecordedAction, action: RecordedAction) -> bool:
    """Say whether the same table was collected again, with no step between that could alter it."""
    targets = action.target, later.target
    return (
        bool(targets[0])
        and targets[0] == targets[1]
        and later.place.step == action.place.step + 1
        and later.place.position == 0
        and later.url == action.url
    )


def _reports(
    trace: Trace, task: RecordedTask, needed: set[RecordedAction], later: list[RecordedTask]
) -> bool:
    """Say whether the sub-task had to give words, which only a model can read afresh."""
    if (
        task.agent in RENDERERS
        or task.loop
        or task.run_id != trace.run.id
        or not (task.success and task.stage[2])
    ):
        return False
    if any(outputs(action) or action.intent.risk for action in needed.intersection(task.actions)):
        return False
    if any(is_written(action) for each in later for action in each.actions):
        return True
    if any(a.result.datasets for each in later if each.stage > task.stage for a in each.actions):
        return False  # It found the way for a later one.
    if _ASKS.search(trace.run.request.message):
        return True
    # A look at what a loop has entered is the planner's own check. A replay checks each row.
    is_check = any(
        each.loop and not each.loop.fields
        for each in trace.tasks
        if each.run_id == task.run_id and each.stage < task.stage
    )
    return not (is_check or any(map(_leaves_a_mark, task.actions)))


def _that_mattered(
    trace: Trace, task: RecordedTask, needed: set[RecordedAction], *, reports: bool
) -> list[RecordedAction]:
    last_needed = max((n for n, action in enumerate(task.actions) if action in needed), default=-1)
    feeds_prose = reports or any(is_written(action) for action in needed.intersection(task.actions))

    def matters(position: int, action: RecordedAction) -> bool:
        if action in needed or action.traits.effect == "asks":
            return action in needed or is_for_a_person(action)
        if action.result.datasets or action.result.files:
            return reports or (reads_a_list(action.traits) and action.result.changed)
        if action.traits.needs_model == "to read":
            return feeds_prose or position > last_needed
        return task.agent == "browser" or feeds_prose or action.may_write

    actions = [action for position, action in enumerate(task.actions) if matters(position, action)]
    if task.agent != "browser":
        return actions
    actions = [a for a, b in pairwise([*actions, None]) if a and not _is_overwritten(a, b)]
    if any(
        action.traits.uses_tabs
        for each in trace.tasks
        if each.tabs == task.tabs
        for action in each.actions
    ):
        return actions  # Tabs go by number, so none may be left out.
    vital = needed | {a for a in actions if a.traits.effect == "asks" or a.traits.needs_model}
    said = " ".join(trace.messages[task.run_id]).casefold()
    return _without_detours(_without_returns(actions, vital, said), vital, said)


def _is_overwritten(action: RecordedAction, following: RecordedAction | None) -> bool:
    if not following or not action.traits.effect == following.traits.effect == "types":
        return False
    same = action.call.arguments[INDEX] == following.call.arguments[INDEX]
    return same and not action.result.writes


def _leaves_a_mark(action: RecordedAction, said: str = "") -> bool:
    """Anything leaves a mark but looking, or following a link that the user did not name."""
    target = action.target
    if action.traits.effect == "presses" and target and target.role == "link":
        return (
            bool(action.result.writes)
            or not action.result.changed
            or bool(said and target.name.casefold() in said)
        )
    return action.may_write and action.traits.effect != "gathers"


def _without_returns(
    actions: list[RecordedAction], vital: set[RecordedAction], said: str
) -> list[RecordedAction]:
    """Leave out each link that was followed and come back from, with nothing gained."""
    kept: list[RecordedAction] = []
    for action in actions:
        start = len(kept) - 1
        while start >= 0 and kept[start].traits.effect == "waits":
            start -= 1
        left = kept[start] if action.traits.effect == "returns" and start >= 0 else None
        opened = left and (
            left.traits.effect == "opens" or (left.may_write and left.url != action.url)
        )
        if left and opened and left not in vital and not _leaves_a_mark(left, said):
            del kept[start:]
        else:
            kept.append(action)
    return kept


def _without_detours(
    actions: list[RecordedAction], vital: set[RecordedAction], said: str
) -> list[RecordedAction]:
    """Leave out each visit that led nowhere before another address was opened."""
    if any(action.traits.effect == "returns" for action in actions):
        return actions
    kept: list[RecordedAction] = []
    visit: list[RecordedAction] = []
    for action in actions:
        if action.traits.effect == "opens":
            site = site_of(action.call.arguments.get("url", ""))
            marked = (each for each in visit if _leaves_a_mark(each, said))
            if vital.intersection(visit) or any(not site or _is_akin(a.url, site) for a in marked):
                kept += visit
            visit = []
        visit.append(action)
    return kept + visit


def _is_akin(url: str, site: str) -> bool:
    """Say whether the two may share cookies."""
    return site_of(url) in ("", site)
