"""These functions put values into a recipe's `${blanks}` so that each of them stays text."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from ...domain.errors import ActionError
from ...domain.recipes import BLANK, TODAY

CODE = ("code", "command")
"""These arguments are in languages whose quoting is not known here."""
WORD = re.compile(r"-?\w+(?:[.-]\w+)*")
_SQL_WORD = re.compile(r"-?\d+(?:\.\d+)?|\w+")
_SQL_CLOSERS = {"'": "'", '"': '"', "`": "`", "[": "]"}


def escaped(text: str) -> str:
    """Return the template that stands for exactly this text, whatever blank follows it."""
    return re.sub(r"\$(?=[${]|\Z)", "$$", text)


def fill(template: str, values: Mapping[str, str], today: date, argument: str = "") -> str:
    """Fill the blanks as the kind of `argument` needs, or raise ActionError for an unfit value."""
    text, end = "", 0
    for blank in BLANK.finditer(template):
        text += template[end : blank.start()]
        end = blank.end()
        if (name := blank[1]) is None:
            text += "$"
        elif relative := TODAY.fullmatch(name):
            text += (today + timedelta(int(relative[1] or 0))).isoformat()
        elif name in values:
            text += _quoted(name, values[name], text, argument)
        else:
            raise ActionError(f"${{{name}}} has no value, as the step that gives it was skipped.")
    return text + template[end:]


def fill_all(value: Any, values: Mapping[str, str], today: date, argument: str = "") -> Any:
    """Fill the blanks of every string of a JSON value, keys included."""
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


def _quoted(name: str, value: str, before: str, argument: str) -> str:
    if not fits(value, before, argument):
        raise ActionError(f"{name} goes into `{argument}`, so it must be one word or number.")
    if argument == "url" and before:
        return quote(value, safe="")
    if argument == "sql" and (closer := open_quote(before)):
        return value.replace(closer, closer * 2)
    return value
