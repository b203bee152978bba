"""One last call, for an agent that is out of steps or going nowhere, to hand over what it has."""

from typing import Any

from ...domain.journal import Decision
from ...domain.state import LoopState
from ..context import RunContext
from ..control import done
from ..decide import decide
from ..perform import SETBACKS
from ..records import place_of
from .handover import hand_over
from .observe import look
from .situation import actions_of, situation


async def wrap_up(state: LoopState, context: RunContext) -> dict[str, Any]:
    task, steps = state["task"], state.get("step", 1)
    stuck = state.get("turn") == "stuck"
    reason = context.say("no_progress") if stuck else context.say("step_limit", steps=steps)
    seen = await look(context, task)
    if seen.url:
        await context.scope.workspace.snapshot("page", seen.url, seen.title, seen.text)
    ends = next(action for action in await actions_of(context, task) if action.name == done.name)
    last_call = await situation(context, task, steps + 1, seen, [ends], stopped=reason)
    try:
        decision = await decide(context, place_of(task, steps + 1), last_call)
        await context.journal.record(place_of(task, steps + 1), decision)
        ending = ends.validate(decision.calls[0].arguments)
    except SETBACKS:
        previous = context.journal.get(Decision, place_of(task, steps))
        ending = {"success": False, "text": previous.thought.memory if previous else ""}
    success = ending["success"] and not stuck
    if context.profile.solo and not success:  # As a warning, it is not taken for the agent's claim.
        await context.warn(reason, steps)
    text = ending["text"] if success else f"{ending['text']}\n\n{reason}".strip()
    return await hand_over(context, task, steps, success=success, text=text)
