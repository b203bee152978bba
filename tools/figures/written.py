"""The figures in running text: amounts with their sign, scale and unit, dates and times."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..data.values.dates import MONTH_NAME, MONTHS
from ..data.values.quantities import readings_of
from ..data.values.units import CURRENCY, SCALE, SCALES, convert, is_unit, split_unit
from .amounts import Amount

# One character stands for one, so that offsets stay true.
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．％−－￥＋", "0123456789.%--¥+")
_NUMBER = re.compile(
    r"(?<![A-Za-z\d_])(?P<sign>(?<![\d%)°℃℉元万亿])(?<![\d%] )[-+]|零下)?"
    rf"(?P<currency>(?:{CURRENCY}) ?)?(?P<late_sign>(?<=[$¥€£])-)?"
    r"(?P<digits>\d{1,3}(?:[\u00a0\u202f']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
    rf"(?P<power>[eE][-+]?\d\d?\b)?(?:[余多]?[ \u00a0]?(?P<scale>(?:{SCALE})(?!/)))?",
    re.ASCII,
)
_NAMED = MONTH_NAME.replace("<name>", "<month>").removesuffix(r"\.?")
_YEAR, _DAY = r"(?P<year>[12]\d{3})", r"(?P<day>3[01]|[0-2]?\d)(?:st|nd|rd|th)?"
_MOMENTS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"\b{_YEAR}(?P<s>[-/.])(?P<month>\d\d?)(?P=s)(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d.])(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_NAMED}\.? {_DAY}\b(?![.,:]\d| ?(?:mm|[%°℃]))(?:,? {_YEAR}\b)?",
        rf"(?<![\d.,]){_DAY} (?:of )?(?=(?-i:[A-Z])){_NAMED}(?![a-z])(?:,? {_YEAR}\b)?",
        rf"\b{_NAMED}\.?,? {_YEAR}\b",
        r"\b(?P<year>(?:19|20)\d\d)[-/](?P<month>0\d|1[0-2])(?![\d.,])",
        r"(?<![\d.,/-])(?P<month>0\d)[-/](?P<day>[0-3]\d)(?![\d/-])",
        r"(?<![\d:])(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::\d\d)?(?: ?(?P<half>[ap])m\b)?",
    )
]
_SPELLED = {
    spelling: unit
    for unit, spellings in {
        "%": "percent,per cent",
        "pp": "percentage points,percentage point",
        "bp": "basis points,basis point",
        "$": "dollars,US dollars,美元,USD",
        "€": "euros",
        "¥": "yuan,元人民币",
        "°C": "℃,摄氏度",
        "°F": "℉",
        "W": "watts,瓦",
        "km": "kilometres,kilometers",
        "t": "tonnes",
        "小时": "个小时,个多小时",
        "JPY": "yen",
    }.items()
    for spelling in spellings.split(",")
}
# In 5412升至5500, 升 is the verb and no litre.
_UNIT = re.compile(r"[余多]?[ \u00a0]?(?=[^\s\d.,;:!?)|*，。；、）])(?!升[至到为]|天气)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|x)\b", re.ASCII)
_RANGE = re.compile(r" ?(?:[-–—~～〜至到]|to|and) ?")
_LONGEST_UNIT, _LONGEST_NUMBER, _REACH = 17, 24, 20
_DIGITS = re.compile(rf"\d(?:\D{{0,{2 * _REACH}}}\d)*")


class Moment(NamedTuple):
    """As much of a date or a time of day as a text states."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    minute: int | None = None

    def agrees(self, other: "Moment") -> bool | None:
        """None if nothing differs, but the other does not state all that this does."""
        pairs = [(own, its) for own, its in zip(self, other, strict=True) if own is not None]
        if any(its is not None and own != its for own, its in pairs):
            return False
        return all(its is not None for _, its in pairs) or None


class Written(NamedTuple):
    start: int
    end: int
    value: Amount | Moment
    digits: tuple[int, int]
    """Where its digits stand, without sign, scale or unit."""
    is_bare: bool = False
    """It is digits alone, as a count, a rank or part of a name is."""


