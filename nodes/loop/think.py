"""Ask for the next actions."""

import asyncio
from typing import Any

from ...domain.actions import Call, Observation
from ...domain.errors import ContentRefused
from ...domain.events import StepDecided
from ...domain.journal import Decision, Place, Withheld
from ...domain.state import LoopState, SubTask
from ...prompts import compact_json, prompt
from ...tools.figures.references import without_references
from ..context import RunContext
from ..decide import decide
from ..markdown import excerpt
from ..output import MAX_ACTIONS
from ..perform import SETBACKS
from ..progress import fingerprint
from ..records import place_of
from .handover import hand_over
from .observe import look
from .pictures import keep_picture, take_picture
from .situation import actions_of, situation


async def think(state: LoopState, context: RunContext) -> dict[str, Any]:
    task = state["task"]
    place = place_of(task, state.get("step", 1))
    seen = context.observations.pop(task["id"], None)
    if context.journal.has(Decision, place):
        return {"turn": "steady"}
    if reason := context.ends_because:
        return await hand_over(context, task, place.step - 1, success=False, text=reason)
    seen = seen or await look(context, task)
    picture = asyncio.create_task(take_picture(context, task))
    try:
        decision = await _decide(context, task, place, seen)
    except SETBACKS as error:
        await context.warn(str(error), task["round"] or place.step)
        return await hand_over(context, task, place.step - 1, success=False, text=str(error))
    finally:
        picture.cancel()
    decision.seen, decision.walled = fingerprint(seen.text), seen.wall is not None
    calls, pictured = decision.calls[:MAX_ACTIONS], {}
    if picture.done() and not picture.cancelled() and (jpeg := picture.result()):
        pictured = await keep_picture(context, task, place, jpeg, calls)
    note = StepDecided(
        step=task["round"] or place.step,
        content=excerpt(decision.thought.thinking),
        task=task["id"],
        task_step=place.step,
        url=seen.url[:500],
        actions=[_told(call, seen) for call in calls],
        **pictured,
    )
    await context.journal.record(place, decision, note)
    return {"turn": "steady"}


def _told(call: Call, seen: Observation) -> dict[str, str]:
    """Describe a call to people, with the label that the page had beside its index."""
    told = {
        "name": call.name,
        "arguments": without_references(compact_json(call.arguments)[:1500])[:300],
    }
    index = call.arguments.get("index")
    if isinstance(index, int) and (element := seen.elements.get(index)) and element.label:
        told["target"] = element.label[:80]
    return told


async def _decide(context: RunContext, task: SubTask, place: Place, seen: Observation) -> Decision:
    actions = await actions_of(context, task)
    for problem in context.problems():
        await context.warn(problem, task["round"] or place.step)
    told, _ = await asyncio.gather(
        situation(context, task, place.step, seen, actions), _keep_page(context, seen)
    )
    try:
        return await decide(context, place, told)
    except ContentRefused:
        source = seen.url or "a result"
        await context.warn(context.say("refused", url=source), task["round"] or place.step)
    # The refused text is in the observation or in the last results: both are new.
    await context.journal.record(place._replace(step=place.step - 1), Withheld())
    blind = Observation(prompt("withheld"))
    return await decide(context, place, await situation(context, task, place.step, blind, actions))


async def _keep_page(context: RunContext, seen: Observation) -> None:
    if seen.url:
        await context.scope.workspace.snapshot("page", seen.url, seen.title, seen.text)
