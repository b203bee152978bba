"""The `recipe` node starts a replay's tasks, a round at a time, where a planner would."""

from typing import Any

from ...domain.actions import Call
from ...domain.errors import ActionError
from ...domain.events import Analysis, Note, PlanProgress
from ...domain.journal import ATTACHMENTS, PLANNER, Performed, Place, Report
from ...domain.recipes import Recipe
from ...domain.replays import RoundBegun
from ...domain.state import Ending, RunState, SubTask
from ..agents import RENDERERS, on_offer
from ..briefing import assign, task_lines
from ..context import RunContext
from ..markdown import bullets
from ..recorded import RecordedAction
from ..records import finished_tasks
from .checks import products
from .loops import begin_loop, end_loop
from .replay import Replay, task_id

_MOST_AT_ONCE = 10


async def recipe(state: RunState, context: RunContext) -> dict[str, Any]:
    """The journal says which tasks have ended, so this node needs no state of its own."""
    replay, rounds = Replay(context), _rounds(Replay(context).recipe)
    await _check_attachments(replay)
    number, waiting = 1, []
    for positions in rounds:
        waiting = [n for n in positions if not context.journal.has(Report, Place(task_id(n)))]
        if waiting:
            break
        for position in positions:
            await end_loop(replay, position)
        number += 1
    failure = failure_of(replay)
    if await context.corrections():
        await context.warn(replay.say("corrections"), number)
    percent = 100 * (number - 1) // len(rounds) if waiting and not failure else 100
    notes = _notes(replay, number, percent, is_over=bool(failure or not waiting))
    await context.journal.record(Place(PLANNER, number), RoundBegun(), *notes)
    if failure or not waiting:
        ending = Ending(success=not failure, text=failure or replay.say("finished"))
        return {"round": number, "batch": [], "ending": ending}
    batch = [await _sub_task(replay, n, number, rounds[number - 1].index(n)) for n in waiting]
    for task in batch:
        await assign(context, task)
    return {"round": number, "batch": batch}


def failure_of(replay: Replay) -> str | None:
    """Say why the first task that failed ended. A loop's failed rows do not end a replay."""
    for position, task in enumerate(replay.recipe.tasks):
        report = replay.context.journal.get(Report, Place(task_id(position)))
        if report and not report.success and not task.loop:
            where = replay.say("task", task=position + 1, agent=task.agent)
            is_drawn = task.agent in RENDERERS
            return str(replay.stopped(where, report.text)) if is_drawn else report.text
    return None


async def _sub_task(replay: Replay, position: int, number: int, slot: int) -> SubTask:
    context, task = replay.context, replay.recipe.tasks[position]
    if task.agent not in (offered := on_offer(context.profile, context.scope.settings)):
        where = replay.say("task", task=position + 1, agent=task.agent)
        raise replay.stopped(where, f"The agent must be one of {', '.join(offered)}.")
    first = _tab_owners(replay.recipe)[position]
    sub_task = SubTask(
        id=task_id(position),
        agent=task.agent,
        goal=task.goal if task.loop else replay.text(task.goal),
        max_step=len(task.steps),
        round=number,
        position=slot,
        continues=task_id(first) if first != position else None,
    )
    return await begin_loop(replay, position, sub_task) if task.loop else sub_task


async def _check_attachments(replay: Replay) -> None:
    workspace = replay.context.scope.workspace
    files = await workspace.store.files.of_run(workspace.run_id)
    uploads = [file for file in files if file.kind == "upload"]
    pairs = zip(replay.recipe.attachments, uploads, strict=False)
    for position, (wanted, upload) in enumerate(pairs):
        place = Place(ATTACHMENTS, 1, position)
        result = replay.context.journal.get(Performed, place)
        if result and not {*wanted.makes, *wanted.gives} <= replay.values.keys():
            result.files = [upload.id]
            read = RecordedAction(place, Call(name=ATTACHMENTS), result)
            try:
                await replay.bind(await products(workspace, await replay.filled(wanted), [read]))
            except ActionError as error:
                where = replay.say("attachment", number=position + 1)
                raise replay.stopped(where, str(error)) from None


def _tab_owners(recipe: Recipe) -> list[int]:
    """Return, for each task, the position of the first task that used its tabs."""
    owners: list[int] = []
    for position, task in enumerate(recipe.tasks):
        owners.append(owners[task.continues - 1] if task.continues else position)
    return owners


def _rounds(recipe: Recipe) -> list[list[int]]:
    """Return the recipe's stages, split wherever their tasks cannot run together."""
    owners = _tab_owners(recipe)

    def clash(a: int, b: int) -> bool:
        draws = {recipe.tasks[n].agent in RENDERERS for n in (a, b)}
        return owners[a] == owners[b] or len(draws) > 1

    rounds: list[list[int]] = []
    for stage in recipe.stages():
        rounds.append([])
        for position in stage:
            if len(rounds[-1]) == _MOST_AT_ONCE or any(clash(position, n) for n in rounds[-1]):
                rounds.append([])
            rounds[-1].append(position)
    return rounds


def _notes(replay: Replay, step: int, percent: int, *, is_over: bool) -> list[Note]:
    context = replay.context
    lines = task_lines(context, finished_tasks(context.journal)[-5:])
    history = bullets(lines) or context.say("no_history")
    plan, status = (
        replay.say("plan", name=replay.recipe.name),
        "COMPLETED" if is_over else "CONTINUE",
    )
    return [
        Analysis(sub_type="analysis_status", step=step, content=""),
        Analysis(sub_type="analysis_history", step=step, content=history),
        Analysis(sub_type="analysis_strategy", step=step, content=plan),
        PlanProgress(step=step, content=f"{percent}%", percent=percent),
        Analysis(sub_type="analysis_task_status", step=step, content=status),
    ]
