"""One cell's text as a number with its unit, or as a pair of them."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

from .units import CURRENCY, LETTER_SCALES, SCALE, SCALES, is_currency, is_unit

Mark = Literal[".", ","]
"""The decimal separator."""

_RISE = r"[+▲↑]|上[涨升]|增[长加]|[涨升增]|[Uu]p(?= )"
_FALL = r"[-▼↓]|零下|下[跌降滑]|减少|[跌降减]|[Dd]own(?= )"
_QUANTITY = re.compile(
    r"(?P<about>(?:约|大约|近|超过?|about |approx\.? |ca?\. |[~≈<>≤≥]) ?)?"
    rf"(?P<sign>{_RISE}|{_FALL})? ?(?P<currency>{CURRENCY}|[A-Z]{{3}})? ?(?P<late_sign>[-+])?"
    r"(?P<digits>\d(?:[\d.,]|[ '](?=\d{3}(?!\d)))*(?<![.,])|\.\d+)"
    r"(?P<power>[eE](?:-\d{3}|[-+]?\d{1,2}))?"
    rf"(?P<over>[+余多])? ?(?P<scale>{SCALE}|[mb](?= ?[$€£]| [A-Za-z]))?(?P<more>[+余多])? ?"
    r"(?P<unit>[^\d\s(),~-][^\d\s(),~-]{0,11}?[23]?)??(?P<least>起|以上|左右)?(?P<minus>-)?",
    re.ASCII,
)
_WRITTEN = {
    ".": re.compile(
        r"(?:\d*|[1-9]\d{0,2}(?:([, '])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
    ),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:([. '])\d{3})(?:\1\d{3})*)(?:,\d+)?"),
}
_OWED = re.compile(r"([^\d()]{0,4})\(([^()]+)\)([^\d()]{0,9})")
_DURATION = re.compile(
    r"(?:(\d{1,4}) ?(?:天|d|days?),? ?)?(?:(\d{1,4}) ?(?:个?小时|h|hrs?|hours?),? ?)?"
    r"(?:(\d{1,4}) ?(?:分钟?|m|mins?|minutes?),? ?)?(?:(\d{1,4}) ?(?:秒钟?|s|secs?|seconds?))?",
    re.ASCII,
)
_BRACKETS = re.compile(r"([^()]+?) ?\(([^()]+)\)")
_JOINT = re.compile(r" ?(~|/|至|到|—| to |(?<=[^-~/ ])-| - ) ?")
REMARK = re.compile(r" ?[·•*x×] ?\d\d薪$")
"""Job boards add the number of monthly salaries to a range: 15-25K·13薪."""
_LONGEST = 60


class Quantity(NamedTuple):
    digits: str
    readings: dict[Mark, Decimal]
    """Its signed value, before scaling, under each separator that its digits allow."""
    scale: str | None
    unit: str | None
    approximate: bool

    def value(self, mark: Mark) -> Decimal:
        return self.readings[mark] * SCALES.get(self.scale or "", 1)

    @property
    def is_identifier(self) -> bool:
        """A leading zero, or more digits than a spreadsheet or a browser keeps."""
        digits = self.digits
        return digits.isdigit() and (len(digits) > 15 or (len(digits) > 1 and digits[0] == "0"))


class Pair(NamedTuple):
    first: Quantity
    second: Quantity
    joint: str
    """One of `~` (a range), `-` (perhaps a range), `/` and `(`."""


def readings_of(digits: str) -> dict[Mark, Decimal]:
    if digits.isdigit():
        return dict.fromkeys((".", ","), Decimal(digits))
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark in (".", ",")
        if _WRITTEN[mark].fullmatch(digits)
    }


def read_quantity(text: str) -> Quantity | None:
    """Takes plain text. Any short word after the number counts as its unit."""
    if len(text) > _LONGEST:
        return None
    owed = "(" in text and _OWED.fullmatch(text)  # (1,200), $(1,200) and (1.2)%
    match = _QUANTITY.fullmatch("".join(owed.groups()) if owed else text)
    if not match or not (readings := readings_of(match["digits"])):
        return _read_duration(text)
    signs = [sign for sign in match.group("sign", "late_sign", "minus") if sign] + ["-"] * bool(
        owed
    )
    currency, unit, scale = match.group("currency", "unit", "scale")
    if (currency and not is_currency(currency)) or (
        owed and owed[3] and unit and not is_unit(unit)
    ):
        return None
    if currency and unit in LETTER_SCALES and not scale:
        scale, unit = unit, None
    scale = LETTER_SCALES.get(scale, scale)
    if currency and unit and unit.startswith("/"):
        currency, unit = None, currency + unit
    if len(signs) > 1 or (currency and unit and not is_unit(unit)):
        return None
    if match["power"] or signs:
        falls = signs and not re.match(_RISE, f"{signs[0]} ")
        factor = Decimal(f"{'-' if falls else ''}1{match['power'] or ''}")
        readings = {mark: value * factor for mark, value in readings.items()}
    approximate = any(match.group("about", "over", "more", "least"))
    return Quantity(match["digits"], readings, scale, unit or currency, approximate)  # pyright: ignore[reportArgumentType]


def _read_duration(text: str) -> Quantity | None:
    """Read a length of time in several units, such as 4小时29分 or 1h 30m, as minutes."""
    if not (match := _DURATION.fullmatch(text)) or sum(map(bool, match.groups())) < 2:
        return None
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    value = (days * 24 + hours) * 60 + minutes + Decimal(seconds) / 60
    unit = "min" if text.isascii() else "分钟"
    return Quantity(text, dict.fromkeys((".", ","), value), None, unit, False)


def read_pair(text: str) -> Pair | None:
    if len(text) > _LONGEST:
        return None
    text = REMARK.sub("", text)
    if match := _BRACKETS.fullmatch(text):
        first, second = read_quantity(match[1]), read_quantity(match[2])
        return Pair(first, second, "(") if first and second else None
    for match in _JOINT.finditer(text):
        first, second = read_quantity(text[: match.start()]), read_quantity(text[match.end() :])
        if first and second and not first.is_identifier and not second.is_identifier:
            joint = match[1].strip() if match[1].strip() in ("/", "-") else "~"
            if joint != "/" and not first.scale and _size(first) <= _size(second):
                first = first._replace(scale=second.scale)  # 1-2万, but not 8000-1.2万
            return Pair(
                first._replace(unit=first.unit or second.unit),
                second._replace(unit=second.unit or first.unit),
                joint,
            )
    return None


def _size(quantity: Quantity) -> Decimal:
    return next(iter(quantity.readings.values()))


def as_number(value: Decimal | float) -> int | float:
    """An int if it is whole and every reader can hold it."""
    return int(value) if abs(value) < 2**63 and value == int(value) else float(value)
