"""What every part of a run is told about the errand and about the work so far."""

from collections.abc import Sequence

from ..domain.datasets import DatasetOutline, still_relevant
from ..domain.events import TaskStarted
from ..domain.journal import Briefing, Errand, Place
from ..domain.state import SubTask
from ..prompts import prompt
from .budget import clip, tokens
from .context import RunContext
from .markdown import excerpt
from .records import FinishedTask, finished_tasks


def errand(context: RunContext) -> str:
    """Return the user's message, with the conversation before it and the attachments."""
    return context.journal.require(Errand).text


async def findings(context: RunContext, finished: Sequence[FinishedTask], budget: int) -> str:
    """Describe what each of the sub-tasks handed back, within a budget that they share."""
    shown = finished[-max(budget // 150, 1) :]
    share = budget // max(len(shown), 1)
    entries = [{**task, **dict(report), "text": clip(report.text, share)} for task, report in shown]
    files = [f for f in await context.scope.workspace.files() if f.kind != "result"]
    return prompt("findings", tasks=entries, omitted=len(finished) - len(shown), files=files[-20:])


def describe(datasets: Sequence[DatasetOutline], budget: int, *, every: bool = False) -> str:
    """Describe the newest datasets that still matter and fit, and name some of the rest."""
    shown: list[DatasetOutline] = []
    for dataset in reversed(datasets if every else still_relevant(datasets)):
        budget -= tokens(prompt("datasets", datasets=[dataset]))
        if shown and budget < 0:
            break
        shown.insert(0, dataset)
    described = {dataset.id for dataset in shown}
    older = [dataset for dataset in datasets if dataset.id not in described]
    return prompt("known_datasets", datasets=shown, older=older)


async def session_datasets(context: RunContext, budget: int) -> str:
    return describe(await context.scope.workspace.datasets(), budget)


async def assign(context: RunContext, task: SubTask, advice: str = "") -> None:
    """Fix what a sub-task is told at its start, so that its prompt's prefix never changes."""
    room = context.scope.decider.room("worker")
    found = await findings(context, finished_tasks(context.journal), room // 10)
    briefing = Briefing(
        sub_task=task,
        findings="\n\n".join(filter(None, (found, advice))),
        datasets=await session_datasets(context, room // 10),
    )
    note = TaskStarted(
        step=task["round"] or 1,
        content=excerpt(task["goal"] or context.scope.goal),
        task=task["id"],
        agent=task["agent"],
        max_step=task["max_step"],
    )
    await context.journal.record(Place(task["id"]), briefing, note)


def task_lines(context: RunContext, finished: Sequence[FinishedTask]) -> list[str]:
    """Describe each sub-task to the user in one line."""
    return [
        context.say(
            "task_line",
            agent=task["agent"],
            goal=excerpt(" ".join((task["goal"] or context.scope.goal).split()), 120),
            steps=report.steps,
            state=context.say("done" if report.success else "not_done"),
        )
        for task, report in finished
    ]
