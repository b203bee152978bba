"""Numbers with their units: converting, calculating and printing."""

import re
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from ...domain.language import Language
from ..data.values import units
from ..data.values.text import HAN

_KINDS = "% pp $ ¥ € £ °C m g m² L s MB MB/s m/s W Wh Hz"
# A sign alone does not say whose dollar or yen it is.
_CURRENCIES = (
    "¥ JPY JP¥ 日元",
    "$ HKD HK$ 港元 港币",
    "$ CAD C$",
    "$ AUD A$",
    "$ SGD S$",
    "$ TWD NT$",
)
_SIGN = re.compile(r"[A-Z]{0,2}[$¥￥€£₩₹₽]")
_MULTIPLES = {
    "en": units.SCALE_WORDS,
    "zh": {size: word for word, size in reversed(units.SCALES.items()) if HAN.match(word)},
}


class FormulaError(ValueError):
    """A reference cannot be evaluated. The message tells its author what to change."""


@dataclass(frozen=True)
class Amount:
    """A number as it is written: 1.5 in "1.5 million km"."""

    number: Decimal
    scale: int = 1
    unit: str = ""
    places: int | None = None
    """How many decimals it was written with; None for a result, which is rounded to print."""
    is_change: bool = False
    """It is a difference, so percentages are points and temperatures have no zero."""

    @property
    def size(self) -> Decimal:
        return self.number * self.scale

    def to(self, scale: int, unit: str) -> "Amount":
        """Raises FormulaError if the units measure different things."""
        size = converted(self.size, self.unit, unit)
        if size is None:
            raise FormulaError(f"{self.unit} cannot be converted to {unit}.")
        if self.is_change:
            size -= converted(Decimal(0), self.unit, unit) or 0
        places = self.places if size / scale == self.number else None
        return Amount(size / scale, scale, unit or self.unit, places, self.is_change)


def kind_of(unit: str) -> str | None:
    """What a unit measures. Words that merely count things, such as 人, have no kind."""
    for kind in _KINDS.split():
        if units.convert(Decimal(1), unit, kind) is not None:
            return kind
    return unit if units.is_currency(unit) else None


def converted(size: Decimal, unit: str, target: str) -> Decimal | None:
    """None if the units measure different things. A missing unit agrees with any."""
    if not unit or not target or unit == target:
        return size
    # A change of a percentage is written in points, or loosely in percent.
    for pair in ((unit, target), (unit.replace("%", "pp"), target.replace("%", "pp"))):
        if (result := units.convert(size, *pair)) is not None:
            return result
    if any({unit, target} <= set(names.split()) for names in _CURRENCIES):
        return size
    if ("/" in unit) != ("/" in target):  # "$5 a head" is written "$5".
        return converted(size, unit.partition("/")[0], target.partition("/")[0])
    return None if kind_of(unit) and kind_of(target) else size


def add(left: Amount, right: Amount, sign: int = 1) -> Amount:
    if not left.unit and left.scale == 1:
        left = left.to(right.scale, right.unit)
    other = right.to(left.scale, left.unit)
    places = None if left.places is None or other.places is None else max(left.places, other.places)
    is_change = (left.is_change and right.is_change) or (sign < 0 and not right.is_change)
    return Amount(left.number + sign * other.number, left.scale, left.unit, places, is_change)


def multiply(left: Amount, right: Amount) -> Amount:
    if left.unit == "%" or (kind_of(right.unit) and not kind_of(left.unit)):
        left, right = right, left
    if right.unit == "%":
        return Amount(left.number * right.size / 100, left.scale, left.unit)
    unit = "" if kind_of(right.unit) else left.unit.partition("/")[0] if right.unit else left.unit
    return Amount(left.number * right.size, left.scale, unit)


def divide(left: Amount, right: Amount) -> Amount:
    if not right.number:
        raise FormulaError("It divides by zero.")
    if not right.unit:
        scale = left.scale if right.scale == 1 else 1
        return Amount(left.size / right.size / scale, scale, left.unit)
    if (alike := units.convert(right.size, right.unit, left.unit)) is not None:
        return Amount(left.size / alike)
    return Amount(left.size / right.size, unit=left.unit and f"{left.unit}/{right.unit}")


def percent(ratio: Amount) -> Amount:
    if ratio.unit and "/" in ratio.unit:
        raise FormulaError(f"The units differ: {ratio.unit}.")
    return Amount(ratio.size * 100, unit="%")


def rounded(amount: Amount, places: int) -> Amount:
    number = amount.number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    return replace(amount, number=number, places=max(places, 0))


def digits_of(amount: Amount) -> str:
    """The signed number alone. A result gets two decimals: more below 1, and none from 10,000."""
    if amount.places is None:
        leading = amount.number.adjusted() if amount.number else 0
        places = 1 if amount.unit == "%" and leading >= 0 else max(2, 2 - leading)
        text = f"{rounded(amount, places if leading < 4 else 0).number:,f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    is_year = not amount.unit and amount.scale == 1 and 1900 <= amount.number <= 2100
    return f"{amount.number:{'' if is_year else ','}.{amount.places}f}"


def printed(amount: Amount, language: Language) -> str:
    unit = amount.unit
    if unit == "pp" or (amount.is_change and unit == "%"):
        unit = "个百分点" if language == "zh" else "percentage points"
    return dressed(digits_of(amount), amount.scale, unit, language)


def dressed(digits: str, scale: int, unit: str, language: Language) -> str:
    """A number with its multiple and unit where a reader expects them: -$312 million, 5亿元."""
    own, other = ("zh", "en") if language == "zh" or HAN.search(unit) else ("en", "zh")
    multiple = _MULTIPLES[own].get(scale) or _MULTIPLES[other].get(scale) or f"×{scale:,}"
    above, slash, below = unit.partition("/")
    sign = "-" if digits.startswith("-") else ""
    if _SIGN.fullmatch(above):
        digits, unit = f"{sign}{above}{digits.removeprefix('-')}", slash + below
    for word in filter(None, [multiple if scale != 1 else "", unit]):
        digits += f" {word}" if word[0].isascii() and word[0].isalpha() else word
    return digits
