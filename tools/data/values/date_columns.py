"""Columns of dates."""

import re
from collections.abc import Collection
from datetime import date

from ....domain.datasets import Column
from ....domain.threads import stoppable
from ..notes import examples, say
from .cells import WARMTH, Ambiguous, Cells, Locale, Typed, add_note
from .dates import Written, read_date, read_day_number, resolve
from .headings import read_heading
from .meanings import meaning_of
from .text import HAN

_DATE_NAME = re.compile(
    r"(?<![a-z])date(?![a-z])|日期|^(day|born|dob|birthday|joined|hired|expires|deadline|生日)$"
    r"|^(created|updated|posted|joined|due)[ _]?(at|on)$|(入职|下单|创建|到期)(时间|日)$",
    re.IGNORECASE,
)
_PAST = re.compile(r"born|birth|\bdob\b|died|death|founded|hired|joined|出生|生日|成立|入职", re.I)
_FUTURE = re.compile(r"expir|matur|\bdue\b|until|到期|有效期", re.IGNORECASE)
_DATED = re.compile(
    rf"dat[eu]|day|time|when|updated|created|posted|日|时间|{_PAST.pattern}|{_FUTURE.pattern}", re.I
)
_MONTHLY = re.compile(r"month|period|date|月份?$|年月|日期|时间|[账周]期|期间", re.IGNORECASE)
_DOTTED_MONTH = re.compile(r"((?:19|20)\d\d)\.(0?[1-9]|1[0-2])")
_YEAR_FIRST = re.compile(r"\d\d[-/.](0?[1-9]|1[0-2])[-/.]([012]?\d|3[01])")


def dated_numbers(cells: Cells, locale: Locale) -> list[Typed]:
    """Type the numbers that are really months or days. Raises Ambiguous."""
    if typed := _months(cells, locale) or _day_numbers(cells, locale):
        return typed
    texts = (
        [cells.texts[row] for row in cells.quantities] if _DATE_NAME.search(cells.header) else []
    )
    if texts and all(re.fullmatch(r"\d\d?\.\d\d?", text) for text in texts):
        raise Ambiguous(say(locale.language, "order", examples(texts, 1)))
    return []


def _months(cells: Cells, locale: Locale) -> list[Typed]:
    """As a number, the month 2024.10 would become 2024.1."""
    parts = {}
    for row in cells.quantities:
        if not (match := _DOTTED_MONTH.fullmatch(cells.texts[row])):
            return []
        parts[row] = match.groups()
    months = {month for _, month in parts.values()}
    named = _MONTHLY.search(cells.header)
    if not named and (meaning_of(cells.header) or read_heading(cells.header).stated):
        return []
    example = examples((cells.texts[row] for row in parts), 2)
    # A spreadsheet that took them for numbers has cut 2024.10 to 2024.1, which looks like January.
    cut = "1" in months and "10" not in months
    padded = any(month.startswith("0") for month in months)
    if not named or (cut and not padded and months & {"9", "11", "12"}):
        raise Ambiguous(say(locale.language, "month", example))
    column = Column(name=cells.header, type="date")
    if cut:
        column.note = say(locale.language, "october" if padded else "january")
    october = {"1": "10"} if cut and padded else {}
    values = {
        row: f"{year}-{october.get(month, month):0>2}" for row, (year, month) in parts.items()
    }
    return [cells.typed(column, values)]


def _day_numbers(cells: Cells, locale: Locale) -> list[Typed]:
    """Under a header that says "date": 20240315, or a spreadsheet's count of days."""
    if not _DATE_NAME.search(cells.header):
        return []
    days = {row: read_day_number(cells.texts[row]) for row in cells.quantities}
    if not all(days.values()):
        return []
    serials = [cells.texts[row] for row in days if len(cells.texts[row]) == 5]
    note = say(locale.language, "serial", examples(serials, 1)) if serials else None
    return [cells.typed(Column(name=cells.header, type="date", note=note), days)]


