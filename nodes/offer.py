"""Narrow the actions on offer to those that can work now, on things that exist."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..domain.actions import Call, Present
from ..domain.links import without_addresses
from ..tools.action import Action
from .context import RunContext


def needs_a_page(action: Action) -> bool:
    """Say whether it takes an index, which no reply can hold before a page has been seen."""
    return any(name in action.schema.get("required", ()) for name in action.traits.elements)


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


def usual_moves(narrowed: Sequence[Action], made: Sequence[Call]) -> dict[str, list[int]]:
    """Map each action for some kind of element to the indexes on which it has yet to be `made`."""
    moves: dict[str, list[int]] = {}
    for action in narrowed:
        for name in action.traits.elements[:1]:
            used = [call.arguments.get(name) for call in made if call.name == action.name]
            left = [
                n
                for n in action.schema["properties"].get(name, {}).get("enum", ())
                if n not in used
            ]
            if left and action.among[name] != "element":
                moves[action.name] = left
    # Whatever else a page offers comes before the click that may leave it.
    presses = {action.name for action in narrowed if action.traits.effect == "presses"}
    return dict(sorted(moves.items(), key=lambda move: move[0] in presses))
