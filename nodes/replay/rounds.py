"""The `recipe` node starts a replay's tasks, a round at a time, where a planner would."""

from typing import Any

from ...domain.actions import Call
from ...domain.errors import ActionError
from ...domain.events import Analysis, Note, PlanProgress
from ...domain.journal import ATTACHMENTS, PLANNER, Briefing, Performed, Place, Report
from ...domain.recipes import Recipe, ReplayStopped
from ...domain.replays import RecipeChosen, RoundBegun
from ...domain.state import Ending, RunState, SubTask
from ..agents import RENDERERS, on_offer
from ..briefing import assign, task_lines
from ..context import RunContext
from ..markdown import bullets
from ..recorded import RecordedAction
from ..records import finished_tasks
from .checks import products
from .for_planner import report_back
from .loops import begin_loop, end_loop
from .replay import Replay

_MOST_AT_ONCE = 10


async def recipe(state: RunState, context: RunContext) -> dict[str, Any]:
    """The journal says which tasks have ended, so this node needs no state of its own."""
    replay = Replay(context)
    if replay.called_at:
        return await _for_the_planner(replay, replay.called_at)
    number, waiting = await _next_round(replay)
    failure = failure_of(replay)
    if await context.corrections():
        await context.warn(replay.say("corrections"), number)
    percent = 100 * (number - 1) // len(_rounds(replay.recipe)) if waiting and not failure else 100
    notes = _notes(replay, number, percent, is_over=bool(failure or not waiting))
    await context.journal.record(Place(PLANNER, number), RoundBegun(), *notes)
    if failure or not waiting:
        ending = Ending(success=not failure, text=failure or replay.say("finished"))
        return {"round": number, "batch": [], "ending": ending}
    batch = [await _sub_task(replay, n, number, slot) for n, slot in waiting.items()]
    for task in batch:
        await assign(context, task)
    return {"round": number, "batch": batch}


async def _for_the_planner(replay: Replay, call: Place) -> dict[str, Any]:
    """All its rounds lie within the planner's one step, and whatever stops it goes back there."""
    context, batch = replay.context, []
    try:
        _, waiting = await _next_round(replay)
        failure = failure_of(replay)
        has_news = await context.inputs_so_far() > context.journal.require(RecipeChosen, call).heard
        begun = any(context.journal.has(Briefing, Place(replay.task_id(n))) for n in waiting)
        if waiting and has_news and not begun:
            failure = failure or replay.say("overruled")
        if not failure:
            batch = [await _sub_task(replay, n, call.step, call.position + n) for n in waiting]
    except ReplayStopped as error:
        failure = str(error)
    for task in batch:
        task["recorded"] = True
        await assign(context, task)
    if not batch:
        await report_back(replay, failure)
    return {"batch": batch, "is_replay": bool(batch)}


async def _next_round(replay: Replay) -> tuple[int, dict[int, int]]:
    """Return the number of the first unfinished round, and each waiting task's slot in it."""
    await _check_attachments(replay)
    journal, rounds = replay.context.journal, _rounds(replay.recipe)
    for number, positions in enumerate(rounds, 1):
        waiting = [n for n in positions if not journal.has(Report, Place(replay.task_id(n)))]
        if waiting:
            return number, {n: positions.index(n) for n in waiting}
        for position in positions:
            await end_loop(replay, position)
    return len(rounds) + 1, {}


def failure_of(replay: Replay) -> str | None:
    """Say why the first task that failed ended. A loop's failed rows do not end a replay."""
    for position, task in enumerate(replay.recipe.tasks):
        report = replay.context.journal.get(Report, Place(replay.task_id(position)))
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
        id=replay.task_id(position),
        agent=task.agent,
        goal=task.goal if task.loop else replay.text(task.goal),
        max_step=len(task.steps),
        round=number,
        position=slot,
        continues=replay.task_id(first) if first != position else None,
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
