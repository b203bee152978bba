"""The `planner` node: go on with the chain that is laid out, or ask the model for the next."""

from functools import partial
from typing import Any

from ..domain.events import Analysis, Note, PlanProgress
from ..domain.journal import PLANNER, Decision, Place
from ..domain.state import Ending, RunState, SubTask
from ..llm.question import Message
from ..prompts import prompt
from .agents import RENDERERS, on_offer
from .briefing import assign, errand, session_datasets, task_lines
from .chain import carry_out, went_well
from .context import RunContext
from .control import done
from .decide import Situation, decide
from .delegation import completed_plan
from .deliverables import missing_deliverables
from .markdown import bullets, excerpt
from .output import MAX_ACTIONS
from .perform import SETBACKS
from .planner_offer import (
    mended_plan,
    planner_actions,
    planner_agents,
    sensible_actions,
    spent_queries,
)
from .progress import progress
from .records import finished_tasks, past_steps
from .replay.offers import offers_in


async def planner(state: RunState, context: RunContext) -> dict[str, Any]:
    heard = await context.inputs_so_far()
    waiting = Place(PLANNER, state.get("round", 0), state.get("next_call", 0))
    if waiting.step and waiting.position and went_well(context, waiting):
        return await _go_on(context, waiting)
    return {"heard": heard, "next_call": 0, **await _plan(state, context, heard)}


async def _go_on(context: RunContext, waiting: Place) -> dict[str, Any]:
    update = await carry_out(context, await planner_actions(context), waiting)
    if update.get("ending"):
        step = waiting.step
        await context.journal.tell(
            Analysis(sub_type="analysis_strategy", step=step, content=context.say("as_planned")),
            PlanProgress(step=step, content="100%", percent=100),
            Analysis(sub_type="analysis_task_status", step=step, content="COMPLETED"),
        )
    return update


async def _plan(state: RunState, context: RunContext, heard: int) -> dict[str, Any]:
    place = Place(PLANNER, state.get("round", 0) + 1)
    if place.step > context.max_step:
        return await _stop(state, context, context.say("step_limit", steps=context.max_step))
    steps = past_steps(context.journal, Place(PLANNER, place.step - 1))
    if progress(steps) == "stuck":
        return await _stop(state, context, context.say("no_progress"))
    actions = await planner_actions(context)
    if not context.journal.has(Decision, place):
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
            agents=await planner_agents(context),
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
            withheld={
                c.name for c in spent_queries(steps, actions) if c in steps[-1].decision.calls
            },
            possible=partial(sensible_actions, context, actions, steps),
            mend=partial(mended_plan, context),
        )
        try:
            decision = await decide(context, place, situation)
        except SETBACKS as error:
            return await _stop(state, context, str(error))
        decision.calls = await completed_plan(context, decision)
        await context.journal.record(place, decision, *_notes(context, decision, place.step))
    return await carry_out(context, actions, place)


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
        await assign(context, last)
        batch = [last]
    await context.warn(reason, max(state.get("round", 1), 1))
    return {"batch": batch, "ending": Ending(success=False, text=reason)}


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
