"""A way, worked out for one row: each step with the values that it has there."""

import json
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ...domain.procedures import RowStep, Way
from .bindings import Wanted, text_of, value_of
from .blanks import Values
from .lessons import Unsure
from .ways import CONTEXT, NAME, TICKED


@dataclass(frozen=True)
class Planned:
    """Two of these are equal if they do the same, whichever way they come from."""

    do: str
    arguments: dict[str, Any]
    name: Wanted | None
    ticked: bool | None
    reads: list[str]
    context: Wanted | None = field(compare=False)
    holds: str | None = field(compare=False)
    """What its field must show before the form is sent. None means anything but nothing."""
    seen: list[str] = field(compare=False)
    """What must have stood on one of the row's pages."""
    step: RowStep = field(compare=False)


@dataclass(frozen=True)
class Plan:
    way: Way
    steps: list[Planned]


def plan(way: Way, row: Values, today: date) -> Plan:
    """Raise Unsure unless the way says for certain what to do with this row."""
    for column, values in way.only.items():
        if text_of(row, column) not in values:
            raise Unsure(f"No row seen so far is like this one in {column}.")
    planned = (_planned(step, row, today) for step in way.steps)
    return Plan(way, [each for each in planned if each])


def _planned(step: RowStep, row: Values, today: date) -> Planned | None:
    parts: dict[str, Wanted] = {}
    for part, bindings in step.binds.items():
        if (wanted := value_of(bindings, row, today, part)) is None:
            return None
        parts[part] = wanted
    name, context, ticked = (parts.pop(part, None) for part in (NAME, CONTEXT, TICKED))
    arguments: dict[str, Any] = dict(step.arguments)
    for part, wanted in parts.items():
        arguments[part] = _number(wanted.text) if part in step.arguments else wanted.text
    holds = arguments.get("text")
    if step.holds is not None and holds:
        shown = value_of(step.holds, row, today, "text") if step.holds else None
        holds = shown and shown.text
    is_on = None if ticked is None else ticked.text == "yes"
    seen = [each.text for copy in step.seen if (each := value_of([copy], row, today, "text"))]
    return Planned(step.do, arguments, name, is_on, step.reads, context, holds, seen, step)


def _number(text: str) -> int | float:
    try:
        if type(number := json.loads(text)) in (int, float):
            return number
    except ValueError:
        pass
    raise Unsure(f"{text!r} is not a number.")
