"""How every branch ends: with a report, failure included."""

from typing import Any

from ...domain.events import TaskEnded
from ...domain.journal import Place, Report
from ...domain.state import SubTask
from ..context import RunContext
from ..markdown import excerpt
from ..records import all_results


async def hand_over(
    context: RunContext, task: SubTask, steps: int, *, success: bool, text: str
) -> dict[str, Any]:
    results = all_results(context.journal, task["id"])
    report = Report(
        success=success,
        text=context.clean(text),
        steps=steps,
        datasets=[dataset for result in results for dataset in result.datasets],
        files=[file for result in results for file in result.files],
    )
    step = task["round"] or max(steps, 1)
    note = TaskEnded(
        step=step, content=excerpt(report.text), task=task["id"], success=success, steps=steps
    )
    await context.journal.record(Place(task["id"]), report, note)
    return {"turn": "done"}