def figures_in(text: str) -> list[Written]:
    """The figures in reading order. Digits within a word, as in A4 or 1440p, are none."""
    # Most of a long text has no digit near it, and is not searched.
    near = [(max(m.start() - _REACH, 0), m.end() + _REACH) for m in _DIGITS.finditer(text)]
    text, found = text.translate(_HALF_WIDTH) if near else "", []
    for pattern in _MOMENTS:
        matches = [match for span in near for match in pattern.finditer(text, *span)]
        found += [Written(*m.span(), _moment(m), m.span()) for m in matches]
        text = blanked(text, [match.span() for match in matches])
    numbers = (match for span in near for match in _NUMBER.finditer(text, *span))
    amounts = [figure for match in numbers for figure in _amounts(match, text)]
    return sorted(
        [*found, *_with_shared_units(_joined(amounts, text), text)], key=lambda figure: figure.start
    )


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with spaces in these spans, which are in order, so that offsets stay true."""
    parts, at = [], 0
    for start, end in spans:
        parts += [text[at:start], re.sub(r".", " ", text[max(start, at) : end])]
        at = max(at, end)
    return "".join([*parts, text[at:]])


def read_unit(text: str) -> tuple[int, str]:
    """The scale and the unit of a phrase such as "$ millions", "USD bn" or 亿元."""
    scale, unit = split_unit(text.strip())
    return scale, _SPELLED.get(unit, unit)


def _moment(match: re.Match[str]) -> Moment:
    parts = match.groupdict()
    if "hour" in parts:
        hour = int(parts["hour"])
        hour = hour % 12 + 12 * (parts["half"].lower() == "p") if parts["half"] else hour
        return Moment(minute=hour * 60 + int(parts["minute"]))
    name = parts["month"][:3].lower()
    year, day = (int(parts[part]) if parts.get(part) else None for part in ("year", "day"))
    return Moment(year, int(name) if name.isdigit() else MONTHS.index(name) + 1, day)


def _amounts(match: re.Match[str], text: str) -> Iterator[Written]:
    digits = re.sub(r"[\u00a0\u202f]", " ", match["digits"])
    if len(digits) > _LONGEST_NUMBER or not (readings := readings_of(digits)):
        if not re.search(r"\.\d+\.", digits):  # A list such as 3,5,8, unlike a version.
            for part in re.compile(r"\d{1,15}(?:\.\d{1,9})?").finditer(text, *match.span("digits")):
                yield Written(*part.span(), _amount(Decimal(part[0])), part.span(), True)
        return
    unit, length = _unit_at(text[match.end() : match.end() + _LONGEST_UNIT + 2])
    end, scale = match.end() + length, SCALES.get(match["scale"] or "", 1)
    currency = (match["currency"] or "").strip()
    if currency and scale == 1 and unit == "m":
        scale, unit = 10**6, ""
    elif currency and unit and not unit.startswith("/") and not re.search("元|USD|dollars", unit):
        unit, end = "", match.end()
    unit = currency + unit if unit.startswith("/") else currency or _SPELLED.get(unit, unit)
    if ordinal := _ORDINAL.match(text, end):
        end = ordinal.end()
    elif re.match("[A-Za-z_]", text[end : end + 1]):
        return
    number = next(iter(readings.values())) * Decimal(f"1{match['power'] or ''}")
    is_negative = match["late_sign"] or match["sign"] in ("-", "零下")
    is_bare = digits.isdigit() and not (unit or match["scale"] or match["sign"])
    if re.fullmatch(r"(?:1[89]|20)\d\d", digits) and (is_bare or (unit, scale) == ("年", 1)):
        yield Written(*match.span("digits"), Moment(int(digits)), match.span("digits"), True)
    else:
        amount = _amount(-number if is_negative else number, scale, unit)
        yield Written(match.start(), end, amount, match.span("digits"), is_bare)


def _amount(number: Decimal, scale: int = 1, unit: str = "") -> Amount:
    return Amount(number, scale, unit, places=max(-int(number.as_tuple().exponent), 0))


@lru_cache(maxsize=4096)
def _unit_at(after: str) -> tuple[str, int]:
    """The longest unit that the text begins with, and where it ends."""
    if not (gap := _UNIT.match(after)):
        return "", 0
    for end in range(len(after), gap.end(), -1):
        unit = after[gap.end() : end]
        if re.match("[A-Za-z]{2}", after[end - 1 : end + 1]) or unit in ("in", "s", "B"):
            continue
        # In Chinese nothing shows where the word after a slash ends.
        is_rate = "/" not in unit or re.fullmatch(r"[^/]*/(?:[A-Za-z]+|\w)", unit)
        if unit in _SPELLED or (is_rate and is_unit(unit)):
            return unit, end
    return "", 0


def _joined(figures: list[Written], text: str) -> list[Written]:
    """4小时29分, 2 h 30 min and 3亿5000万 are one figure each."""
    joined: list[Written] = []
    for figure in figures:
        last = joined[-1] if joined else None
        if last and text[last.end : figure.start] in ("", " ", " and "):
            is_touching = last.end == figure.start
            if whole := _sum_of_parts(last.value, figure.value, is_touching):
                digits = last.digits[0], figure.digits[1]
                joined[-1] = Written(last.start, figure.end, whole, digits)
                continue
        joined.append(figure)
    return joined


def _sum_of_parts(
    large: Amount | Moment, small: Amount | Moment, is_touching: bool
) -> Amount | None:
    if not isinstance(large, Amount) or not isinstance(small, Amount):
        return None
    if is_touching and not large.unit and large.scale > small.size >= small.scale > 1:
        return replace(small, number=(large.size + small.size) / small.scale)
    outer, inner = ({"分": "分钟", "m": "min"}.get(part.unit, part.unit) for part in (large, small))
    if outer != inner and convert(Decimal(1), outer, inner) == 60 and 0 <= small.size < 60:
        return replace(small, number=large.size * 60 + small.size, unit=inner)
    return None


def _with_shared_units(figures: list[Written], text: str) -> Iterator[Written]:
    """In 17~28℃, $5-7 and 1-2万, both ends have the unit and the scale."""
    for at, (first, second) in enumerate(itertools.pairwise(figures)):
        low, high, between = first.value, second.value, text[first.end : second.start]
        if isinstance(low, Amount) and isinstance(high, Amount) and _RANGE.fullmatch(between):
            if first.end == first.digits[1]:
                scale = high.scale if low.number <= high.number else 1
                low = replace(low, scale=scale, unit=low.unit or high.unit)
            elif "and" not in between:
                high = replace(high, unit=high.unit or low.unit)
            is_bare = first.is_bare and second.is_bare
            figures[at] = first._replace(value=low, is_bare=is_bare)
            figures[at + 1] = second._replace(value=high, is_bare=is_bare)
    yield from figures
