"""The unit of a computed column, worked out from the units that go into it."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from ..values.headings import read_heading
from ..values.units import is_currency, join_unit, split_unit, unit_of_size, usual_name
from .origins import Stored, Term, followed, selected

_KEEPING = (
    exp.Paren, exp.Cast, exp.Neg, exp.Abs, exp.Round, exp.Floor, exp.Ceil, exp.Sum, exp.Avg,
    exp.Min, exp.Max, exp.Median, exp.Window, exp.Filter, exp.Lag, exp.Lead, exp.FirstValue,
    exp.LastValue, exp.NthValue, exp.Nullif, exp.Collate,
)  # fmt: skip
_DEEPEST = 60


class Measure(NamedTuple):
    """A value of 1 stands for `scale` times `base`. A percentage is 1/100 times nothing."""

    scale: Fraction = Fraction(1)
    base: str = ""
    is_ratio: bool = False

    @classmethod
    def of(cls, unit: str | None) -> "Measure":
        if unit == "%":
            return cls(Fraction(1, 100), is_ratio=True)
        scale, base = split_unit(unit)
        return cls(Fraction(scale), base)

    def written(self) -> str | None:
        if self.is_ratio and self.scale < 1:
            return {100: "%", 1000: "‰"}.get(int(1 / self.scale))
        if self.scale != 1 and (other := unit_of_size(self.base, _decimal(self.scale))):
            return other
        return join_unit(int(self.scale), self.base) if self.scale.denominator == 1 else None


# A Fraction is a number written in the query, and None is a unit that cannot be known.
Known = Measure | Fraction | None


class Units:
    def __init__(self, stored: Mapping[Stored, str | None]) -> None:
        self._stored = stored
        self._known: dict[int, Known] = {}
        self._mixed: list[str] = []

    def of_result(self, root: Scope, place: int, name: str) -> tuple[str | None, list[str]]:
        """Return a result column's unit, and any different units that it adds up."""
        self._known, self._mixed = {}, []
        found = self._common([self._of(term, 0) for term in selected(root, place)])
        if not isinstance(found, Measure):
            return None, self._mixed
        named = read_heading(name.upper()).unit or read_heading(name).unit or ""
        if is_currency(named) and self._converts(found, named):
            found = found._replace(base=named)  # Price * 0.92 AS price_eur
        return found.written(), self._mixed

    def _converts(self, found: Measure, currency: str) -> bool:
        """Say whether a column that is named for another currency was multiplied to get there."""
        factors = any(isinstance(known, Fraction) for known in self._known.values())
        differs = is_currency(found.base) and usual_name(found.base) != usual_name(currency)
        return factors and differs

    def _of(self, term: Stored | Term, depth: int) -> Known:
        if isinstance(term, Stored):
            return Measure.of(self._stored[term]) if term in self._stored else None
        if id(term.node) not in self._known:
            self._known[id(term.node)] = None  # A recursive query comes back here.
            self._known[id(term.node)] = self._work_out(*term, depth) if depth < _DEEPEST else None
        return self._known[id(term.node)]

    def _work_out(self, node: exp.Expr, scope: Scope, depth: int) -> Known:
        def of(part: exp.Expr) -> Known:
            return self._of(Term(part, scope), depth + 1)

        if isinstance(node, exp.Column):
            return self._common([self._of(step, depth + 1) for step in followed(node, scope)])
        if isinstance(node, exp.Subquery):
            inner = [s for s in scope.subquery_scopes if s.expression is node.unnest()]
            return self._common([self._of(t, depth + 1) for s in inner for t in selected(s, 0)])
        if isinstance(node, exp.Literal | exp.Null):
            return _number(node)
        if isinstance(node, exp.Count):
            return Measure()
        if isinstance(node, exp.Mul | exp.Div):
            return _product(of(node.left), of(node.right), isinstance(node, exp.Div))
        return self._common(list(map(of, _alike(node))))

    def _common(self, parts: list[Known]) -> Known:
        """Return the unit of values that are added up or chosen among."""
        if not parts or None in parts:
            return None
        measures = [part for part in parts if isinstance(part, Measure)]
        if not measures:
            return parts[0] if len(parts) == 1 else Measure()
        stated = [measure for measure in measures if measure.written()] or measures
        if len({(m.scale, usual_name(m.base)) for m in stated}) > 1:
            self._mixed += [measure.written() or "?" for measure in stated]
            return None
        return stated[0]


def _alike(node: exp.Expr) -> list[exp.Expr]:
    """Return the operands that have the same unit as the result."""
    if isinstance(node, exp.Add | exp.Sub):
        return [node.left, node.right]
    if isinstance(node, exp.Coalesce | exp.Min | exp.Max | exp.Distinct):
        return list(node.iter_expressions())
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("total", "median"):
        return node.expressions
    if isinstance(node, exp.Case):
        return [*node.args["ifs"], *filter(None, [node.args.get("default")])]
    if isinstance(node, exp.If):
        return list(filter(None, [node.args["true"], node.args.get("false")]))
    return [node.this] if isinstance(node, _KEEPING) else []


def _number(node: exp.Expr) -> Known:
    try:
        number = float(node.name) if node.is_number else 0
        return Fraction(str(number))
    except ValueError:
        return None


def _decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def _product(left: Known, right: Known, dividing: bool) -> Known:
    if left is None or right is None or 0 in (left, right):
        return None
    if isinstance(right, Fraction):
        factor = 1 / right if dividing else right
        return left * factor if isinstance(left, Fraction) else _times(left, factor)
    if isinstance(left, Fraction):
        return None if dividing else _times(right, left)
    if not dividing:
        if left.base and right.base:
            above, _, below = left.base.partition("/")
            return Measure(left.scale * right.scale, above) if below == right.base else None
        return Measure(
            left.scale * right.scale, left.base or right.base, left.is_ratio and right.is_ratio
        )
    scale = left.scale / right.scale
    if usual_name(left.base) == usual_name(right.base):
        return Measure(scale, is_ratio=True)
    if right.base and (not left.base or "/" in left.base + right.base):
        return None
    return Measure(scale, f"{left.base}/{right.base}" if right.base else left.base)


def _times(measure: Measure, factor: Fraction) -> Known:
    """A factor may restate a value, as 元 / 10000 and seconds / 60 do, or change it."""
    restated = measure._replace(scale=measure.scale / abs(factor))
    size = max(abs(factor), 1 / abs(factor))
    if size >= 100 and str(size).rstrip("0") == "1":
        return restated
    if size > 12 and unit_of_size(measure.base, _decimal(restated.scale)):
        return restated
    if size.denominator == 1 or size < 2:
        return measure
    # Any other factor may be a rate of exchange or of conversion. The multiple still holds.
    return measure._replace(base="") if measure.base else measure
