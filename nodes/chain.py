"""Carrying out one reply of the planner, which may lay out a whole chain of sub-tasks.

The calls are taken in order, a batch at a time. After each batch the graph comes back here, and
the model is asked again only if something failed or the calls have run out.
"""

from typing import Any

from ..domain.actions import ActionResult, Call
from ..domain.errors import ActionError
from ..domain.journal import PLANNER, Briefing, Decision, Performed, Place, Verdict
from ..domain.replays import RecipeChosen
from ..domain.runs import Prompt
from ..domain.state import Ending, SubTask
from ..prompts import prompt
from ..tools.action import Action
from ..tools.environment import Environment
from .agents import RENDERERS
from .briefing import assign
from .context import RunContext
from .control import done
from .delegation import sub_task, waits_for
from .deliverables import missing_deliverables
from .output import MAX_ACTIONS
from .perform import is_overruled, overruled, perform, record_result
from .planner_offer import spent_queries
from .records import finished_tasks, past_steps
from .repeats import is_same_work
from .replay.for_planner import RUN_RECIPE, choose_recipe
from .rows.opening import FOR_EACH, plan_job


def went_well(context: RunContext, before: Place) -> bool:
    """Say whether each earlier call of this reply succeeded, and passed the supervisor."""
    journal = context.journal
    results = (journal.get(Performed, before._replace(position=n)) for n in range(before.position))
    tasks = (task for task, _ in finished_tasks(journal) if task["round"] == before.step)
    verdicts = filter(None, (journal.get(Verdict, Place(task["id"])) for task in tasks))
    return all(each and not each.error for each in results) and all(v.passed for v in verdicts)


async def carry_out(
    context: RunContext, actions: dict[str, Action], start: Place
) -> dict[str, Any]:
    """Take the reply's calls from `start` on, until one has to wait for the sub-tasks before it."""
    calls = context.journal.require(Decision, start.of_step).calls[:MAX_ACTIONS]
    batch: list[SubTask] = []
    update: dict[str, Any] = {"round": start.step, "next_call": 0, "ending": None}
    is_broken = False
    for position, call in list(enumerate(calls))[start.position :]:
        place, action = start._replace(position=position), actions.get(call.name)
        # An action can have gone only if the settings changed while the run was interrupted.
        if action is None or (is_broken and not _stands_alone(action, call)):
            break
        if batch and await _must_wait(context, action, call, batch):
            update["next_call"] = position
            break
        if action.traits.effect != "delegates":
            result = await _do_itself(context, actions, call, place, is_blind=start.position > 0)
            if isinstance(result, Prompt):
                return {"prompt": result.model_dump(), "batch": []}
            if result and result.success is not None:
                update["ending"] = Ending(success=result.success, text=result.text)
            if not result or update["ending"] or result.error or result.changed:
                break
        elif not batch and await _comes_too_late(context, place):
            await record_result(context, overruled(), call.name, place, place.step)
            break
        else:
            try:
                arguments = action.validate(call.arguments)
                if call.name == RUN_RECIPE:
                    return await _run_recipe(context, arguments, place, calls, batch)
                batch += await _tasks_for(context, call.name, arguments, place, batch)
            except ActionError as error:
                refusal, is_broken = ActionResult(text=str(error), error=True), True
                await record_result(context, refusal, call.name, place, place.step)
    for task in batch:
        await assign(context, task)
    return {**update, "batch": batch}


async def _must_wait(context: RunContext, action: Action, call: Call, batch: list[SubTask]) -> bool:
    if action.traits.effect != "delegates":
        return True
    if call.name == RUN_RECIPE:
        return False
    arguments = action.validate(call.arguments)
    if call.name == FOR_EACH:
        known = {dataset.id for dataset in await context.scope.workspace.datasets()}
        if arguments["dataset"].strip().lower() not in known:
            return True
    return waits_for(arguments, batch)


def _stands_alone(action: Action, call: Call) -> bool:
    """Say whether a call needs none before it, so that it can start although one was refused."""
    if action.traits.effect != "delegates":
        return False
    arguments = action.validate(call.arguments)
    return arguments.get("agent") not in RENDERERS and not arguments.get("after")


async def _comes_too_late(context: RunContext, place: Place) -> bool:
    """Say whether the user has spoken since the reply. A batch that has begun is seen through."""
    journal = context.journal
    first = Place(f"t{len(finished_tasks(journal)) + 1}")
    has_begun = journal.has(Briefing, first) or journal.has(RecipeChosen, place)
    return not has_begun and await is_overruled(context, place)


async def _do_itself(
    context: RunContext, actions: dict[str, Action], call: Call, place: Place, *, is_blind: bool
) -> Performed | Prompt | None:
    """Run one of the planner's own actions, or return None if it must see the results first.

    A call `is_blind` if it was decided before the sub-tasks that it follows had reported.
    """
    action, steps = actions[call.name], past_steps(context.journal, Place(PLANNER, place.step - 1))
    if not is_blind and call in spent_queries(steps, actions):
        refusal = Performed(text=prompt("repeated"), shown=prompt("repeated"), error=True)
        return await record_result(context, refusal, call.name, place, place.step)
    if is_blind and action.traits.effect == "asks":
        return None
    if is_blind and action.traits.effect == "ends":
        if not action.validate(call.arguments)["success"] or await missing_deliverables(context):
            return None
        # Whatever it says of the results is a guess.
        call = Call(name=call.name, arguments={"success": True, "text": ""})
    return await perform(context, Environment(context.scope), action, call, place, place.step)


async def _tasks_for(
    context: RunContext, name: str, arguments: dict[str, Any], place: Place, batch: list[SubTask]
) -> list[SubTask]:
    """Make the call's sub-task, or none if the reply holds it twice. Raises ActionError."""
    if (known := context.journal.get(Performed, place)) and known.error:
        raise ActionError(known.text)  # It was refused before a crash.
    earlier = [*(task for task, _ in finished_tasks(context.journal)), *batch]
    if name == FOR_EACH:
        return [await plan_job(context, arguments, f"t{len(earlier) + 1}", place)]
    task = await sub_task(context, arguments, place, earlier)
    twins = (each for each in earlier if each["round"] == place.step and is_same_work(each, task))
    if twin := next(twins, None):
        same = ActionResult(text=f"It is the same as {twin['id']}, so it runs only once.")
        await record_result(context, same, name, place, None)
        return []
    if task["continues"] and task["continues"] in (each["continues"] for each in batch):
        raise ActionError(f"Not started: {task['continues']} is already being worked on.")
    return [task]


async def _run_recipe(
    context: RunContext,
    arguments: dict[str, Any],
    place: Place,
    calls: list[Call],
    batch: list[SubTask],
) -> dict[str, Any]:
    """A recipe has rounds of its own, so nothing runs beside it, and only `done` may follow."""
    alone = "Not started: a recipe runs alone in its step. Ask for this again in the next."
    if batch:
        raise ActionError(alone)
    await choose_recipe(context, arguments, place, len(finished_tasks(context.journal)))
    update, after = {"batch": [], "round": place.step, "is_replay": True}, place.position + 1
    if [call.name for call in calls[after:]] == [done.name]:
        return {**update, "next_call": after}
    for position, call in enumerate(calls[after:], after):
        refusal = ActionResult(text=alone, error=True)
        await record_result(context, refusal, call.name, Place(PLANNER, place.step, position), None)
    return {**update, "next_call": 0}
