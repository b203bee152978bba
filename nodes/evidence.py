"""What code can establish about a run's work, whatever the model says."""

from collections.abc import Sequence

from ..domain.datasets import DatasetOutline
from ..domain.writes import still_failed
from .agents import RENDERERS
from .context import RunContext
from .deliverables import missing_deliverables
from .records import FinishedTask, all_results, finished_tasks
from .rows.unfinished import rows_left_undone


def failed_writes(context: RunContext, task: str | None = None) -> list[str]:
    """Describe each write that failed and did not succeed later, and each job with rows left."""
    failed = still_failed(w for result in all_results(context.journal, task) for w in result.writes)
    writes = [context.say("failed_write", what=write.what, detail=write.detail) for write in failed]
    return writes + rows_left_undone(context, task)


def accepted_writes(context: RunContext, task: str) -> list[str]:
    results = all_results(context.journal, task)
    return [*dict.fromkeys(write.what for each in results for write in each.writes if write.ok)]


def is_settled(
    context: RunContext, finished: FinishedTask, datasets: Sequence[DatasetOutline]
) -> bool:
    """Say whether code can judge a sub-task alone: it failed, or code made all that it hands over.

    A claim in words, and data that is in doubt or came from a model, need the model's opinion.
    """
    task, report = finished
    if not report.success or failed_writes(context, task["id"]):
        return True
    if task["agent"] in RENDERERS or task.get("loop"):
        return True
    made = [dataset for dataset in datasets if dataset.id in report.datasets]
    return bool(made) and not (
        dataset_doubts(context, made)
        or any(column.origin == "model" for dataset in made for column in dataset.columns)
        or any(result.outcome_unknown for result in all_results(context.journal, task["id"]))
    )


def dataset_doubts(context: RunContext, datasets: Sequence[DatasetOutline]) -> list[str]:
    doubts = []
    for dataset in datasets:
        if not dataset.row_count:
            doubts.append(context.say("empty_dataset", id=dataset.id))
        if not dataset.complete:
            notes = " ".join(dataset.notes)
            doubts.append(context.say("partial_dataset", id=dataset.id, notes=notes))
        if dataset.unverified:
            doubts.append(context.say("unverified", id=dataset.id, count=dataset.unverified))
    return doubts


async def undelivered(context: RunContext) -> list[str]:
    """Describe what was declared and does not exist, or else a page that could not be made."""
    missing = [
        context.say(f"missing_{name}" if name in RENDERERS else "missing_file", format=name.upper())
        for name in await missing_deliverables(context)
    ]
    renders = [each for each in finished_tasks(context.journal) if each.task["agent"] in RENDERERS]
    if renders and not missing and not any(each.report.success for each in renders):
        return [context.say("failed_render", agent=renders[-1].task["agent"])]
    return missing
