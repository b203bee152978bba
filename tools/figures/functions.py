"""The operators and functions of a formula."""

import operator
import re
import statistics
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import reduce

from ..data.values.units import is_currency
from . import amounts
from .amounts import Amount, FormulaError
from .cells import Series
from .facts import Fact, row_label
from .passages import words_in
from .written import Moment, read_unit

Operand = Fact | Series
# Any other number in a calculation is the model's own, as an exchange rate would be.
_PLAIN_FACTORS = {*range(1, 13), 24, 52, 60, 100, 365}
_ARITHMETIC: dict[str, Callable[[Amount, Amount], Amount]] = {
    "+": amounts.add,
    "−": lambda left, right: amounts.add(left, right, -1),
    "×": amounts.multiply,
    "÷": amounts.divide,
}
_ORDER = {
    "=": operator.eq, "≠": operator.ne, "<": operator.lt, "≤": operator.le,
    ">": operator.gt, "≥": operator.ge,
}  # fmt: skip


def operate(symbol: str, left: Operand, right: Operand) -> Operand:
    """On two values, or on each cell of a column."""
    name = f"({left.name} {symbol} {right.name})"
    if isinstance(left, Fact) and isinstance(right, Fact):
        return _operate(symbol, left, right, name)
    series = left if isinstance(left, Series) else right
    assert isinstance(series, Series)
    if any(isinstance(o, Series) and o.dataset is not series.dataset for o in (left, right)):
        raise FormulaError("Columns of two datasets cannot be paired. Join them with query.")
    pairs = ((at, _at(left, at), _at(right, at)) for at in series.facts)
    facts = {at: _operate(symbol, a, b, name) for at, a, b in pairs if a and b}
    return replace(series, facts=facts, name=name, origins=left.origins + right.origins)


def _at(operand: Operand, position: int) -> Fact | None:
    return operand.facts.get(position) if isinstance(operand, Series) else operand


def _operate(symbol: str, left: Fact, right: Fact, name: str) -> Fact:
    is_sure = left.is_sure and right.is_sure
    if symbol in _ARITHMETIC:
        value = _ARITHMETIC[symbol](*_alike(left, right, symbol in "+−"))
        plain = _PLAIN_FACTORS if symbol in "×÷" else {1}
        is_sure &= all(f.origins or f.amount().number in plain for f in (left, right))
    elif symbol in ("and", "or"):
        value = (all if symbol == "and" else any)(map(_truth, (left, right)))
    elif symbol == "has":
        value = _has(left, right)
    else:
        value = _compare(symbol, left, right)
    return Fact(value, left.origins + right.origins, "", is_sure, name, is_calculated=True)


def _alike(left: Fact, right: Fact, shares_scale: bool) -> tuple[Amount, Amount]:
    """A plain number beside a cell is in that cell's unit."""
    a, b = left.amount(), right.amount()
    if shares_scale and not right.origins and not b.unit and b.scale == 1:
        b = replace(b, scale=a.scale)
    return a, b


def _compare(symbol: str, left: Fact, right: Fact) -> bool:
    a, b = left.stated()[:1], right.stated()[:1]
    are_texts = isinstance(left.value, str) and isinstance(right.value, str)
    if a and b and isinstance(a[0], Moment) and isinstance(b[0], Moment):
        shared = [(x, y) for x, y in zip(a[0], b[0], strict=True) if None not in (x, y)]
        return _ORDER[symbol]([x for x, _ in shared], [y for _, y in shared])
    if are_texts and symbol in "=≠" and not (_is_number(left) and _is_number(right)):
        return _ORDER[symbol](_words(left), _words(right))
    first, second = _alike(left, right, shares_scale=True)
    return _ORDER[symbol](first.number, second.to(first.scale, first.unit).number)


def _has(text: Fact, part: Fact) -> bool:
    """A date is held in any spelling, and a word may go on, as "rain" does in "rainy"."""
    dates = [[each for each in fact.stated() if isinstance(each, Moment)] for fact in (text, part)]
    if all(dates):
        return any(dates[1][0].agrees(date) is not False for date in dates[0])
    return re.search(rf"(?<!\S){re.escape(_words(part))}(?!(?<=\d)\d)", _words(text)) is not None


def _is_number(fact: Fact) -> bool:
    return not str(fact.value)[:1].isalpha() and len(fact.stated()) == 1


def _words(fact: Fact) -> str:
    return " ".join(words_in(fact.shown("en")))


def _truth(fact: Fact) -> bool:
    if not isinstance(fact.value, bool):
        raise FormulaError(f"{fact.name} is not a comparison.")
    return fact.value


def _facts(operands: tuple[Operand, ...]) -> list[Fact]:
    return [f for o in operands for f in (o.facts.values() if isinstance(o, Series) else [o])]


def _result(value: Amount | bool | str, *operands: Operand) -> Fact:
    origins = tuple(origin for operand in operands for origin in operand.origins)
    return Fact(value, origins, is_sure=all(fact.is_sure for fact in _facts(operands)))


