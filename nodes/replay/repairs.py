"""The model stands in for a step in a sub-task of its own, and code judges what it did."""

from dataclasses import replace

from ...domain.errors import ActionError
from ...domain.journal import Performed, Place, Repair, Report
from ...domain.procedures import Outputs, Step
from ...domain.replays import HandedToModel
from ...domain.state import SubTask
from ...prompts import compact_json, prompt
from ..briefing import assign
from ..context import RunContext
from ..recorded import RecordedAction, begun_actions, fills_a_field, successful
from .calls import why_the_models
from .checks import products
from .first_release import repair_so_far
from .models import scope_for
from .old_values import stale_record
from .overreach import split_overreach
from .replay import Replay
from .task import RecipeTask

_TURNS_FOR_A_STEP, _TURNS_FOR_A_TASK = 10, 100
_ACTIONS_RECALLED = 12


async def brief(task: RecipeTask, at: int, problem: str) -> SubTask:
    """Tell the model about the step, and return the sub-task in which it stands in."""
    context, place = task.replay.context, Place(task.id, task.actions_chosen)
    step, is_last = await _filled(task.replay, task.steps[at]), task.traits(at).effect == "ends"
    to_the_end = is_last or bool(await stale_record(task, at))
    last = context.journal.get(Performed, place)
    handed = HandedToModel(
        where=task.label(at),
        problem=problem,
        wanted=await _outputs(task, at, len(task.steps) if to_the_end else at + 1),
        to_the_end=to_the_end,
        mending=not (await why_the_models(task, at) or (last and last.outcome_unknown)),
    )
    earlier = begun_actions(context.journal, task.agent, place)[-_ACTIONS_RECALLED:]
    reads = is_last and step.needs_model == "to read"
    advice = prompt(
        "recipe_step",
        step=step.model_dump(include={"do", "arguments", "find"}, exclude_defaults=True),
        earlier=[*map(_recalled, earlier)],
        reads=reads,
        **dict(handed),
    )
    sub_task = SubTask(**task.sub_task)
    sub_task.update(id=task.repair_id(at), continues=task.sub_task["continues"] or task.id)
    sub_task["max_step"] = _TURNS_FOR_A_TASK if to_the_end and not reads else _TURNS_FOR_A_STEP
    await context.journal.record(Place(sub_task["id"]), handed)
    await assign(context, sub_task, advice)
    return sub_task


async def repair_context(context: RunContext, sub_task: SubTask) -> RunContext:
    """Return the run's context as the model's loop is to have it for this repair."""
    handed = context.journal.require(HandedToModel, Place(sub_task["id"]))
    return replace(context, scope=scope_for(Replay(context), handed.where, handed.problem))


async def review(task: RecipeTask, at: int, sub_task: SubTask) -> int | None:
    """Return the step from which code takes over again, or give the task up."""
    journal, place = task.replay.context.journal, Place(sub_task["id"])
    handed, report = journal.require(HandedToModel, place), journal.require(Report, place)
    begun = begun_actions(journal, task.agent, place._replace(step=sub_task["max_step"]))
    actions = [*successful([*repair_so_far(task, at), *begun])]
    try:
        if not report.success:
            raise ActionError(report.text)
        return await _take_over(task, at, handed, actions)
    except ActionError as error:
        await task.give_up(at, task.replay.say("unrepaired", problem=handed.problem, cause=error))
        return None


async def _take_over(
    task: RecipeTask, at: int, handed: HandedToModel, actions: list[RecordedAction]
) -> int:
    """The model may have done further steps unasked, which code must not do again."""
    replay, workspace = task.replay, task.replay.context.scope.workspace
    if handed.to_the_end:
        await replay.bind(await products(workspace, handed.wanted, actions))
        return len(task.steps)
    step, *following = [await _filled(replay, each) for each in task.steps[at:]]
    own, further = split_overreach(task.agent, actions, step, following)
    await replay.bind(await products(workspace, handed.wanted, own))
    for offset, action in further.items():
        await replay.bind(await products(workspace, following[offset], [action]))
    if handed.mending:
        repair = Repair(
            task=task.position + 1,
            step=at + 1,
            problem=handed.problem,
            actions=[action.place for action in own],
            labels=_new_label(step, own),
        )
        await replay.context.journal.record(replay.place, repair)
    return at + 2 + max(further, default=-1)


async def _filled(replay: Replay, step: Step) -> Step:
    try:
        return await replay.filled(step)
    except ActionError:
        return step


async def _outputs(task: RecipeTask, start: int, end: int) -> Outputs:
    steps = task.steps[start:end]
    makes = {name: expected for step in steps for name, expected in step.makes.items()}
    outputs = Outputs(makes=makes, gives=[name for step in steps for name in step.gives])
    try:
        return await task.replay.filled(outputs)
    except ActionError:
        return outputs


def _recalled(action: RecordedAction) -> str:
    """Describe an action without its indexes, which mean nothing to a newcomer."""
    targets = action.intent.targets
    arguments = {name: v for name, v in action.call.arguments.items() if name not in targets}
    arguments |= {name: f"{target.role} {target.name}" for name, target in targets.items()}
    unknown = action.result.outcome_unknown
    outcome = prompt("outcome_unknown") if unknown else action.problem or action.result.text
    return f"{action.call.name} {compact_json(arguments)[:300]}: {outcome[:500]}"


def _new_label(step: Step, actions: list[RecordedAction]) -> dict[str, str]:
    """Return a renamed field's new label by its old one."""
    fields = [
        action.target.name
        for action in actions
        if action.target and action.call.name == step.do and fills_a_field(action.traits)
    ]
    return {step.find["element"].name: fields[-1]} if fields and "element" in step.find else {}
