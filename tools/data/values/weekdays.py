"""Dates without a year, beside a column of weekdays that shows which year is meant."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from ....domain.language import Language
from ..notes import say
from .cells import Typed
from .dates import Written, read_date
from .text import plain

_NEAREST_FIRST = (0, -1, 1, -2, -3, -4, -5, -6)
_SAMPLE = 31


def align_years(columns: Sequence[tuple[Typed, list[str]]], language: Language) -> None:
    """Move such dates to the nearest year in which they fall on their rows' weekdays."""
    for typed, texts in columns:
        read = _read(texts) if typed.column.type == "date" else []
        if not read or not all(w and w.day and w.month and not w.year for w in read):
            continue
        others = (_read(other) for own, other in columns if own is not typed)
        weekdays = next((found for found in others if all(map(_is_weekday, found))), None)
        for years in _NEAREST_FIRST if weekdays else ():
            with suppress(ValueError):  # That year has no 29 February.
                moved = [v and f"{int(str(v)[:4]) + years}{str(v)[4:]}" for v in typed.values]
                days = [date.fromisoformat(str(value)[:10]).weekday() for value in moved[:_SAMPLE]]
                if days == [each and each.weekday for each in weekdays or ()]:
                    if years:
                        typed.values[:], typed.column.note = moved, say(language, "weekdays")
                    break


def _read(texts: list[str]) -> list[Written | None]:
    return [read_date(plain(text)) for text in texts[:_SAMPLE]]


def _is_weekday(written: Written | None) -> bool:
    return written is not None and written.weekday is not None and not written.day
