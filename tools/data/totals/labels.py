"""Words that call a row a total. They support its arithmetic, and never replace it."""

import re
from collections.abc import Sequence

from ....domain.datasets import Value
from ..values.text import plain

_WORDS = r"(?:sub-?)?totals?|sum|average|mean|avg|overall|summe|gesamt"
_HAN_WORDS = r"[合总小共總] ?[计計]|汇总|总和|平均|均值"
_HINTS = ("total", "sum", "aver", "mean", "avg", "overall", "gesamt", *"计計汇和均")
_WITHIN = re.compile(rf"(?<![a-z])(?:{_WORDS})(?![a-z])|{_HAN_WORDS}")
_ALONE = re.compile(rf"(?:grand )?(?:{_WORDS}|{_HAN_WORDS})值?:?(?: ?\(.*\))?")
_STATISTIC = re.compile(r"(max|min)(imum)?|median|count|highest|lowest|最[大小高低]值?|中位数|计数")


class Labels:
    """The texts of the columns that name a table's rows."""

    def __init__(self, columns: Sequence[Sequence[str]], days: Sequence[Value]) -> None:
        self._columns, self._days = columns, days
        self.mentioning = {row for texts in columns for row in _mentions(texts)}
        """The rows in whose labels a total's word occurs."""

    def of(self, row: int) -> list[str]:
        return [plain(texts[row]).lower() for texts in self._columns]

    def has_own_day(self, row: int) -> bool:
        """Say whether a row is dated like any other, as an entry is and a total is not."""
        return bool(self._days) and self._days[row] is not None

    def only_says_total(self, row: int) -> bool:
        return any(map(_ALONE.fullmatch, self.of(row)[:2]))

    def names_statistic(self, row: int) -> bool:
        return any(map(_STATISTIC.fullmatch, self.of(row)))


def _mentions(texts: Sequence[str]) -> list[int]:
    # Searching for plain words first is many times faster on a long column.
    joined = "\n".join(texts).lower()
    if not any(hint in joined for hint in _HINTS):
        return []
    found = {text for text in set(texts) if len(text) < 80 and _WITHIN.search(text.lower())}
    return [row for row, text in enumerate(texts) if text in found]
