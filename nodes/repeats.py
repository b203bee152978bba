"""Noticing, across sub-tasks, that the planner asks for the same thing and gets nothing new."""

from collections.abc import Iterator, Mapping

from ..domain.datasets import DatasetOutline
from ..domain.journal import PLANNER, Decision, Performed, Place, Started
from ..domain.state import SubTask
from ..prompts import compact_json
from ..store.journal import Journal
from .context import RunContext
from .progress import fingerprint
from .records import finished_tasks

_MOST_TRIES = 2
_Outlines = Mapping[str, DatasetOutline]


def is_same_work(one: SubTask, other: SubTask) -> bool:
    return _work(one) == _work(other)


async def is_spent(context: RunContext, task: SubTask) -> bool:
    """Say whether this work has been tried twice since the run last learnt anything new."""
    journal = context.journal
    tries = [each for each, _ in finished_tasks(journal) if is_same_work(each, task)]
    if len(tries) < _MOST_TRIES:
        return False
    since = tries[-_MOST_TRIES]["round"], tries[-_MOST_TRIES]["position"]
    decided = journal.get(Decision, Place(PLANNER, since[0]))
    if decided and decided.heard < await context.inputs_so_far():
        return False
    outlines = {dataset.id: dataset for dataset in await context.scope.workspace.datasets()}
    found = [*_found(journal, outlines)]
    return {mark for _, mark in found} == {mark for when, mark in found if when <= since}


def _work(task: SubTask) -> tuple[str, bool, list[str]]:
    return task["agent"], task.get("loop", False), task["goal"].casefold().split()


def _found(journal: Journal, outlines: _Outlines) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield a mark for each page and result of the run, with the planner's call that led to it."""
    for task, report in finished_tasks(journal):
        when = task["round"], task["position"]
        yield from ((when, step.seen) for step in journal.all(Decision, task["id"]) if step.seen)
        yield from ((when, mark) for _, mark in _results(journal, task["id"], outlines))
        yield from ((when, _content(outlines, name)) for name in report.datasets)
    for place, mark in _results(journal, PLANNER, outlines):
        yield (place.step, place.position), mark


def _results(journal: Journal, task: str, outlines: _Outlines) -> Iterator[tuple[Place, str]]:
    """Yield what each action brought. A failure and an agent's own last words bring nothing."""
    for place, started in journal.placed(Started, task):
        result = journal.get(Performed, place)
        if result is None or result.error or result.success is not None:
            continue
        if result.datasets:
            yield from ((place, _content(outlines, name)) for name in result.datasets)
        else:  # A file that is made again may get another name, so its call stands for it.
            yield (
                place,
                fingerprint(started.call.model_dump_json() if result.files else result.text),
            )


def _content(outlines: _Outlines, name: str) -> str:
    """Describe a dataset without its id, which is new each time."""
    if (outline := outlines.get(name)) is None:
        return name
    return compact_json([[c.name for c in outline.columns], outline.row_count, outline.sample])
