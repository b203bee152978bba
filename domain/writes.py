"""Telling one write from another, so that a success makes up only for its own failures."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from .actions import Write


def digest(value: Any) -> str:
    """Stand in for a value that is only ever compared."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def still_failed(writes: Iterable[Write]) -> list[Write]:
    """Keep each failed write, once, unless a later one succeeded in its place."""
    failed: dict[str, list[Write]] = {}
    for write in writes:
        earlier = failed.get(write.what, [])
        others = [each for each in earlier if not _is_same(each, write)]
        if not write.ok:
            others.append(write)
        elif len(others) == len(earlier):
            while others and _is_corrected(others[-1], write):
                write = others.pop()  # It may itself have been a correction.
        failed[write.what] = others
    return [write for each in failed.values() for write in each]


def _is_same(earlier: Write, later: Write) -> bool:
    return earlier.sent is None or later.sent is None or earlier.sent == later.sent


def _is_corrected(earlier: Write, later: Write) -> bool:
    """Whether a rejected record came again, with one value other than its subject changed."""
    if not (earlier.rejected and earlier.subject and earlier.sent and later.sent):
        return False
    names = earlier.sent.keys() | later.sent.keys()
    changed = {name for name in names if earlier.sent.get(name) != later.sent.get(name)}
    return len(changed) == 1 and earlier.subject not in changed
