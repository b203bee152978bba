"""Putting columns of different units on one axis."""

from decimal import Decimal

from ..data.values import units


def convertible(old: str | None, new: str | None) -> bool:
    return convert(1, old, new) is not None


def convert(value: float, old: str | None, new: str | None) -> float | None:
    """None if the units measure different things. They may include a multiple, as 亿元 does."""
    if old == new:
        return value
    (old_scale, old_unit), (new_scale, new_unit) = units.split_unit(old), units.split_unit(new)
    result = units.convert(Decimal(str(value)) * old_scale, old_unit, new_unit)
    return None if result is None else float(result / new_scale)


def spellings(unit: str) -> tuple[str, ...]:
    """How someone might type this unit beside a number."""
    for family in ("°C ℃ ° 度 摄氏度", "°F ℉ °", "¥ ￥ 元 CNY RMB", "$ US$ 美元 USD", "mm 毫米"):
        if unit in family.split():
            return tuple(family.split())
    return (unit,)
