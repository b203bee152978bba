"""Noticing, in code, that a loop is going nowhere."""

import hashlib
import re
from collections.abc import Sequence
from typing import Literal

from ..domain.journal import Performed
from ..prompts import compact_json
from .records import PastStep

WINDOW = 10
_WARN, _STOP = 3, 5
_INDEX = re.compile(r'\[\d+\]|"index":\d+')
_DATASET = re.compile(r"\bd\d+\b", re.ASCII)

Progress = Literal["fine", "repeating", "stuck"]


def fingerprint(text: str) -> str:
    """Hash a text without its indexes, because the same page, loaded again, has new ones."""
    return hashlib.sha256(_INDEX.sub("", text).encode()).hexdigest()[:16]


def outcome(result: Performed) -> str:
    """Return a result's text without the ids of what it made, which differ each time."""
    made = set(result.datasets)
    return _DATASET.sub(lambda found: "" if found[0] in made else found[0], result.text)


def progress(steps: Sequence[PastStep]) -> Progress:
    """Notice one action repeated, two in alternation, and a string of failures."""
    recent = steps[-WINDOW:]
    marks = [_mark(step) for step in recent]
    repeats = marks.count(marks[-1]) if marks else 0
    failures = next(
        (n for n, step in enumerate(reversed(recent)) if not _failed(step)), len(recent)
    )
    worst = max(repeats, failures - 2)
    return "stuck" if worst >= _STOP else "repeating" if worst >= _WARN else "fine"


def _mark(step: PastStep) -> str:
    done = [(call.name, call.arguments, outcome(result)) for call, result in step.results]
    return fingerprint(step.decision.seen + compact_json(done))


def _failed(step: PastStep) -> bool:
    return all(result.error for _, result in step.results)
