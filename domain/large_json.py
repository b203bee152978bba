"""Large values become JSON piece by piece, since `json.dumps` stops every other thread."""

import json
from typing import Any

from .threads import batches

_CHARACTERS = 500_000
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def large_json(value: Any) -> str:
    """Return compact JSON. Call it in a thread, and the event loop runs between the pieces."""
    if isinstance(value, dict):
        members = (f"{_dumps(str(name))}:{large_json(item)}" for name, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, str):
        pieces = (value[start : start + _CHARACTERS] for start in range(0, len(value), _CHARACTERS))
        return '"' + "".join(_dumps(piece)[1:-1] for piece in pieces) + '"'
    if not isinstance(value, list):
        return _dumps(value)
    if value and isinstance(value[0], dict):  # Each of these may hold a long list.
        return "[" + ",".join(map(large_json, value)) + "]"
    return "[" + ",".join(_dumps(batch)[1:-1] for batch in batches(value)) + "]"
