"""Searching a table for its totals.

10, 20, 30 holds no total, though it adds up. So a row must add up and have one more thing for it:
a total's label or no label, too many agreeing digits for chance, or a place in a pattern of totals
that accounts for every row.
"""

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ....domain.threads import stoppable
from ..values.cells import Typed
from .labels import Labels
from .matching import EDGE, Figures, Match, Matcher

_NUMBERING = re.compile(r"(?i)^(year|id|no\.?|rank|#|年份|年度|序号|编号|排名)$")
_CLOSELY = 1000
"""After this many rows without a total, only rows that stand out are tried."""
_ATTEMPTS = 6


class Totals(NamedTuple):
    rows: list[int]
    stale: list[int]
    """Those of `rows` that only their label and place show: their figures do not add up."""
    doubtful: list[int]
    """Rows that are called a total, but are kept as data."""


def find_totals(typed: Sequence[Typed], label_columns: Sequence[Sequence[str]]) -> Totals:
    size = len(typed[0].values) if typed else 0
    if size < 2:
        return Totals([], [], [])
    columns = [
        Figures(cast("list[float | None]", values), column.unit == "%")
        for column, values in typed
        if column.type == "number" and not _NUMBERING.match(column.name)
    ]
    days = next((values for column, values in typed if column.type == "date"), [])
    labels = Labels(label_columns, days)
    found = _by_arithmetic(columns, labels, size) if columns else set()
    called = [row for row in sorted(labels.mentioning - found) if labels.only_says_total(row)]
    if columns and not any(any(values) for values, _ in columns):
        return Totals(called, [], [])  # Zeros add up anyhow.
    data = sorted(set(range(size)).difference(found, called)) if called else []
    stale = [
        row
        for row in called
        if len(data) > 1 and not data[0] < row < data[-1] and _outweighs(row, data, columns)
    ]
    return Totals(sorted([*found, *stale]), stale, sorted(set(called).difference(stale)))


def _by_arithmetic(columns: Sequence[Figures], labels: Labels, size: int) -> set[int]:
    striking = labels.mentioning | _outliers(columns, size)

    def search(order: list[int], sure_only: bool = False) -> set[int]:
        return _Search(columns, labels, order, striking).totals(sure_only)

    down = list(range(size))
    below, above = search(down), search(down[::-1])
    found = max(below, above, key=len)
    # A grand total may stand above rows that have their subtotals below, or the other way round.
    if found:
        rest = [row for row in down if row not in found]
        found |= search(rest[::-1] if found is below else rest, sure_only=True)
    # Sorting a table leaves its total anywhere among its rows.
    for row in _misplaced(columns, labels, found, size):
        if row in search([other for other in down if other != row and other not in found] + [row]):
            found.add(row)
    return found


def _outliers(columns: Sequence[Figures], size: int) -> set[int]:
    rows: set[int] = set()
    for values, _ in columns if size > _CLOSELY else ():
        usual = [abs(value) for value in values[:: size // 200] if value]
        high = 50 * statistics.median(usual or [math.inf])
        large = [row for row, value in enumerate(values) if value and abs(value) > high]
        rows.update(large if len(large) < size / 100 else ())
    return rows


def _misplaced(columns: Sequence[Figures], labels: Labels, found: set[int], size: int) -> list[int]:
    """Return the rows that hold half of a column's sum, and those that are only called a total."""
    rows = []
    for values, _ in columns:
        kept = (v for row, v in enumerate(values) if row not in found) if found else values
        data = list(filter(None, kept))
        if data and math.isclose(2 * (largest := max(data, key=abs)), sum(data), rel_tol=0.01):
            rows.append(values.index(largest))
    rows += filter(labels.only_says_total, sorted(labels.mentioning - found)[:50])
    return [row for row in dict.fromkeys(rows) if row not in found and 0 < row < size - 1][:EDGE]


def _outweighs(row: int, data: Sequence[int], columns: Sequence[Figures]) -> bool:
    """Tell a total that is out of date from the oil company: it is larger than any of its parts."""
    filled = [(abs(own), values) for values, _ in columns if (own := values[row]) is not None]
    return not filled or any(
        own > max(abs(values[r] or 0) for r in data)
        and own > 0.8 * abs(sum(values[r] or 0 for r in data))
        for own, values in filled
    )


class _Search:
    """It looks through the rows in a given order, for totals that follow their parts."""

    def __init__(
        self, columns: Sequence[Figures], labels: Labels, order: list[int], striking: set[int]
    ) -> None:
        self._order, self._striking = order, striking | set(order[-EDGE:])
        self._matcher = Matcher(columns, labels, order)

    def totals(self, sure_only: bool) -> set[int]:
        """A coincidence hides the totals after it, so the last unsure match is tried without."""
        refused: set[int] = set()
        for _ in range(0 if sure_only else _ATTEMPTS):
            matches = self._matches(refused, sure_only=False)
            unsure = [match for match in matches if not match.sure]
            if not unsure or self._is_pattern(matches):
                break
            refused.add(unsure[-1].row)
        else:
            matches = self._matches(set(), sure_only=True)
        return {self._order[match.row] for match in matches}

    def _is_pattern(self, matches: list[Match]) -> bool:
        """Say whether these matches account for every row, and support each other."""
        sums = [match for match in matches if match.is_sum]
        taken = {match.row for match in matches}
        if not sums or not taken.issuperset(range(sums[-1].row, len(self._order))):
            return False
        if not all(m.sure or m.is_sum or {m.row - 1, m.row + 1} & taken for m in matches):
            return False
        unsure = [match for match in sums if not match.sure]
        if len(unsure) == 1 and len(sums) > 1:
            # Beside labelled totals, one row that merely adds up is data, unless it totals those.
            return (unsure[0] is sums[-1] and unsure[0].start <= sums[-2].row) or not any(
                self._matcher.is_labelled(match.row) for match in sums
            )
        return any(m.sure for m in sums) or len(sums) + sum(m.support for m in sums) > 2

    def _matches(self, refused: set[int], sure_only: bool) -> list[Match]:
        matches: list[Match] = []
        after = 0
        for row in stoppable(range(1, len(self._order))):
            if (
                row - after > _CLOSELY and self._order[row] not in self._striking
            ) or row in refused:
                continue
            for start in self._starts(row, after, matches):
                inside = [m.row for m in matches if m.row >= start] if start < after else []
                match = self._matcher.match(row, start, inside)
                if match and (match.sure or not sure_only) and not self._repeats(match, matches):
                    matches.append(match)
                    after = row + 1
                    break
        return matches

    def _repeats(self, match: Match, matches: list[Match]) -> bool:
        """Say whether a row only happens to equal the total above it."""
        same = any(m.is_sum and m.start == match.start for m in matches[-1:])
        return same and match.is_sum and not self._matcher.is_labelled(match.row)

    def _starts(self, row: int, after: int, matches: list[Match]) -> Iterator[int]:
        """Yield the rows at which the parts of a total in this row could begin."""
        if row > after:
            yield after
        labelled = self._matcher.is_labelled(row)
        if matches and (row == after or labelled):
            yield from dict.fromkeys([*(match.start for match in reversed(matches[-30:])), 0])
        if labelled:
            yield from range(row - 2, max(after, row - 60), -1)
            yield from range(after + 1, min(after + EDGE, row - 60))
