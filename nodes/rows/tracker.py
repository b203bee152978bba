"""Which rows are left, and what became of the others. It keeps one byte for each row."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...domain.jobs import Job, JobKey, RowSettled, RowStatus
from ...store.store import Store
from .results import visit_outcomes

FAILURES_BEFORE_ASKING = 3

_OPEN, _IN_HAND, _CUT_OFF, _TOTAL, _READ_BY_CODE = range(5)
_SETTLED: dict[RowStatus, int] = {"done": 5, "failed": 6, "unknown": 7, "skipped": 8}
_FAILED_BY_CODE = 9


@dataclass
class RowTracker:
    states: bytearray
    """Rows count from 1, so the first byte is not used."""
    recent: list[tuple[int, int, RowSettled]] = field(default_factory=list)
    """The last few outcomes, each with its time and its row."""
    sent_by_code: bool = False
    began: float = field(default_factory=time.monotonic)
    settled_since: int = 0
    """How many rows have been settled since `began`."""

    @classmethod
    async def load(cls, store: Store, key: JobKey, job: Job, totals: set[int]) -> "RowTracker":
        tracker = cls(bytearray(job.rows + 1))
        for row in (0, *totals):
            tracker.states[row] = _TOTAL

        def visit(of: JobKey, row: int, outcome: RowSettled | None) -> None:
            if outcome is None:
                tracker.states[row] = _CUT_OFF
            elif of == key:
                tracker.settle(row, outcome)
            else:
                is_left = outcome.status in ("failed", "skipped")
                tracker.states[row] = _OPEN if is_left else _SETTLED[outcome.status]

        await visit_outcomes(store, key, job, visit)
        tracker.restart_clock()
        return tracker

    def open_rows(self) -> Iterator[int]:
        row = 0
        while (row := self.states.find(_OPEN, row + 1)) > 0:
            yield row

    @property
    def cut_off(self) -> int | None:
        """A row that was being sent when its process ended."""
        return row if (row := self.states.find(_CUT_OFF)) > 0 else None

    @property
    def left(self) -> int:
        return sum(map(self.states.count, (_OPEN, _IN_HAND, _CUT_OFF)))

    @property
    def counts(self) -> Counter[RowStatus]:
        counts = Counter[RowStatus]({s: self.states.count(n) for s, n in _SETTLED.items()})
        counts["done"] += self.states.count(_READ_BY_CODE)
        counts["failed"] += self.states.count(_FAILED_BY_CODE)
        return counts

    @property
    def seconds_left(self) -> int | None:
        if self.settled_since < 2:
            return None
        return round((time.monotonic() - self.began) / self.settled_since * self.left)

    def restart_clock(self) -> None:
        """The pace so far says nothing of the pace from now on."""
        self.began, self.settled_since = time.monotonic(), 0

    def take(self, row: int) -> None:
        self.states[row] = _IN_HAND

    def give_back(self, row: int, *, sent: bool) -> None:
        self.states[row] = _CUT_OFF if sent else _OPEN

    def settle(self, row: int, outcome: RowSettled) -> None:
        self.states[row] = _SETTLED[outcome.status]
        if outcome.by_code and not outcome.sent:
            self.states[row] = _READ_BY_CODE if outcome.status == "done" else _FAILED_BY_CODE
        self.sent_by_code |= outcome.by_code and outcome.sent
        self.settled_since += 1
        recent = sorted([*self.recent, (outcome.at, row, outcome)], key=lambda each: each[:2])
        self.recent = recent[-FAILURES_BEFORE_ASKING:]

    def reopen_what_code_read(self) -> None:
        for state in (_READ_BY_CODE, _FAILED_BY_CODE):
            self.states = self.states.replace(bytes([state]), bytes([_OPEN]))
