"""Whether a figure that the model typed says the same as a value from the sources."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from ..data.values.units import is_currency
from .amounts import Amount, converted, kind_of
from .facts import Fact
from .written import Moment

Relation = Literal["exact", "about", "over", "under"]
Agreement = Literal["same", "unclear", "different"]

_BEST_FIRST: tuple[Agreement, ...] = ("same", "unclear", "different")
_ROUNDING, _ROUGH = Decimal("0.05"), Decimal("0.1")


def agreement(
    typed: Amount | Moment, fact: Fact, relation: Relation = "exact", scales: Collection[int] = ()
) -> Agreement:
    """`scales` are multiples that the sources state, and that a bare cell may therefore be in."""
    found: list[Agreement] = [_agreement(typed, value, relation, scales) for value in fact.stated()]
    if len(found) > 1 and isinstance(typed, Amount):
        # Among the figures of a text, nothing says which one was meant.
        return "different" if set(found) == {"different"} else "unclear"
    return min(found, key=_BEST_FIRST.index) if found else "unclear"


def _agreement(
    typed: Amount | Moment, value: Amount | Moment, relation: Relation, scales: Collection[int]
) -> Agreement:
    if isinstance(typed, Moment) and isinstance(value, Moment):
        agrees = typed.agrees(value)
        if agrees is None or (not agrees and relation != "exact"):
            return "unclear"
        return "same" if agrees else "different"
    left, right = _as_amount(typed), _as_amount(value)
    if not left or not right:
        return "unclear"
    if (found := _of_amounts(left, right, relation)) != "different":
        return found
    is_bare = right.scale == 1 and (not right.unit or is_currency(right.unit))
    others = [replace(right, scale=scale) for scale in scales if is_bare]
    if left.scale == 1 and not left.unit:  # Its table's heading may give the scale.
        others.append(replace(right, scale=1))
    return found if all(_of_amounts(left, o, relation) == found for o in others) else "unclear"


def _as_amount(value: Amount | Moment) -> Amount | None:
    """A count of four digits looks like a year."""
    if isinstance(value, Amount):
        return value
    return None if any(value[1:]) or not value.year else Amount(Decimal(value.year), places=0)


def _of_amounts(typed: Amount, value: Amount, relation: Relation) -> Agreement:
    if (size := converted(value.size, value.unit, typed.unit)) is None:
        return "different"
    if value.is_change:
        size -= converted(Decimal(0), value.unit, typed.unit) or 0
    sizes = [size]
    if kind_of(value.unit) in ("MB", "MB/s") and size and typed.unit:  # 1 TB is also 1,000 GB.
        sizes.append(value.size * Decimal(1000) ** round((size / value.size).log10() / 3))
    if value.unit == "%" and typed.unit in ("", "倍") and relation in ("exact", "about"):
        sizes.append(size / 100)
    if typed.unit == "%" and not value.unit and (relation in ("exact", "about") or abs(size) <= 1):
        sizes = [size * 100] + sizes * (relation in ("exact", "about"))
    found: list[Agreement] = [_of_sizes(typed, each / typed.scale, relation) for each in sizes]
    return min(found, key=_BEST_FIRST.index)


def _of_sizes(typed: Amount, actual: Decimal, relation: Relation) -> Agreement:
    number, step = typed.number, Decimal(1).scaleb(-(typed.places or 0))
    gap = abs(number - actual)
    is_rounded = gap <= step / 2 and gap <= abs(actual) * _ROUNDING
    if relation in ("over", "under"):
        holds = actual >= number if relation == "over" else actual <= number
        return "same" if holds else "unclear" if is_rounded else "different"
    if is_rounded:
        return "same"
    # The zeros that end a whole number may stand for digits that were rounded away.
    _, digits, exponent = number.normalize().as_tuple()
    coarse = step if typed.places else Decimal(1).scaleb(int(exponent))
    if relation == "about" and gap < coarse and gap <= abs(actual) * _ROUGH:
        return "same"
    if gap <= coarse / 2 and len(digits) >= 3:
        return "same"
    is_cut = gap < step and abs(number) < abs(actual) and number * actual >= 0
    is_near = gap <= coarse / 2 and (gap <= step / 2 or gap <= abs(actual) * _ROUNDING)
    is_rough = relation == "about" and gap <= abs(actual) * _ROUNDING / 2
    return "unclear" if is_cut or is_near or is_rough else "different"
