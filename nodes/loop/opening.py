"""Open the address that a sub-task names, which needs no model."""

from typing import Any

from ...domain.actions import ActionResult, Call
from ...domain.events import StepDecided
from ...domain.journal import Briefing, Decision, Performed, Place, Started, Thought
from ...domain.links import names_an_address, only_address
from ...domain.state import LoopState, SubTask
from ...prompts import compact_json
from ..context import RunContext
from ..perform import perform
from ..records import place_of
from .situation import actions_of


async def open_address(state: LoopState, context: RunContext) -> dict[str, Any]:
    """This is step 0, outside the sub-task's budget. A recipe keeps it like any other."""
    task = state["task"]
    place = place_of(task)
    decision = context.journal.get(Decision, place) or await _choose(context, task, place)
    if decision:
        call = decision.calls[0]
        action = next(each for each in await actions_of(context, task) if each.name == call.name)
        await perform(
            context, await context.environment(task), action, call, place, task["round"] or 1
        )
    return {}


async def _choose(context: RunContext, task: SubTask, place: Place) -> Decision | None:
    if not (address := _address_of(context, task)) or await context.inputs_so_far():
        return None
    call = await (await context.environment(task)).opening(address)
    if call is None:
        return None
    note = StepDecided(
        step=task["round"] or 1,
        content="",
        task=task["id"],
        task_step=0,
        actions=[{"name": call.name, "arguments": compact_json(call.arguments)[:300]}],
    )
    decision = Decision(thought=Thought(), calls=[call])
    await context.journal.record(place, decision, note)
    return decision


def _address_of(context: RunContext, task: SubTask) -> str | None:
    """A row, or a task that takes over tabs, may find its work half done, so it opens nothing."""
    if task["continues"] or "row" in task:
        return None
    if names_an_address(task["goal"]):
        return only_address(task["goal"])
    # The errand's address is for the first of this agent's sub-tasks.
    first = next(b for b in context.journal.all(Briefing) if b.sub_task["agent"] == task["agent"])
    return only_address(context.scope.goal) if first.sub_task["id"] == task["id"] else None


def opened_already(context: RunContext, call: Call, place: Place) -> ActionResult | None:
    """Answer a first action that repeats the opening, so that its site gets one request."""
    if (place.step, place.position) != (1, 0):
        return None
    opening = place._replace(step=0)
    started, result = context.journal.get(Started, opening), context.journal.get(Performed, opening)
    if not (started and started.call == call and result and result.navigated):
        return None
    return ActionResult(text=f"It is open already. {result.text}")
