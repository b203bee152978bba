"""Leave out the moves that would only be a waste, for a model that is held to a schema."""

from collections.abc import Sequence
from dataclasses import replace

from ...domain.actions import Observation
from ...domain.journal import Performed
from ...domain.state import SubTask
from ...tools.action import Action
from ..agents import DRAW_ROWS
from ..context import RunContext
from ..deliverables import missing_deliverables
from ..records import PastStep, past_steps, place_of


async def sensible_actions(
    context: RunContext,
    task: SubTask,
    step: int,
    seen: Observation,
    actions: Sequence[Action],
    is_last_call: bool,
) -> list[Action]:
    before = past_steps(context.journal, place_of(task, step - 1), max(step - 1, 1))
    if _ended_in_a_failed_write(before, actions):
        actions = [_without_success(action) for action in actions]
    if is_last_call:
        return [action for action in actions if action.traits.effect == "ends"]
    idle = set[str]()
    opening = context.journal.get(Performed, place_of(task))
    if step == 1 and opening and opening.navigated:
        idle |= {"opens", "returns"}  # A small model would open the address once more.
    if any(result.confirmed and not result.changed for s in before for _, result in s.results):
        idle |= {"opens", "queries"}  # It would fetch again what it has just collected.
    if seen.present.get("records") and await _rows_are_owed(context):
        idle.add("ends")  # It would take a table that it can see for one that it has collected.
    return [action for action in actions if action.traits.effect not in idle]


def _ended_in_a_failed_write(steps: Sequence[PastStep], actions: Sequence[Action]) -> bool:
    writing = {a.name for a in actions if not a.reads_only and a.traits.effect != "gathers"}
    last = [each for step in steps for each in step.results][-1:]
    return any(c.name in writing and r.error and not r.overruled for c, r in last)


def _without_success(action: Action) -> Action:
    """A small model reports what it meant to do. It may try again, or say that it failed."""
    if action.traits.effect != "ends":
        return action
    arguments = action.schema["properties"] | {"success": {"enum": [False]}}
    return replace(action, schema=action.schema | {"properties": arguments})


async def _rows_are_owed(context: RunContext) -> bool:
    is_owed = any(name in DRAW_ROWS for name in await missing_deliverables(context))
    return is_owed and not await context.scope.workspace.datasets()
