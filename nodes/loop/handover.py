"""How every branch ends: with a report, failure included."""

from typing import Any

from ...domain.events import TaskEnded
from ...domain.journal import Report
from ...domain.state import SubTask
from ...tools.figures.check import print_references
from ...tools.figures.sources import Sources
from ..context import RunContext
from ..markdown import excerpt
from ..records import all_results, place_of


async def hand_over(
    context: RunContext, task: SubTask, steps: int, *, success: bool, text: str
) -> dict[str, Any]:
    results = all_results(context.journal, task["id"], task.get("row", 0))
    report = Report(
        success=success,
        text=context.clean(text),
        steps=steps,
        datasets=[dataset for result in results for dataset in result.datasets],
        files=[file for result in results for file in result.files],
    )
    step = task["round"] or max(steps, 1)
    sources = Sources(context.scope.goal, context.scope.language)
    printed, _ = await print_references(context.scope, report.text, sources)
    note = TaskEnded(
        step=step, content=excerpt(printed), task=task["id"], success=success, steps=steps
    )
    await context.journal.record(place_of(task), report, note)
    return {"turn": "done"}