def dates(cells: Cells, locale: Locale) -> list[Typed]:
    read = {text: read_date(text) for text in stoppable(set(cells.texts.values()))}
    written = {row: w for row, text in cells.texts.items() if (w := read[text])}
    if any(w.short_year for w in written.values()) and cells.mostly(written):
        written = _with_centuries(written, cells, locale)
    found = list(written.values())
    # "Monday" or "25日" alone names no date, unless the column also says which day is today.
    anchored = any(w.offset is not None for w in found)
    if not cells.mostly(written) or not (anchored or all(w.month or w.either for w in found)):
        return []
    readings = [
        {row: day for row, day in zip(written, days, strict=True) if day}
        for days in (resolve(found, locale.today, day_first=first) for first in (False, True))
    ]
    best = max(readings, key=len)
    if not cells.mostly(best) or _are_seasons(best.values(), cells):
        return []
    example = examples((cells.texts[row] for row, w in written.items() if w.either), 1)
    if all(w.either and not w.year and w.weekday is None and not w.time for w in found):
        if WARMTH.search(cells.header):
            return []
        padded = any(re.search(r"\b0\d", text) for text in cells.texts.values())
        if not (padded or anchored or _DATED.search(cells.header) or _daily(best.values())):
            raise Ambiguous(say(locale.language, "slash", example))
    if readings[0] != readings[1] and len(readings[0]) == len(readings[1]):
        best = _likelier(readings, any(w.either and w.year for w in found), locale, example)
    column = Column(name=cells.header, type="date")
    if not all(w.year for w in found):
        column.note = say(locale.language, "relative", locale.today)
    if shortened := [row for row in best if written[row].short_year]:
        row = min(shortened, key=best.__getitem__)
        add_note(column, say(locale.language, "century", cells.texts[row], best[row][:10]))
    return [cells.typed(column, best)]


def _with_centuries(
    written: dict[int, Written], cells: Cells, locale: Locale
) -> dict[int, Written]:
    """Complete two-digit years. Nobody is born in the future, and few dates lie far ahead."""
    numeric = [
        text
        for row, w in written.items()
        if w.short_year and (text := cells.texts[row].split()[0]).strip("0123456789-./") == ""
    ]
    padded = all(len(text) == len("31.12.99") for text in numeric)
    if any("/" not in text for text in numeric) and not (padded or _DATED.search(cells.header)):
        return {}  # 1.2.10 may be a version or a section.
    year_may_lead = HAN.search(cells.header) or any("-" in text for text in numeric)
    if numeric and year_may_lead and all(_YEAR_FIRST.fullmatch(t) for t in numeric):
        raise Ambiguous(say(locale.language, "year_first", examples(numeric, 1)))
    ahead = 0 if _PAST.search(cells.header) else 70 if _FUTURE.search(cells.header) else 15
    latest = locale.today.year + ahead
    return {
        row: w._replace(year=latest - (latest - (w.year or 0)) % 100) if w.short_year else w
        for row, w in written.items()
    }


def _likelier(
    readings: list[dict[int, str]], with_year: bool, locale: Locale, example: str
) -> dict[int, str]:
    """Month first or day first, where both make dates."""
    if not with_year:
        if locale.language == "zh":
            return readings[0]
        for reading in readings:
            if _daily(reading.values()):
                return reading
    raise Ambiguous(say(locale.language, "order", example))


def _daily(days: Collection[str]) -> bool:
    numbers = {date.fromisoformat(day[:10]).toordinal() for day in days if len(day) >= 10}
    return len(numbers) >= 3 and max(numbers) - min(numbers) == len(numbers) - 1


def _are_seasons(days: Collection[str], cells: Cells) -> bool:
    """2010-11 and 2011-12 are not November and December."""
    written = all(re.fullmatch(r"\d{4}[-/]\d\d", text) for text in cells.texts.values())
    return written and all(int(day[2:4]) + 1 == int(day[5:7]) for day in days)
