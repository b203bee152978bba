"""Run one action of the batch."""

from typing import Any

from ...domain.actions import ActionResult
from ...domain.journal import Decision, Performed
from ...domain.runs import Prompt
from ...domain.state import LoopState, Turn
from ..context import RunContext
from ..control import done
from ..output import MAX_ACTIONS
from ..perform import perform, record_result
from ..progress import WINDOW, progress
from ..records import past_steps, place_of
from .answering import checked_done
from .handover import hand_over
from .situation import actions_of


async def act(state: LoopState, context: RunContext) -> dict[str, Any]:
    task = state["task"]
    place = place_of(task, state.get("step", 1), state.get("position", 0))
    calls = context.journal.require(Decision, place.of_step).calls
    call, event_step = calls[place.position], task["round"] or place.step
    offered = {action.name: action for action in await actions_of(context, task)}
    if context.profile.solo and not place.row:
        offered[done.name] = checked_done(context, task, place)
    if call.name in offered:
        environment = await context.environment(task)
        result = await perform(context, environment, offered[call.name], call, place, event_step)
    else:  # an MCP server that did not come back after a restart
        gone = ActionResult(text="This action is no longer on offer.", error=True)
        result = await record_result(context, gone, call.name, place, event_step)
    if isinstance(result, Prompt):
        return {"turn": "needs_person", "prompt": result.model_dump()}
    if result.success is not None:
        return await hand_over(context, task, place.step, success=result.success, text=result.text)
    turn = _turn(result, more=place.position + 1 < min(len(calls), MAX_ACTIONS))
    if turn != "steady":
        recent = past_steps(context.journal, place, place.step - WINDOW)
        turn = "stuck" if progress(recent) == "stuck" else turn
    return {"turn": turn, "position": place.position + 1}


def _turn(result: Performed, *, more: bool) -> Turn:
    if result.error or not all(write.ok for write in result.writes):
        return "failed"
    return "changed" if result.changed else "steady" if more else "finished"
