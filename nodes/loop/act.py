"""Run one action of the batch."""

from collections.abc import Mapping
from typing import Any

from ...domain.actions import ActionResult, Call
from ...domain.journal import Decision, Performed, Place, Started
from ...domain.runs import Prompt
from ...domain.state import LoopState
from ...prompts import prompt
from ...tools.action import Action
from ..context import RunContext
from ..control import done
from ..perform import outcome_unknown, perform, record_result
from ..progress import WINDOW, progress
from ..records import past_steps, place_of
from .answering import checked_done
from .batch import turn_after
from .handover import hand_over
from .opening import opened_already
from .situation import actions_of
from .spent import spent_calls


async def act(state: LoopState, context: RunContext) -> dict[str, Any]:
    task = state["task"]
    place = place_of(task, state.get("step", 1), state.get("position", 0))
    calls = context.journal.require(Decision, place.of_step).calls
    call, event_step = calls[place.position], task["round"] or place.step
    offered = {action.name: action for action in await actions_of(context, task)}
    if context.profile.solo and not place.row:
        offered[done.name] = checked_done(context, task, place)
    if instead := _instead_of(context, call, place, offered):
        result = await record_result(context, instead, call.name, place, event_step)
    else:
        environment = await context.environment(task)
        result = await perform(context, environment, offered[call.name], call, place, event_step)
    if isinstance(result, Prompt):
        return {"turn": "needs_person", "prompt": result.model_dump()}
    if result.success is not None:
        return await hand_over(context, task, place.step, success=result.success, text=result.text)
    turn = turn_after(context.journal, place, result, offered)
    if turn != "steady":
        recent = past_steps(context.journal, place, max(place.step - WINDOW, 1))
        turn = "stuck" if progress(recent) == "stuck" else turn
    return {"turn": turn, "position": place.position + 1}


def _instead_of(
    context: RunContext, call: Call, place: Place, offered: Mapping[str, Action]
) -> ActionResult | None:
    """Return the result of a call that is not to be run."""
    journal = context.journal
    if call.name not in offered:  # an MCP server that did not come back after a restart
        if (started := journal.get(Started, place)) and started.may_write:
            return outcome_unknown()
        return ActionResult(text="This action is no longer on offer.", error=True)
    if journal.has(Started, place) or journal.has(Performed, place):
        return None
    if place.position == 0 and place.step > 2:
        earlier = past_steps(
            journal, place._replace(step=place.step - 1), max(place.step - WINDOW, 1)
        )
        seen = journal.require(Decision, place).seen
        if call in spent_calls(earlier, seen, [*offered.values()]):
            return Performed(text=prompt("repeated"), shown=prompt("repeated"), error=True)
    return opened_already(context, call, place)
