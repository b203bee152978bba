"""These functions find the dates that were reckoned from the day of the run."""

import re
from datetime import date, timedelta

from ....domain.links import without_addresses
from ....tools.procedures.blanks import fill
from ....tools.procedures.text import contains

# A word only proposes a distance. A date follows the day only if the run really used that date.
_DISTANCES = {
    -2: "day before yesterday|前天",
    -1: "yesterday|last night|昨",
    1: "tomorrow|明[天日早晚]",
    2: "day after tomorrow|后天",
}
_DAYS = re.compile(r"(\d{1,3})\s*(?:days?\b|天)", re.IGNORECASE)
_SPELLINGS = [
    "{}",
    "{yyyymmdd}",
    *(f"{{yyyy}}{s}{{mm}}{s}{{dd}}" for s in "/."),
    *(f"{{yyyy}}{s}{{m}}{s}{{d}}" for s in "/.-"),
    *(f"{{{a}}}{s}{{{b}}}{s}{{yyyy}}" for a, b in (("dd", "mm"), ("mm", "dd")) for s in "/.-"),
    *(f"{{{a}}}{s}{{{b}}}{s}{{yyyy}}" for a, b in (("d", "m"), ("m", "d")) for s in "/."),
    *(f"{{d}} {{{month}}} {{yyyy}}" for month in ("Month", "Mon")),
    *(f"{{{month}}} {{d}}, {{yyyy}}" for month in ("Month", "Mon")),
    "{yyyy}年{m}月{d}日",
    "{yyyy}年{mm}月{dd}日",
    "{m}月{d}日",
]
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b\.?"
_YEAR_FIRST = re.compile(r"(?<!\d)(20\d\d)[-/.年]?(\d\d?)[-/.月]?(?:\d\d?)?(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])\d\d?[-/.](?:\d\d?[-/.])?(20\d\d)(?!\d)")
_IN_WORDS = re.compile(rf"\d\d?月\d\d?[日号]|\d {_MONTH}|{_MONTH} \d", re.IGNORECASE)
_NAMES_A_DATE = re.compile(
    rf"(?<![\d:.])20\d\d(?![\d/])|\d ?月|\d {_MONTH}|{_MONTH} \d|20\d\d/\d\d?/\d", re.IGNORECASE
)


def moving_days(said: str, today: date) -> dict[str, str]:
    """Return each spelling of the days that the user's words lead to, by its template."""
    spelt: dict[str, str] = {}
    for distance in _distances(said):
        day, name = today + timedelta(distance), f"today{distance:+}".removesuffix("+0")
        for spelling in _SPELLINGS:
            # On the 5th of May, 05/05 does not show which of its numbers is the day.
            if day.day == day.month and re.match(r"\{[dm]+\}[-/.]", spelling):
                continue
            template = re.sub(r"\{(\w+)\}", rf"${{{name}|\1}}", spelling)
            template = template.replace("{}", f"${{{name}}}")
            text = fill(template, {}, today)
            if text not in spelt.values() and not contains(said, text):
                spelt[template] = text
    return spelt


def holds_a_reckoned_date(texts: list[str], said: str, today: date) -> bool:
    """Say whether a constant may be a date such as "last week" became on that day only."""
    days = {str((today + timedelta(n)).day) for n in _distances(said) if n}
    if any(text.strip().lstrip("0") in days and not contains(said, text) for text in texts):
        return True  # It was picked from a calendar.
    fixed = " ".join(texts)
    years = [int(m[1]) for m in _YEAR_FIRST.finditer(fixed) if 0 < int(m[2]) <= 12]
    years += [int(match[1]) for match in _YEAR_LAST.finditer(fixed)]
    is_recent = any(abs(year - today.year) <= 1 for year in years) or (
        not years and _IN_WORDS.search(fixed)
    )
    return bool(is_recent) and not _NAMES_A_DATE.search(without_addresses(said))


def _distances(said: str) -> list[int]:
    named = [n for n, words in _DISTANCES.items() if re.search(words, said, re.IGNORECASE)]
    # "The last 7 days" may or may not count today, and "7 days" may also lie ahead.
    spans = [int(count) - own for count in _DAYS.findall(said) for own in (0, 1)]
    return list(dict.fromkeys([0, *named, *(-n for n in spans), *spans]))
