"""These functions find the values in an action that the model may have taken from data."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urlsplit

from ....domain.datasets import Dataset, Value
from ....domain.recipes import EVERY_ROW, texts_in
from ....nodes.recorded import RecordedAction, fills_a_field, reads_a_list
from ....tools.procedures.blanks import CODE
from ....tools.procedures.text import contains
from .trace import is_rendering

FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])", re.ASCII)
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_CATEGORY_BYTES, _TELLING_BYTES = 15, 5
_NOT_DATA = ("file", "name", "dataset", "direction", "keys", "goal", "how")


def computes(action: RecordedAction) -> bool:
    """Say whether its arguments are a query or a program."""
    return bool(action.call.arguments.keys() & {"sql", *CODE})


def copied_cells(action: RecordedAction, said: str, dataset: Dataset) -> set[Value]:
    """Return the dataset's values that the action holds, unless the user said them."""
    is_by_name = is_rendering(action) or action.call.name == EVERY_ROW
    if is_by_name or reads_a_list(action.traits) or action.traits.effect == "asks":
        return set()
    taken = {
        value
        for value in _literals(action, said)
        if not isinstance(value, str) or (len(value) > 1 and not contains(said, value))
    }
    if not taken:
        return set()
    cells = {value for row in dataset.rows for value in row if value is not None}
    if computes(action):
        return {*(taken & cells)}
    texts = {str(value) for value in cells} | {r.text for row in dataset.receipts for r in row}
    phrases = [str(action.call.arguments.get("query", "")), *entered_texts(action)]
    within = {
        text
        for phrase in phrases
        for text in (texts if phrase in taken else ())
        if text in phrase and len(text.encode()) >= _TELLING_BYTES
        if contains(phrase, text) and not contains(said, text)
    }
    return {*(taken & texts), *within}


def entered_texts(action: RecordedAction) -> list[str]:
    """Return what the action puts into a field, or hands to a tool that may store it."""
    traits, arguments = action.traits, action.call.arguments
    if fills_a_field(traits):
        return [str(arguments.get("text", ""))]
    if traits.effect == "writes" and not (traits.elements or traits.aims_at or traits.uses_tabs):
        return [*_leaves(arguments)]
    return []


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)


def _literals(action: RecordedAction, said: str) -> Iterator[str | float]:
    yield from entered_texts(action)
    for name, value in action.call.arguments.items():
        if name == "sql" or name in CODE:
            # Round numbers are thresholds and short words are categories, wherever else they occur.
            yield from (
                float(figure)
                for figure in FIGURE.findall(value)
                if len(figure.replace(".", "").strip("0")) >= 3 and figure not in said
            )
            texts = (text.replace("''", "'") for text in _QUOTED.findall(value))
            yield from (text for text in texts if len(text.encode()) > _CATEGORY_BYTES)
        elif name == "url" and isinstance(value, str) and value not in said:
            parts = urlsplit(value)
            pieces = [*map(unquote, parts.path.split("/")), *(v for _, v in parse_qsl(parts.query))]
            yield value
            yield from (p for p in pieces if len(p) > 2 and not re.fullmatch(r"[a-z]+", p))
        elif name not in _NOT_DATA:
            yield from texts_in(value)
    for target in action.intent.targets.values():
        yield target.name
        if target.in_row:
            yield target.context
