"""These functions put values into `${blanks}`, in a way that keeps each of them text."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from ...domain.errors import ActionError
from ...domain.procedures import BLANK, TODAY
from .formats import FORMATS, Cell, formatted

Values = Mapping[str, str | Cell]

CODE = ("code", "command")
"""These arguments are in languages whose quoting is not known here."""
WORD = re.compile(r"-?\w+(?:[.-]\w+)*")
_SQL_WORD = re.compile(r"-?\d+(?:\.\d+)?|\w+")
_SQL_CLOSERS = {"'": "'", '"': '"', "`": "`", "[": "]"}


def escaped(text: str) -> str:
    """Return the template that stands for exactly this text, whatever blank follows it."""
    return re.sub(r"\$(?=[${]|\Z)", "$$", text)


def split_blank(blank: str) -> tuple[str, str]:
    """Return the name and the format of what stands between a blank's braces."""
    name, bar, form = blank.rpartition("|")
    return (name, form) if bar and form in FORMATS else (blank, "")


def names_in(template: str) -> list[str]:
    """Return the names that a template's blanks stand for, each once, in order."""
    blanks = (blank[1] for blank in BLANK.finditer(template) if blank[1] is not None)
    return list(dict.fromkeys(split_blank(blank)[0] for blank in blanks))


def fill(template: str, values: Values, today: date, argument: str = "") -> str:
    """Fill the blanks of a text that is to be this argument, or raise ActionError."""
    text, end = "", 0
    for blank in BLANK.finditer(template):
        text += template[end : blank.start()]
        end = blank.end()
        if blank[1] is None:
            text += "$"
            continue
        name, form = split_blank(blank[1])
        cell = _cell(name, values, today)
        if not (value := formatted(cell, form)) and cell.text:
            raise ActionError(f"{name} is {cell.text!r}, which cannot be written as {form}.")
        text += _quoted(name, value, text, argument, safe="/" * (form == "path"))
    return text + template[end:]


def _cell(name: str, values: Values, today: date) -> Cell:
    if name in values:
        value = values[name]
        return value if isinstance(value, Cell) else Cell(value)
    if relative := TODAY.fullmatch(name):
        return Cell((today + timedelta(int(relative[1] or 0))).isoformat())
    raise ActionError(f"${{{name}}} has no value, as the step that gives it was skipped.")


def fill_all(value: Any, values: Values, today: date, argument: str = "") -> Any:
    """Fill every string of a JSON value, keys included."""
    if isinstance(value, dict):
        return {fill(k, values, today): fill_all(v, values, today, k) for k, v in value.items()}
    if isinstance(value, list):
        return [fill_all(item, values, today, argument) for item in value]
    return fill(value, values, today, argument) if isinstance(value, str) else value


def open_quote(sql: str) -> str | None:
    """Return the character that would close the quotes in which this much SQL ends."""
    closer = None
    for character in sql:
        if closer is None:
            closer = _SQL_CLOSERS.get(character)
        elif character == closer:
            closer = None
    return closer


def fits(value: str, before: str, argument: str) -> bool:
    if argument == "sql":
        closer = open_quote(before)
        return "]" not in value if closer == "]" else bool(closer or _SQL_WORD.fullmatch(value))
    if argument == "url" and before:
        return value not in (".", "..")
    return argument not in CODE or bool(WORD.fullmatch(value))


def _quoted(name: str, value: str, before: str, argument: str, safe: str) -> str:
    if not fits(value, before, argument):
        raise ActionError(f"{name} goes into `{argument}`, so it must be one word or number.")
    if argument == "url" and before:
        return quote(value, safe=safe)
    if argument == "sql" and (closer := open_quote(before)):
        return value.replace(closer, closer * 2)
    return value
