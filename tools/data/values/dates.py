"""A column's texts as ISO 8601 dates: absolute, partial and relative, Chinese and English."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR, _DAY = r"(?P<year>[12]\d{3})", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_YEAR}(?P<s>[-/.])(?P<month>\d\d?)(?P=s){_DAY}",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月 ?{_DAY} ?[日号]?",
        rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月份?",
        rf"{_YEAR}[-/](?P<month>\d\d)",
        r"(?P<a>\d\d?)(?P<s>[-/.])(?P<b>\d\d?)(?P=s)(?P<year>[12]\d{3})",
        r"(?P<a>\d\d?)(?P<s>[-/.])(?P<b>\d\d?)(?P=s)(?P<year>\d\d)",
        rf"(?P<year>\d\d)年(?P<month>\d\d?)月{_DAY}[日号]?",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        r"(?P<a>\d\d?)[-/](?P<b>\d\d?)",
        rf"{MONTH_NAME} {_DAY}(?:,? {_YEAR})?",
        rf"{_DAY}(?:[-/ ]|\. ?){MONTH_NAME}(?:(?:[-/]|,? )(?P<year>[12]\d{{3}}|\d\d))?",
        rf"{MONTH_NAME}(?:-|,? ){_YEAR}",
        rf"{MONTH_NAME}(?:-| ?')(?P<year>\d\d)",
        rf"{_DAY}日",
    )
]
_FOREIGN = re.compile(r"\d\d?\.? (de )?[a-zà-ÿ]{3,10}\.? (de )?[12]\d{3}")
_NEAR = {
    "大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "yesterday": -1, "今天": 0, "今日": 0,
    "今夜": 0, "今晚": 0, "刚刚": 0, "today": 0, "tonight": 0, "just now": 0, "明天": 1, "明日": 1,
    "tomorrow": 1, "大后天": 3, "后天": 2,
}  # fmt: skip
_NEAR_WORD = re.compile("|".join(_NEAR))
_AGO = re.compile(r"(\d{1,3}) ?(?:(天|周|小时|分钟|秒)前|(day|week|hour|minute|second)s? ago)")
_HOURS = {"天": 24, "day": 24, "周": 168, "week": 168, "小时": 1, "hour": 1}
_WEEKDAY = re.compile(
    r"(?:周|星期|礼拜)([一二三四五六日天])"
    r"|\b(mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|day|sday|nesday|rsday|urday)?\b\.?"
)
_WEEKDAYS = {name: n for n, name in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"))}
_WEEKDAYS |= {name: min(n, 6) for n, name in enumerate("一二三四五六日天")}
_TIME = re.compile(
    r"(?:(?<=\d)t|,? |(?<=[日天]))([01]?\d|2[0-3]):([0-5]\d)(:[0-5]\d(?:\.\d+)?)?"
    r" ?([ap]m)? ?(z|utc|gmt|[-+]\d\d:?\d\d)?$"
)


class Written(NamedTuple):
    """As much of a date as one cell states."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    either: tuple[int, int] | None = None
    """A day and a month, in an order that only the whole column can tell."""
    offset: int | None = None
    """Days from today."""
    weekday: int | None = None
    time: str = ""
    short_year: bool = False
    """The year has two digits, and only the whole column can tell its century."""