def _sure_amounts(operands: tuple[Operand, ...]) -> list[Amount]:
    """In the unit of the first. Plain numbers are refused, since no source gave them."""
    if not (facts := _facts(operands)) or not all(fact.origins for fact in facts):
        raise FormulaError("It needs cells or passages to work on.")
    first = facts[0].amount()
    return [fact.amount().to(first.scale, first.unit) for fact in facts]


def _position(pick: Callable[..., int], *operands: Operand) -> int:
    stated = [fact.stated() for fact in _facts(operands)]
    if stated and all(each and isinstance(each[0], Moment) for each in stated):
        keys = [[part or 0 for part in each[0]] for each in stated if isinstance(each[0], Moment)]
    else:
        keys = [[amount.number] for amount in _sure_amounts(operands)]
    return pick(range(len(keys)), key=keys.__getitem__)


def _extreme(pick: Callable[..., int]) -> Callable[..., Fact]:
    def extreme(*operands: Operand) -> Fact:
        fact = _facts(operands)[_position(pick, *operands)]
        return replace(_result(fact.value, fact, *operands), text=fact.text)

    return extreme


def _holder(pick: Callable[..., int]) -> Callable[..., Fact]:
    def holder(series: Series, names: Series | None = None) -> Fact:
        at, dataset = list(series.facts)[_position(pick, series)], series.dataset
        if names is None:
            name = dataset.columns[at].name if series.is_row else row_label(dataset, at)
            return _result(name, series.facts[at], series)
        if names.dataset is not dataset or at not in names.facts:
            raise FormulaError(f"{names.name} has nothing in that row.")
        return _result(names.facts[at].value, names.facts[at], series)

    return holder


def _sum(*operands: Operand) -> Fact:
    return _result(reduce(amounts.add, _sure_amounts(operands)), *operands)


def _middle(function: Callable[[list[Decimal]], Decimal]) -> Callable[..., Fact]:
    def middle(*operands: Operand) -> Fact:
        found = _sure_amounts(operands)
        number = function([amount.number for amount in found])
        return _result(replace(found[0], number=number, places=None), *operands)

    return middle


def _count(*operands: Operand) -> Fact:
    count = sum(fact.value is not False for fact in _facts(operands))
    return _result(Amount(Decimal(count), places=0), *operands)


def _where(series: Series, condition: Series) -> Series:
    kept = {at for at, fact in condition.facts.items() if _truth(fact)}
    if series.dataset is not condition.dataset:
        raise FormulaError("Both columns must be of one dataset.")
    facts = {at: fact for at, fact in series.facts.items() if at in kept}
    return replace(series, facts=facts, origins=series.origins + condition.origins)


def _rank(fact: Fact, series: Series) -> Fact:
    own, *others = _sure_amounts((fact, series))
    place = 1 + sum(other.number > own.number for other in others)
    return _result(Amount(Decimal(place), places=0), fact, series)


def _growth(new: Fact, old: Fact) -> Fact:
    after, before = _sure_amounts((new, old))
    change = amounts.add(after, before, -1)
    ratio = amounts.divide(change, replace(before, number=abs(before.number)))
    return _result(amounts.percent(ratio), new, old)


def _share(part: Fact, whole: Fact) -> Fact:
    return _result(amounts.percent(amounts.divide(*_sure_amounts((part, whole)))), part, whole)


def _changed(fact: Operand, change: Callable[[Amount], Amount]) -> Operand:
    if isinstance(fact, Series):
        return replace(fact, facts={at: _changed(f, change) for at, f in fact.facts.items()})
    return replace(fact, value=change(fact.amount()), text="")


def negated(operand: Operand) -> Operand:
    return _changed(operand, lambda amount: replace(amount, number=-amount.number))


def _in_unit(operand: Operand, name: Fact) -> Operand:
    """States the unit of a number that shows none, or only a currency. Others are converted."""
    scale, unit = read_unit(str(name.value))

    def change(amount: Amount) -> Amount:
        plain = amount.to(1, unit)
        if amount.scale > 1 or (amount.unit and not is_currency(amount.unit)):
            return amount.to(scale, unit)
        return replace(plain, scale=scale)

    return _changed(operand, change)


def _convert(operand: Operand, name: Fact) -> Operand:
    scale, unit = read_unit(str(name.value))
    return _changed(operand, lambda amount: amount.to(scale, unit))


def _round(fact: Fact, places: Fact | None = None) -> Operand:
    count = max(min(int(places.amount().number), 6), -12) if places else 0
    return _changed(fact, lambda amount: amounts.rounded(amount, count))


FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "sum": _sum,
    "avg": _middle(statistics.mean),
    "median": _middle(statistics.median),
    "max": _extreme(max),
    "min": _extreme(min),
    "argmax": _holder(max),
    "argmin": _holder(min),
    "count": _count,
    "rank": _rank,
    "where": _where,
    "growth": _growth,
    "share": _share,
    "has": lambda text, part: operate("has", text, part),
    "all": lambda *operands: _result(all(map(_truth, _facts(operands))), *operands),
    "any": lambda *operands: _result(any(map(_truth, _facts(operands))), *operands),
    "abs": lambda operand: _changed(operand, lambda a: replace(a, number=abs(a.number))),
    "round": _round,
    "unit": _in_unit,
    "convert": _convert,
}
