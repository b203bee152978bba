"""The forms in which a cell may be typed: as it is, in another case, or as a part of a date."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ...domain.datasets import Value


class Cell(NamedTuple):
    text: str
    """The cell as the model is shown it."""
    value: Value = None


Row = Mapping[str, Cell]

# The calendar module's names follow the machine's locale, and a stored procedure must not.
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_OF_TEXT: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "title": str.title,
    "slug": lambda text: "-".join(re.findall(r"\w+", text.lower())),
    "digits": lambda text: re.sub(r"\D", "", text),
    "first word": lambda text: text.partition(" ")[0],
    "after first word": lambda text: text.partition(" ")[2],
    "last word": lambda text: text.rpartition(" ")[2],
    "before last word": lambda text: text.rpartition(" ")[0],
    "path": lambda text: text if "/" in text else "",
}
_OF_NUMBERS: dict[str, Callable[[Decimal], str]] = {
    "number": lambda number: f"{number.normalize():f}",
    "0.00": lambda number: f"{number:.2f}",
    "0,00": lambda number: f"{number:.2f}".replace(".", ","),
    "0,000": lambda number: f"{number.normalize():,f}",
    "0,000.00": lambda number: f"{number:,.2f}",
    **{"0" * n: lambda number, n=n: f"{number.normalize():0{n}f}" for n in range(2, 9)},
}
_OF_DATES: dict[str, Callable[[datetime], str]] = {
    "date": lambda moment: moment.date().isoformat(),
    "yyyymmdd": lambda moment: f"{moment:%Y%m%d}",
    "yyyy": lambda moment: str(moment.year),
    "yy": lambda moment: f"{moment:%y}",
    "Month": lambda moment: _MONTHS[moment.month - 1],
    "Mon": lambda moment: _MONTHS[moment.month - 1][:3],
    "MON": lambda moment: _MONTHS[moment.month - 1][:3].upper(),
    "mm": lambda moment: f"{moment.month:02}",
    "m": lambda moment: str(moment.month),
    "dd": lambda moment: f"{moment.day:02}",
    "d": lambda moment: str(moment.day),
}
_OF_TIMES: dict[str, Callable[[datetime], str]] = {
    "HH:MM": lambda moment: f"{moment:%H:%M}",
    "HH:MM:SS": lambda moment: f"{moment:%H:%M:%S}",
    "h:MM AM": lambda m: f"{m.hour % 12 or 12}:{m:%M} {'AM' if m.hour < 12 else 'PM'}",
}
FORMATS = ("", *_OF_DATES, *_OF_TIMES, *_OF_NUMBERS, *_OF_TEXT)
"""The plainer a format is, the earlier it stands."""


def formatted(cell: Cell, name: str) -> str:
    """Return the cell in the named format, or "" if it has no such form."""
    if not name:
        return cell.text
    if moment := moment_of(cell):
        has_time = len(str(cell.value or cell.text)) > len("2000-01-01")
        write = _OF_DATES.get(name) or (_OF_TIMES.get(name) if has_time else None)
        return write(moment) if write else ""
    if name in _OF_NUMBERS and isinstance(cell.value, int | float):
        return _OF_NUMBERS[name](Decimal(str(cell.value)))
    return _OF_TEXT[name](cell.text) if name in _OF_TEXT else ""


@lru_cache(maxsize=512)
def forms_of(cell: Cell) -> dict[str, str]:
    """Return each form that the cell has, by the name of its format. Do not change it."""
    return {name: text for name in FORMATS if (text := formatted(cell, name))}


def moment_of(cell: Cell) -> datetime | None:
    text = str(cell.value or cell.text)
    try:
        return datetime.fromisoformat(text) if _ISO_DATE.match(text) else None
    except ValueError:
        return None
