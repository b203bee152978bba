"""Narrow the actions on offer to those that can work now, on things that exist."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..domain.actions import Effect, Observation, Present
from ..domain.links import without_addresses
from ..tools.action import Action
from .context import RunContext
from .records import PastStep


def subject_of(action: Action) -> str | None:
    """Name the argument for the index that the action must be given, if there is one."""
    required = action.schema.get("required", ())
    return next((name for name in action.traits.elements if name in required), None)


async def possible_actions(
    context: RunContext, actions: Sequence[Action], present: Present, goal: str
) -> list[Action]:
    """Narrow the actions to what is present, in the session, or stated in the errand or `goal`."""
    workspace = context.scope.workspace
    said = "\n".join([context.scope.goal, *await context.corrections(), goal])
    stored: Present = {
        "number": sorted({int(n) for n in re.findall(r"[0-9]{1,6}", without_addresses(said))}),
        "dataset": [dataset.id for dataset in await workspace.datasets()],
        "file": [file.name for file in await workspace.files() if file.kind != "screenshot"],
    }
    narrowed = (narrow(action, {**stored, **present}) for action in actions)
    return [action for action in narrowed if action]


def just_set(
    actions: Sequence[Action], steps: Sequence[PastStep], seen: Observation
) -> dict[int, Effect]:
    """Find the elements that the last step ended by filling, ticking or opening, and how it did."""
    by_name, found = {action.name: action for action in actions}, dict[int, Effect]()
    for call, result in steps[-1].results if steps else ():
        action = by_name.get(call.name)
        index = call.arguments.get(subject_of(action) or "") if action else None
        element = seen.elements.get(index) if isinstance(index, int) else None
        if not (action and isinstance(index, int) and element and element.is_set):
            found.clear()  # After a search, say, its field may be filled anew.
        elif not result.error:
            found[index] = action.traits.effect
    return found


def without_elements(action: Action, settled: Mapping[int, Effect]) -> Action | None:
    """Take away the elements that were just set, which a small model would set again or unset."""
    if (subject := subject_of(action)) is None:
        return action
    arguments = action.schema["properties"]
    # What was typed into a field may still be chosen among its suggestions.
    spared = "types" if action.traits.effect == "chooses" else None
    left = [n for n in arguments[subject]["enum"] if settled.get(n, spared) == spared]
    schema = action.schema | {"properties": arguments | {subject: {"enum": left}}}
    return replace(action, schema=schema) if left else None


def narrow(action: Action, present: Present) -> Action | None:
    """Return the action with a list of values for each argument that names something."""
    if action.needs and not present.get(action.needs):
        return None
    arguments = dict(action.schema.get("properties", {}))
    for name, kind in action.among.items():
        if values := present.get(kind):
            arguments[name] = {"enum": [*values]}
        elif name in action.schema.get("required", ()):
            return None
        else:
            del arguments[name]
    return replace(action, schema={**action.schema, "properties": arguments})