def read_date(text: str) -> Written | None:
    """Takes plain text."""
    if len(text) > 60:
        return None
    text, time = _without_time(text.lower())
    if _FOREIGN.fullmatch(text):
        text = _in_english(text)
    if ago := _AGO.fullmatch(text):
        return Written(offset=-(int(ago[1]) * _HOURS.get(ago[2] or ago[3], 0) // 24))
    near, named = _NEAR_WORD.search(text), _WEEKDAY.search(text)
    found = Written(
        offset=_NEAR[near[0]] if near else None,
        weekday=_WEEKDAYS[named[1] or named[2]] if named else None,
        time=time,
    )
    if near or named:
        text = _WEEKDAY.sub("", _NEAR_WORD.sub("", text)).strip(" ,()")
        if not text:
            return found
        if re.fullmatch(r"[0-9]{1,2}", text):  # Mon 26
            return found._replace(day=int(text))
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return None
    parts = match.groupdict()
    year, month, day = (int(parts[k]) if parts.get(k) else None for k in ("year", "month", "day"))
    if "name" in parts:
        month = MONTHS.index(parts["name"][:3]) + 1
    either = (int(parts["a"]), int(parts["b"])) if "a" in parts else None
    if parts.get("s") == "." and either:  # Nobody writes the month first with dots.
        (day, month), either = either, None
    short = year is not None and year < 100
    return found._replace(year=year, month=month, day=day, either=either, short_year=short)


def _in_english(text: str) -> str:
    """Translate the month of "3. März 2024" or "3 de marzo de 2024"."""
    words = [word for word in text.split() if word != "de"]
    names = [word.rstrip(".") for word in words]
    if any(re.fullmatch(MONTH_NAME, name) for name in names):
        return " ".join(words)
    return " ".join(_foreign_months().get(n, word) for n, word in zip(names, words, strict=True))


@cache
def _foreign_months() -> dict[str, str]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): MONTHS[number - 1]
        for language in ("de", "fr", "es", "it", "pt", "nl")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }


def read_day_number(text: str) -> str | None:
    if re.fullmatch(r"[2-5][0-9]{4}", text):
        return (date(1899, 12, 30) + timedelta(int(text))).isoformat()
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat() if re.fullmatch(r"[12]\d{7}", text) else None
    return None


def _without_time(text: str) -> tuple[str, str]:
    if ":" not in text or not (match := _TIME.search(text)):
        return text, ""
    hour = int(match[1]) % 12 + 12 * (match[4] == "pm") if match[4] else int(match[1])
    zone = match[5] or ""
    zone = "Z" if zone.isalpha() else zone and f"{zone[:3]}:{zone[-2:]}"
    return text[: match.start()], f"T{hour:02}:{match[2]}{match[3] or ':00'}{zone}"


def resolve(column: list[Written], today: date, *, day_first: bool) -> list[str | None]:
    """Each as an ISO date, or None if there is no such day."""
    column = [_ordered(written, day_first) for written in column]
    days = [(w.month, w.day) for w in column if w.month and w.day and not w.year]
    # A calendar that runs through most of a year stays in one year.
    calendar_year = bool(days) and days == sorted(days) and days[-1][0] - days[0][0] >= 6
    previous, found = None, []
    for written in column:
        if written.year and written.day is None:
            month = written.month or 0
            found.append(f"{written.year}-{month:02}" if 1 <= month <= 12 else None)
            continue
        if calendar_year and written.month and not written.year:
            written = written._replace(year=today.year)
        day = _day(written, today, previous)
        previous = day or previous
        found.append(day and day.isoformat() + written.time)
    return found


def _ordered(written: Written, day_first: bool) -> Written:
    if not written.either:
        return written
    month, day = written.either[::-1] if day_first else written.either
    return written._replace(month=month, day=day)


def _day(written: Written, today: date, previous: date | None) -> date | None:
    if written.day is None:
        if written.offset is not None:
            return today + timedelta(written.offset)
        start = previous + timedelta(1) if previous else today
        return start + timedelta(((written.weekday or 0) - start.weekday()) % 7)
    anchor = today
    if written.month is None:
        anchor = previous or today
        count = anchor.year * 12 + anchor.month - 1
        months = [(n // 12, n % 12 + 1) for n in (count - 1, count, count + 1)]
    else:
        years = [written.year] if written.year else range(today.year - 1, today.year + 2)
        months = [(year, written.month) for year in years]
    candidates = [
        date(year, month, written.day)
        for year, month in months
        if 1 <= month <= 12 and 1 <= written.day <= calendar.monthrange(year, month)[1]
    ]
    return min(
        candidates,
        key=lambda day: (written.weekday not in (None, day.weekday()), abs(day - anchor)),
        default=None,
    )
