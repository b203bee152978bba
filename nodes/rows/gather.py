"""The `gather` node: make the job's dataset, and report to the planner."""

from itertools import islice
from typing import Any

from ...domain.datasets import Dataset
from ...domain.events import DatasetMade, TaskEnded
from ...domain.jobs import JobEnded, Tally
from ...domain.journal import Place, Report
from ...domain.language import Language
from ...domain.state import RowsState
from ..context import RunContext
from ..markdown import excerpt
from .results import result_of
from .running import RunningJob, forget_job, running_job
from .unfinished import tally_of
from .words import say, tallied

_MOST_ROWS_NAMED = 8


async def gather(state: RowsState, context: RunContext) -> dict[str, Any]:
    task, journal, workspace = state["task"], context.journal, context.scope.workspace
    running, place = await running_job(context, task), Place(task["id"])
    if ended := journal.get(JobEnded, place):
        result = await workspace.dataset(ended.result)
    else:
        result = await workspace.add_dataset(await _result(context, running))
        loop = running.job.loop.model_copy(update={"learnt": running.knowledge.learnt})
        ended = JobEnded(job=running.key, result=result.id, tally=tally_of(result), loop=loop)
        made = DatasetMade(
            step=task["round"],
            content=excerpt(result.title),
            task=task["id"],
            id=result.id,
            rows=len(result.rows),
        )
        await journal.record(place, ended, running.progress(), made)
    for lane in running.lanes:
        if lane.surface:
            await lane.surface.close()
    text, success = _report(running.job.language, result, ended.tally), ended.tally.all_done
    report = Report(success=success, text=text, steps=1, datasets=[result.id], files=[])
    note = TaskEnded(
        step=task["round"], content=excerpt(text), task=task["id"], success=success, steps=1
    )
    await journal.record(place, report, note)
    forget_job(context, task)
    return {}


async def _result(context: RunContext, running: RunningJob) -> Dataset:
    workspace, today = context.scope.workspace, context.scope.now().date()
    why = running.why_stopped(context.journal)
    why = why and say(running.job.language, why)
    return await result_of(
        workspace.store,
        workspace.session_id,
        running.key,
        running.job,
        today,
        is_over=True,
        why=why,
    )


def _report(language: Language, result: Dataset, tally: Tally) -> str:
    undone = ((n, row) for n, row in enumerate(result.rows, 1) if row[-2] != "done")
    lines = [
        say(language, "row", row=number, status=row[-2], note=excerpt(str(row[-1] or ""), 200))
        for number, row in islice(undone, _MOST_ROWS_NAMED)
    ]
    return "\n".join(
        [say(language, "report", counts=tallied(language, tally), result=result.id), *lines]
    )
