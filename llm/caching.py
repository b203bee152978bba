"""The markers without which some models cache no part of a prompt that will come again."""

import re
from dataclasses import dataclass, field
from typing import Any

_GPT = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)")
_MOST_GPT_MARKERS = 80


@dataclass(frozen=True)
class CacheMarks:
    parts: dict[int, dict[str, Any]] = field(default_factory=dict)
    """What to add to the text of a message, by its position."""
    body: dict[str, Any] = field(default_factory=dict)


def cache_marks(model: str, count: int) -> CacheMarks:
    """Mark a prompt of `count` messages, of which only the last will differ next time."""
    stable, name = range(count - 1), model.lower()
    if stable and "claude" in name:
        # The system message is marked too, since other loops share it.
        marker = {"cache_control": {"type": "ephemeral"}}
        return CacheMarks(dict.fromkeys((0, stable[-1]), marker))
    if stable and (gpt := _GPT.search(name)) and (int(gpt[1]), int(gpt[2] or 0)) >= (5, 6):
        # A request is matched only at its own markers, so the earlier ones stay. The explicit
        # mode spares the cost of writing the last message, which is never read again.
        marker = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        places = (0, *stable[1 - _MOST_GPT_MARKERS :])
        body = {"prompt_cache_options": {"mode": "explicit"}}
        return CacheMarks(dict.fromkeys(places, marker), body)
    return CacheMarks()
