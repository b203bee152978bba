"""Split the errand into sub-tasks, one round at a time."""

from typing import Any

from ..domain.actions import ActionResult, Call
from ..domain.errors import ActionError
from ..domain.events import Analysis, Note, PlanProgress
from ..domain.journal import PLANNER, Briefing, Decision, Place
from ..domain.replays import RecipeChosen
from ..domain.runs import Prompt
from ..domain.state import Ending, RunState, SubTask
from ..llm.question import Message
from ..prompts import prompt
from ..tools.action import Action
from ..tools.environment import Environment
from .agents import RENDERERS, on_offer
from .briefing import assign, errand, session_datasets, task_lines
from .context import RunContext
from .control import COMMON_ACTIONS, done
from .decide import Situation, decide
from .delegation import generate_next_action, sub_task
from .deliverables import missing_deliverables
from .markdown import bullets, excerpt
from .output import MAX_ACTIONS
from .perform import SETBACKS, is_overruled, overruled, perform, record_result
from .progress import progress
from .records import finished_tasks, past_steps
from .replay.for_planner import RUN_RECIPE, choose_recipe, run_recipe_action
from .replay.offers import offers_in
from .rows.opening import FOR_EACH, for_each_action, plan_job


async def planner(state: RunState, context: RunContext) -> dict[str, Any]:
    heard = await context.inputs_so_far()
    return {"heard": heard, **await _plan(state, context, heard)}


