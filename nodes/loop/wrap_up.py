"""One last call, for an agent that is out of steps or going nowhere, to hand over what it has."""

from typing import Any

from ...domain.journal import Decision, Thought
from ...domain.state import LoopState
from ...tools.action import Action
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
    # Every action stays in the prompt, whose start the provider has cached. Only `done` is run.
    actions = await actions_of(context, task)
    last_call = await situation(context, task, steps + 1, seen, actions, stopped=reason)
    try:
        decision = await decide(context, place_of(task, steps + 1), last_call)
        await context.journal.record(place_of(task, steps + 1), decision)
    except SETBACKS:
        earlier = context.journal.get(Decision, place_of(task, steps))
        decision = Decision(thought=earlier.thought if earlier else Thought(), calls=[])
    ends = next(each for each in actions if each.name == done.name)
    ending = _ending(decision, ends, is_solo=bool(context.profile.solo))
    success = ending["success"] and not stuck
    if context.profile.solo and not success:  # As a warning, it is not taken for the agent's claim.
        await context.warn(reason, steps)
    text = ending["text"] if success else f"{ending['text']}\n\n{reason}".strip()
    return await hand_over(context, task, steps, success=success, text=text)


def _ending(decision: Decision, ends: Action, *, is_solo: bool) -> dict[str, Any]:
    """A `done` that follows other actions counts on them, and they are not run."""
    if decision.calls and decision.calls[0].name == ends.name:
        return ends.validate(decision.calls[0].arguments)
    # Its notes are for the planner alone, and an agent that works alone answers the user.
    return {"success": False, "text": "" if is_solo else decision.thought.memory}
