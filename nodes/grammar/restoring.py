"""From a reply that names its elements first to an ordinary `AgentOutput`."""

import re
from collections.abc import Mapping
from typing import Any

from ...tools.action import Action

_ENOUGH_ONCE = ("types", "chooses", "gathers", "queries", "opens", "delegates")
_NAMED_INDEX = re.compile(r"\[(\d{1,9})\]$")


def restored(actions: Mapping[str, Action], reply: Any) -> Any:
    """Rewrite it without its stutters. What else is wrong with it is left for its reader."""
    if not (isinstance(reply, dict) and isinstance(items := reply.get("action"), list)):
        return reply
    once = {name for name, action in actions.items() if action.traits.effect in _ENOUGH_ONCE}
    calls: list[Any] = []
    for call in (_call(actions, item) if isinstance(item, dict) else item for item in items):
        if calls[-1:] != [call]:
            calls.append(call)
        elif not (isinstance(call, dict) and call.keys() <= once):
            break  # A second press may be meant, or may send a form twice. The page will tell.
    return reply | {"action": calls}


def _call(actions: Mapping[str, Action], item: dict[str, Any]) -> dict[str, Any]:
    def with_indexes(name: str, arguments: Any) -> Any:
        if name not in actions or not isinstance(arguments, dict):
            return arguments
        keys = actions[name].traits.elements
        given = {keys[0] if key == "on" and keys else key: each for key, each in arguments.items()}
        found = {key: _NAMED_INDEX.search(str(given.get(key)).strip()) for key in keys}
        return given | {key: int(index[1]) for key, index in found.items() if index}

    if isinstance(name := item.get("do"), str):
        item = {name: {key: value for key, value in item.items() if key != "do"}}
    return {name: with_indexes(name, arguments) for name, arguments in item.items()}
