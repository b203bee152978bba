"""A replay's answer, which code builds from this run's data alone."""

import asyncio
import re
from contextlib import suppress
from datetime import datetime

from ....domain.datasets import Dataset
from ....domain.errors import NotFound
from ....domain.journal import Place, Report
from ....domain.recipes import Baseline, blanks_in
from ....nodes.context import Afterword
from ....nodes.markdown import bullets
from ....store.recipes import Recipes
from ....tools.render.selection import heading
from ..deeds import RENDER
from .changes import Changes, compare
from .script import Script

_TABLES, _ROWS, _ROWS_WITHOUT_A_PAGE, _EXAMPLES = 3, 12, 50, 5


async def answer(script: Script) -> str:
    """What was read afresh, and the first rows of the datasets that nothing else was made from."""
    context, recipe = script.context, script.recipe
    reports = [
        context.journal.require(Report, Place(f"t{n}")) for n in range(1, len(recipe.tasks) + 1)
    ]
    parts = [
        report.text
        for task, report in zip(recipe.tasks, reports, strict=True)
        if any(step.needs_model == "to read" and not step.makes for step in task.steps)
    ]
    steps = [step for task in recipe.tasks for step in task.steps]
    drawn = blanks_in([step.arguments for step in steps if step.do == RENDER])
    used = blanks_in([step.arguments for step in steps]) - drawn
    final = [made for name, made in _datasets(script).items() if name not in used]
    rows = _ROWS if any(report.files for report in reports) else _ROWS_WITHOUT_A_PAGE
    for made in final[-_TABLES:]:
        parts.append(_table(script, await context.scope.workspace.dataset(made), rows))
    return "\n\n".join(parts) or script.say("finished")


async def afterword(script: Script, failure: str | None, *, completed: bool) -> Afterword:
    """Says that this was a replay and what has changed, and makes it the next one's baseline."""
    order, recipe, run = script.order, script.recipe, script.context.run
    values = {} if order.saved.demo else order.values
    given = ", ".join(f"{name} = {_text(value)}" for name, value in values.items())
    told = script.say(
        "replayed",
        name=_text(recipe.name),
        version=recipe.version,
        values=given and script.say("values", values=given),
    )
    parts = [f"{told} {script.say('free') * (not script.context.journal.spent.calls)}".strip()]
    parts.insert(0, _text(failure or ""))
    repairs = script.ledger.repairs()
    if repairs:
        lines = [
            script.say("repaired", where=script.label(r.task - 1, r.step - 1), problem=r.problem)
            for r in repairs
        ]
        parts += [bullets([*map(_text, lines)]), script.say("offer", run=run.id) * completed]
    changes = await _changes(script) if completed else []
    if order.saved.demo:
        parts.append(script.say("demo"))
    elif completed:
        parts.append(_describe(script, changes) * bool(_datasets(script)))
        baseline = Baseline(
            run_id=run.id,
            session_id=run.request.session_id,
            created_ms=run.created_ms,
            datasets=_datasets(script),
        )
        await Recipes(script.context.scope.workspace.store).set_baseline(
            recipe.name, order.values, baseline
        )
    about = {
        "recipe": recipe.name,
        "version": recipe.version,
        "parameters": values,
        "demo": order.saved.demo,
        "repairs": [repair.model_dump(exclude={"places", "labels"}) for repair in repairs],
        "offersVersion": bool(repairs) and completed,
        "comparedWith": order.baseline.run_id if order.baseline and changes else None,
        "changes": [each.model_dump(by_alias=True) for each in changes],
    }
    return Afterword("\n\n".join(filter(None, parts)), about)


def _datasets(script: Script) -> dict[str, str]:
    """Each id by its name, in the recipe's order."""
    recipe, bound = script.recipe, script.ledger.bound()
    makers = [*recipe.attachments, *(step for task in recipe.tasks for step in task.steps)]
    return {name: bound[name] for maker in makers for name in maker.makes if name in bound}


async def _changes(script: Script) -> list[Changes]:
    workspace, baseline, found = script.context.scope.workspace, script.order.baseline, []
    for name, made in _datasets(script).items():
        if baseline and name in baseline.datasets:
            with suppress(NotFound):  # That run has been deleted.
                await workspace.store.runs.get(baseline.run_id)
                old = await workspace.store.datasets.get(
                    baseline.session_id, baseline.datasets[name]
                )
                found.append(await asyncio.to_thread(compare, old, await workspace.dataset(made)))
    return [changes for changes in found if changes]


def _describe(script: Script, changes: list[Changes]) -> str:
    if not (changes and script.order.baseline):
        return script.say("no_baseline")
    lines = []
    for each in changes:
        counts = each.model_dump(include={"added", "removed", "changed"})
        title = _text(f"{each.dataset} {each.title}")
        lines.append(
            f"- {script.say('differs' if any(counts.values()) else 'same', title=title, **counts)}"
        )
        examples = [
            f"{c.row}{', ' * bool(c.row)}{c.column}: {_cell(c.before)} → {_cell(c.after)}"
            for c in each.cells
        ]
        examples += [f"＋ {row}" for row in each.added_rows] + [
            f"－ {row}" for row in each.removed_rows
        ]
        lines += [f"  - {_text(example)}" for example in examples[:_EXAMPLES]]
    when = datetime.fromtimestamp(
        script.order.baseline.created_ms / 1000, script.context.scope.now().tzinfo
    )
    return f"**{script.say('changes', when=f'{when:%Y-%m-%d %H:%M}')}**\n\n" + "\n".join(lines)


def _table(script: Script, dataset: Dataset, most: int) -> str:
    title = f"**{_text(dataset.title.strip() or dataset.id)}**"
    if not dataset.rows:
        return f"{title}\n\n{script.say('no_rows')}"
    shown = [n for n, column in enumerate(dataset.columns) if column.type not in ("url", "image")]
    shown = shown or list(range(len(dataset.columns)))
    rows = [[_text(heading(dataset.columns[n])) for n in shown], ["---"] * len(shown)]
    rows += [[_text(_cell(row[n])) for n in shown] for row in dataset.rows[:most]]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    more = script.say("first_rows", shown=most, rows=len(dataset.rows)) * (len(dataset.rows) > most)
    return f"{title}\n\n{lines}\n\n{more}".strip()


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _text(text: str) -> str:
    """Text from a page, as Markdown that says only that."""
    return re.sub(r"([\\`*\[\]<|~])", r"\\\1", " ".join(text.split()))
