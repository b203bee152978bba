"""Numbers as people write them on a chart, and round numbers for its axes."""

import math
from collections.abc import Sequence

from ....domain.language import Language
from ...data.values.units import split_unit
from ..figures import with_unit

# For each language: the least number that is shortened, and the multiples, largest first.
_MULTIPLES: dict[Language, tuple[float, dict[float, str]]] = {
    "en": (1e5, {1e12: "T", 1e9: "B", 1e6: "M", 1e3: "K"}),
    "zh": (1e4, {1e12: "万亿", 1e8: "亿", 1e4: "万"}),
}
_DEGREES = ("°C", "°F", "°")


def short_numbers(
    values: Sequence[float], unit: str | None, language: Language, most_digits: int = 4
) -> list[str]:
    """Write numbers as `$2.03B` or `3.2万`, with more digits if two would otherwise read alike.

    Of the unit they keep only a sign such as `$`, `%` or `°`.
    """
    multiple, base = split_unit(unit)
    full = [value * multiple for value in values]
    least, multiples = _MULTIPLES[language]
    sizes = multiples if any(abs(value) >= least for value in full) else {}
    texts: list[str] = []
    for digits in range(3, most_digits + 1):
        texts = [_short(value, digits, sizes) for value in full]
        if len(set(texts)) == len(set(full)):
            break
    return [with_unit(text, sign_of(base)) for text in texts]


def is_long(value: float, unit: str | None, language: Language) -> bool:
    """Tell whether people would write this number with a multiple."""
    return abs(value * split_unit(unit)[0]) >= _MULTIPLES[language][0]


def sign_of(unit: str | None) -> str:
    """Return the form of a unit that is short enough to stand on every mark, or nothing."""
    base = split_unit(unit)[1]
    if base in _DEGREES:
        return "°"
    return base if base in ("%", "‰") or not with_unit("1", base).startswith("1") else ""


def is_temperature(unit: str | None) -> bool:
    return split_unit(unit)[1] in ("°C", "°F")


def round_steps(low: float, high: float, count: int, *, whole: bool = False) -> list[float]:
    """Return about `count` even steps of round numbers that span `low` to `high`."""
    if high - low <= abs(high) * 1e-12:
        room = abs(high) / 10 or 1
        low, high = (low - room if low else 0), high + room
    rough = (high - low) / count
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 1.25 >= rough)
    step = max(step, 1) if whole else step
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [float(f"{n * step:.15g}") for n in range(first, last + 1)]


def _short(value: float, digits: int, multiples: dict[float, str]) -> str:
    # Rounding comes first, so that 999,999 becomes 1M and not 1,000K.
    rounded = abs(float(f"{value:.{digits}g}"))
    size = next((size for size in multiples if rounded >= size), 1)
    number = value / size
    places = max(0, digits - 1 - math.floor(math.log10(abs(number)))) if number else 0
    text = f"{number + 0:,.{places}f}"
    return (text.rstrip("0").rstrip(".") if places else text) + multiples.get(size, "")
