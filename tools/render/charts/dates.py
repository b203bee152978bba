"""Dates along an axis, in the reader's language."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from ....domain.datasets import Value
from ....domain.language import Language
from ..words import words

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_SECONDS = (60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, _DAY, 2 * _DAY, 7 * _DAY, 14 * _DAY)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 60_000)


def instant_of(value: Value) -> float | None:
    """Return the seconds since 1970 on the source's own clock, so that no zone shifts a date."""
    text = str(value)
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        return (datetime.fromisoformat(text).replace(tzinfo=None) - _EPOCH).total_seconds()
    except ValueError:
        return None


def time_at(instant: float) -> datetime:
    return _EPOCH + timedelta(seconds=instant)


def date_labels(instants: Sequence[float], language: Language, *, tight: bool = False) -> list[str]:
    """Label these ticks. A second line holds the larger unit wherever that changes."""
    say, times = words(language), [time_at(instant) for instant in instants]

    def month(time: datetime) -> str:
        return say["months"].split()[time.month - 1]

    def day(time: datetime) -> str:
        if tight:
            return f"{time.month}/{time.day}"
        return say["monthday"].format(month=month(time), day=time.day)

    years = [say["year"].format(year=time.year) for time in times]
    if any(time.hour or time.minute for time in times):
        pairs = [(f"{time:%H:%M}", day(time)) for time in times]
    elif all(time.day == time.month == 1 for time in times):
        return [str(time.year) for time in times]
    elif all(time.day == 1 for time in times):
        pairs = list(zip([say["month"].format(month=month(t)) for t in times], years, strict=True))
    elif max(instants) - min(instants) <= 15 * _DAY:
        return [f"{say['weekdays'].split()[time.weekday()]}\n{day(time)}" for time in times]
    else:
        pairs = list(zip(map(day, times), years, strict=True))
    return [
        small if n and pairs[n - 1][1] == large else f"{small}\n{large}"
        for n, (small, large) in enumerate(pairs)
    ]


def calendar_ticks(instants: Sequence[float], most: int) -> list[float]:
    """Return at most `most` round times within the range, no finer than the data is."""
    low, high, times = min(instants), max(instants), [time_at(each) for each in instants]
    finest = _DAY if all(each % _DAY == 0 for each in instants) else 0
    if not finest or any(time.day > 1 for time in times):
        for step in _SECONDS:
            if step >= finest and (high - low) / step < most:
                start = low if step >= _DAY == finest else -(-low // step) * step
                return [start + n * step for n in range(int((high - start) // step) + 1)] or [low]
    first, last = (time.year * 12 + time.month - 1 for time in (min(times), max(times)))
    finest = 12 if all(time.month == 1 for time in times) else 1
    step = next((s for s in _MONTHS if s >= finest and (last - first) / s < most), _MONTHS[-1])
    months = range(-(-first // step) * step, last + 1, step)
    ticks = [(datetime(n // 12, n % 12 + 1, 1) - _EPOCH).total_seconds() for n in months]
    return [tick for tick in ticks if tick >= low] or [low]
