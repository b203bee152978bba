"""Code builds a replay's answer from this run's data alone."""

import re

from ...domain.datasets import Dataset
from ...domain.journal import Place, Report
from ...domain.recipes import RENDER, Task, blanks_in
from ...tools.figures.cells import reference_to
from ..context import RunContext
from ..traits import traits_of
from .replay import Replay, task_id

_TABLES, _ROWS, _ROWS_WITHOUT_A_PAGE = 3, 12, 50


async def replay_answer(context: RunContext) -> tuple[str, list[str]]:
    """Return the answer, and those of its lines that code worded and that hold no cell.

    It has what was read afresh, and the first rows of each dataset that no other was made from.
    """
    replay = Replay(context)
    tasks = replay.recipe.tasks
    reports = [context.journal.require(Report, Place(task_id(n))) for n in range(len(tasks))]
    parts = [report.text for task, report in zip(tasks, reports, strict=True) if _tells(task)]
    steps = [step for task in tasks for step in task.steps]
    drawn = blanks_in([step.arguments for step in steps if step.do == RENDER])
    read = [*(step.arguments for step in steps), *(t.loop.dataset for t in tasks if t.loop)]
    final = [
        made for name, made in replay.datasets().items() if name not in blanks_in(read) - drawn
    ]
    most = _ROWS if any(report.files for report in reports) else _ROWS_WITHOUT_A_PAGE
    own_words: list[str] = []
    for made in final[-_TABLES:]:
        title, table, footer = _table(replay, await context.scope.workspace.dataset(made), most)
        parts += [title, "\n".join(table), footer]
        own_words += [title, *table[:1], footer]
    text = "\n\n".join(filter(None, parts)) or replay.say("finished")
    return text, [words for words in own_words if words]


def _tells(task: Task) -> bool:
    """Say whether the task's report is a model's words, which no dataset holds."""
    return any(
        step.needs_model == "to read" or traits_of(task.agent, step.do).effect == "ends"
        for step in task.steps
        if step.needs_model and not step.makes
    )


def _table(replay: Replay, dataset: Dataset, most: int) -> tuple[str, list[str], str]:
    """Return a title, a table's lines and a footer. Cells are references, which get receipts."""
    title, count = f"**{plain(dataset.title.strip() or dataset.id)}**", len(dataset.rows)
    if not count:
        return title, [], replay.say("no_rows")
    shown = [n for n, column in enumerate(dataset.columns) if column.type not in ("url", "image")]
    shown = shown or list(range(len(dataset.columns)))
    rows = [[plain(dataset.columns[n].name) for n in shown], ["---"] * len(shown)]
    rows += [
        ["" if values[n] is None else reference_to(dataset, row, n) for n in shown]
        for row, values in enumerate(dataset.rows[:most])
    ]
    footer = replay.say("first_rows", shown=most, rows=count) if count > most else ""
    return title, [f"| {' | '.join(row)} |" for row in rows], footer


def plain(text: str) -> str:
    """Return a page's text as Markdown that says only that."""
    return re.sub(r"([\\`*\[\]<|~{])", r"\\\1", " ".join(text.split()))
