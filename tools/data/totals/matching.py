"""Whether one row sums up or averages the rows before it, and whether that could be chance."""

import math
import statistics
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from .labels import Labels

EDGE = 4
"""A table ends in at most this many totals, averages and the like."""


class Figures(NamedTuple):
    """One numeric column."""

    values: Sequence[float | None]
    is_share: bool


class Match(NamedTuple):
    row: int
    start: int
    """The first row that it sums up."""
    is_sum: bool
    sure: bool
    """Its label, or the number of digits that agree, rules chance out."""
    support: int = 0
    """A point each for its size, for three parts or more, and for a gap among its labels."""


class _Running:
    """One column in the order of the search, with running sums."""

    def __init__(self, figures: Figures, order: Sequence[int]) -> None:
        self.values = list(map(figures.values.__getitem__, order))
        self.is_share = figures.is_share
        self._sums = array("d", accumulate([value or 0 for value in self.values], initial=0))
        self._counts = array("l", accumulate([v is not None for v in self.values], initial=0))
        self._step = min(map(_step, filter(None, self.values[:50])), default=1)

    def relation(
        self, row: int, start: int, inside: Sequence[int], labelled: bool
    ) -> Literal["sum", "mean", "other"]:
        value = self.values[row] or 0
        left_out = [part for place in inside if (part := self.values[place]) is not None]
        total = self._sums[row] - self._sums[start] - sum(left_out)
        count = self._counts[row] - self._counts[start] - len(left_out)
        slack = noise = abs(value) * 1e-9
        # Parts that were rounded for show may miss their total by a little.
        if labelled or self._step < 1 or abs(value) >= 1000:
            most = abs(value) / (50 if labelled else 500)
            slack += min(self._step * math.sqrt(count) * 0.75, most)
        if count and abs(value - total) <= slack:
            return "sum"
        off = abs(value - total / count) - noise if count > 1 else math.inf
        step = 1 if labelled else self._step
        return "mean" if off <= step / 2 and off <= _step(value) / 2 else "other"


class _Cell(NamedTuple):
    value: float
    parts: list[float]
    relation: str
    is_share: bool


class Matcher:
    """It sees a table's rows in a given order, and counts them in that order."""

    def __init__(self, columns: Sequence[Figures], labels: Labels, order: Sequence[int]) -> None:
        self._columns = [_Running(figures, order) for figures in columns]
        self._labels, self._order = labels, order

    def is_labelled(self, row: int) -> bool:
        return self._order[row] in self._labels.mentioning

    def match(self, row: int, start: int, inside: Sequence[int]) -> Match | None:
        """Compare a row with those from `start` on. `inside` are the totals among them."""
        labelled = self.is_labelled(row)
        filled = [column for column in self._columns if column.values[row]]
        relations = [column.relation(row, start, inside, labelled) for column in filled]
        follows_total = bool(inside) and inside[-1] == row - 1
        statistic = follows_total and self._labels.names_statistic(self._order[row])
        if not filled or (set(relations) == {"other"} and not statistic):
            return None
        rows = sorted(set(range(start, row)).difference(inside))
        cells = [
            _Cell(
                column.values[row] or 0,
                [part for place in rows if (part := column.values[place]) is not None],
                relation,
                column.is_share,
            )
            for column, relation in zip(filled, relations, strict=True)
        ]
        if statistic and all(map(_is_statistic, cells)):
            return Match(row, start, is_sum=False, sure=True)
        return self._judged(Match(row, start, "sum" in relations, labelled), cells, rows)

    def _judged(self, match: Match, cells: list[_Cell], rows: list[int]) -> Match | None:
        agreeing = [c for c in cells if c.relation == ("sum" if match.is_sum else "mean")]
        odd = [cell for cell in cells if cell.relation == "other" and not cell.is_share]
        if not agreeing or (not match.is_sum and len(odd) >= len(agreeing)):
            return None
        if match.sure:
            return match
        # A rate or a weighted average beside a sum lies among its parts.
        if not all(cell.parts and min(cell.parts) <= cell.value <= max(cell.parts) for cell in odd):
            return None
        addends = max(sum(map(bool, cell.parts)) for cell in agreeing)
        digits = sum(set(map(_digits_beyond_chance, agreeing)))
        if not match.is_sum:
            at_edge = match.row >= len(self._order) - EDGE
            sure = addends > 2 and digits >= 3 and len(agreeing) == len(cells)
            return match._replace(sure=sure) if at_edge and not odd else None
        own = self._labels.of(self._order[match.row])
        above = zip(*(self._labels.of(self._order[row]) for row in rows[-50:]), strict=True)
        gaps = any(not label and all(others) for label, others in zip(own, above, strict=True))
        if self._labels.has_own_day(self._order[match.row]) and not gaps and digits < 5:
            return None
        unlikely = len(odd) <= len(agreeing) and digits >= 2.5 + math.log10(len(rows))
        if addends > 1 and (unlikely or (gaps and not any(own))):
            return match._replace(sure=True)
        if (odd or addends < 2) and not gaps:
            return None
        # Small counts add up by chance too often.
        large = sum(abs(cell.value) for cell in agreeing) > 15 or len(agreeing) > 1
        return match._replace(support=(1 + (addends > 2)) * large + gaps)


def _step(value: float) -> float:
    """Return the worth of a number's last decimal place."""
    return 10.0 ** -len(f"{value:.6f}".rstrip("0").partition(".")[2])


def _is_statistic(cell: _Cell) -> bool:
    parts = cell.parts or [0]
    return cell.value in (max(parts), min(parts), statistics.median(parts), len(parts))


def _digits_beyond_chance(cell: _Cell) -> float:
    """Count the digits that agree. 111 + 222 = 333 is only 1 + 2 = 3, and has next to none."""
    if max(map(abs, [cell.value, *cell.parts])) > 1e30:
        return 0
    grain = math.gcd(*(round(number * 1e6) for number in (cell.value, *cell.parts))) / 1e6
    reach = abs(cell.value) if cell.relation == "sum" else max(cell.parts) - min(cell.parts)
    return math.log10(max(reach / grain, 1)) if grain else 0