async def _plan(state: RunState, context: RunContext, heard: int) -> dict[str, Any]:
    place = Place(PLANNER, state.get("round", 0) + 1)
    if place.step > context.max_step:
        return await _stop(state, context, context.say("step_limit", steps=context.max_step))
    steps = past_steps(context.journal, Place(PLANNER, place.step - 1))
    if progress(steps) == "stuck":
        return await _stop(state, context, context.say("no_progress"))
    agents = on_offer(context.profile, context.scope.settings)
    actions = {action.name: action for action in await _actions(context, agents)}
    if not (decision := context.journal.get(Decision, place)):
        now = prompt(
            "planner_step",
            step=place.step,
            max_step=context.max_step,
            now=context.scope.now(),
            finished=finished_tasks(context.journal),
            missing=await missing_deliverables(context),
            datasets=await session_datasets(context, context.scope.decider.room("planner") // 6),
            corrections=await context.corrections(),
            repeating=progress(steps) != "fine",
        )
        system = prompt(
            "planner",
            agents=agents,
            loops=FOR_EACH in actions,
            recipes=offers_in(context),
            region=context.scope.settings.region,
            connected=context.connected,
            instructions=context.instructions("planner"),
        )
        situation = Situation(
            "planner",
            system,
            errand(context),
            steps,
            Message("user", now),
            [*actions.values()],
            heard,
        )
        try:
            decision = await decide(context, place, situation)
        except SETBACKS as error:
            return await _stop(state, context, str(error))
        await context.journal.record(place, decision, *_notes(context, decision, place.step))
    return await _carry_out(context, decision, actions, place)


async def _actions(context: RunContext, agents: list[str]) -> list[Action]:
    """`for_each` is offered once there is a dataset to use it on."""
    workers = [name for name in agents if name not in RENDERERS]
    loops = (
        [for_each_action(workers)] if workers and await context.scope.workspace.datasets() else []
    )
    recipes = [run_recipe_action(offers)] if (offers := offers_in(context)) else []
    return [generate_next_action(agents), *loops, *recipes, *COMMON_ACTIONS]


async def _carry_out(
    context: RunContext, decision: Decision, actions: dict[str, Action], at: Place
) -> dict[str, Any]:
    """Sub-tasks start together once the other calls are through. `done` waits for their results."""
    chain, batch, ending = [each.task for each in finished_tasks(context.journal)], [], None
    calls = decision.calls[:MAX_ACTIONS]
    for position, call in enumerate(calls):
        place, action = at._replace(position=position), actions[call.name]
        if action.traits.effect == "delegates":
            begun = context.journal.has(Briefing, Place(f"t{len(chain) + 1}"))
            begun = begun or context.journal.has(RecipeChosen, place)
            if not (batch or begun) and await is_overruled(context, place):
                await record_result(context, overruled(), call.name, place, at.step)
                break
            try:
                arguments = action.validate(call.arguments)
                if call.name == RUN_RECIPE:
                    return await _run_recipe(context, arguments, place, calls, chain, batch)
                batch.append(await _task_for(context, arguments, place, calls, chain + batch))
            except ActionError as error:
                refusal = ActionResult(text=str(error), error=True)
                await record_result(context, refusal, call.name, place, at.step)
            continue
        if batch:
            break
        result = await perform(context, Environment(context.scope), action, call, place, at.step)
        if isinstance(result, Prompt):
            return {"prompt": result.model_dump(), "batch": []}
        if result.success is not None:
            ending = Ending(success=result.success, text=result.text)
        if ending or result.error or result.changed:
            break
    return {**await _delegate(context, batch), "round": at.step, "ending": ending}


async def _task_for(
    context: RunContext,
    arguments: dict[str, Any],
    place: Place,
    calls: list[Call],
    chain: list[SubTask],
) -> SubTask:
    if calls[place.position].name == FOR_EACH:
        return await plan_job(context, arguments, f"t{len(chain) + 1}", place)
    return sub_task(arguments, place, chain, calls, context.max_budget)


async def _run_recipe(
    context: RunContext,
    arguments: dict[str, Any],
    place: Place,
    calls: list[Call],
    chain: list[SubTask],
    batch: list[SubTask],
) -> dict[str, Any]:
    """A recipe has rounds of its own, so nothing runs beside it."""
    alone = "Not started: a recipe runs alone in its step. Ask for this again in the next."
    if batch:
        raise ActionError(alone)
    await choose_recipe(context, arguments, place, len(chain))
    for position, call in list(enumerate(calls))[place.position + 1 :]:
        refusal = ActionResult(text=alone, error=True)
        await record_result(context, refusal, call.name, place._replace(position=position), None)
    return {"batch": [], "round": place.step, "is_replay": True}


async def _delegate(context: RunContext, batch: list[SubTask]) -> dict[str, Any]:
    for task in batch:
        await assign(context, task)
    return {"batch": batch}


async def _stop(state: RunState, context: RunContext, reason: str) -> dict[str, Any]:
    """End the planning. Data that no page shows yet still gets one."""
    finished, unshown = finished_tasks(context.journal), False
    for task, report in finished:
        shown = task["agent"] in RENDERERS and report.success
        unshown = not shown and (unshown or bool(report.datasets))
    wanted = [*(name for name in await missing_deliverables(context) if name in RENDERERS), "table"]
    offered = [name for name in wanted if name in on_offer(context.profile, context.scope.settings)]
    batch = []
    if unshown and offered:
        last = SubTask(
            id=f"t{len(finished) + 1}",
            agent=offered[0],
            goal=prompt("last_render"),
            max_step=1,
            round=state.get("round", 1),
            position=MAX_ACTIONS,
            continues=None,
        )
        batch = [last]
    await context.warn(reason, max(state.get("round", 1), 1))
    return {**await _delegate(context, batch), "ending": Ending(success=False, text=reason)}


def _notes(context: RunContext, decision: Decision, step: int) -> list[Note]:
    finished, thought = finished_tasks(context.journal), decision.thought
    ending = decision.calls[0].name == done.name
    succeeded = sum(each.report.success for each in finished)
    percent = 100 if ending else 100 * succeeded // (len(finished) + len(decision.calls) + 1)
    history = bullets(task_lines(context, finished[-5:])) or context.say("no_history")
    evaluation, status = thought.evaluation_previous_goal, "COMPLETED" if ending else "CONTINUE"
    return [
        Analysis(sub_type="analysis_status", step=step, content=excerpt(evaluation)),
        Analysis(sub_type="analysis_history", step=step, content=history),
        Analysis(sub_type="analysis_strategy", step=step, content=excerpt(thought.thinking)),
        PlanProgress(step=step, content=f"{percent}%", percent=percent),
        Analysis(sub_type="analysis_task_status", step=step, content=status),
    ]
