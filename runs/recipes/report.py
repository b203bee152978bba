"""A replay's report says that it was one, what was repaired, and what has changed."""

import asyncio
from contextlib import suppress
from datetime import datetime

from ...domain.changes import Changes
from ...domain.errors import NotFound
from ...domain.recipes import Baseline
from ...nodes.context import Afterword, RunContext
from ...nodes.markdown import bullets
from ...nodes.replay.answer import plain
from ...nodes.replay.replay import Replay, repairs_in
from ...nodes.replay.rounds import failure_of
from ...store.recipes import Recipes
from .changes import compare

_EXAMPLES = 5


async def afterword(context: RunContext, completed: bool) -> Afterword:
    """Return the report, and make a completed replay the next one's baseline."""
    replay = Replay(context)
    request, recipe, run = replay.request, replay.recipe, context.run
    values = {} if request.saved.demo else request.values
    given = ", ".join(f"{name} = {plain(value)}" for name, value in values.items())
    told = replay.say(
        "replayed",
        name=plain(recipe.name),
        version=recipe.version,
        values=given and replay.say("values", values=given),
    )
    parts = [f"{told} {replay.say('free') * (not replay.context.journal.spent.calls)}".strip()]
    parts.insert(0, plain(failure_of(replay) or ""))
    repairs = repairs_in(context.journal)
    if repairs:
        lines = [
            replay.say("repaired", where=replay.label(r.task - 1, r.step - 1), problem=r.problem)
            for r in repairs
        ]
        parts += [bullets([*map(plain, lines)])]
    changes = await _changes(replay) if completed else []
    if request.saved.demo:
        parts.append(replay.say("demo"))
    elif completed:
        parts.append(await _describe(replay, changes) * bool(replay.datasets()))
        baseline = Baseline(
            run_id=run.id,
            session_id=run.request.session_id,
            created_ms=run.created_ms,
            datasets=replay.datasets(),
        )
        await Recipes(replay.context.scope.workspace.store).set_baseline(
            recipe.name, request.values, baseline, request.schedule_id
        )
    about = {
        "recipe": recipe.name,
        "version": recipe.version,
        "parameters": values,
        "demo": request.saved.demo,
        "repairs": [
            repair.model_dump(exclude={"actions", "places", "labels"}) for repair in repairs
        ],
        "offersVersion": bool(repairs) and completed,
        "datasets": replay.datasets(),
        "comparedWith": request.baseline.run_id if request.baseline and changes else None,
        "changes": [each.model_dump(by_alias=True) for each in changes],
    }
    return Afterword("\n\n".join(filter(None, parts)), about)


async def _changes(replay: Replay) -> list[Changes]:
    workspace, baseline, found = replay.context.scope.workspace, replay.request.baseline, []
    for name, made in replay.datasets().items():
        if baseline and name in baseline.datasets:
            with suppress(NotFound):  # That run has been deleted.
                await workspace.store.runs.get(baseline.run_id)
                old = await workspace.store.datasets.get(
                    baseline.session_id, baseline.datasets[name]
                )
                found.append(await asyncio.to_thread(compare, old, await workspace.dataset(made)))
    return [changes for changes in found if changes]


async def _describe(replay: Replay, changes: list[Changes]) -> str:
    if not (changes and replay.request.baseline):
        return replay.say("no_baseline")
    outlines = await replay.context.scope.workspace.datasets()
    lines, partial = [], {outline.id for outline in outlines if not outline.complete}
    for each in changes:
        counts = each.model_dump(include={"added", "removed", "changed"})
        title = plain(each.title or each.dataset)
        lines.append(
            f"- {replay.say('differs' if any(counts.values()) else 'same', title=title, **counts)}"
        )
        lines[-1] += f" {replay.say('partial')}" * (each.dataset in partial)
        examples = [
            f"{c.row}{', ' * bool(c.row)}{c.column}: {_cell(c.before)} → {_cell(c.after)}"
            for c in each.cells
        ]
        examples += [f"＋ {row}" for row in each.added_rows] + [
            f"－ {row}" for row in each.removed_rows
        ]
        lines += [f"  - {plain(example)}" for example in examples[:_EXAMPLES]]
        shown = {cell.row for cell in each.cells[:_EXAMPLES]}
        rows_shown = len(shown) + len(examples[len(each.cells) : _EXAMPLES])
        if more := sum(counts.values()) - rows_shown:
            lines.append(f"  - {replay.say('more', count=more)}")
    when = datetime.fromtimestamp(
        replay.request.baseline.created_ms / 1000, replay.context.scope.now().tzinfo
    )
    return f"**{replay.say('changes', when=f'{when:%Y-%m-%d %H:%M}')}**\n\n" + "\n".join(lines)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
