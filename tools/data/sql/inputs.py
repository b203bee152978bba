"""A query's datasets as tables, with a number for each cell."""

from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from ....domain.datasets import Column, Dataset, Value
from .lineage import MODEL, TWIN, UNVERIFIED, Statement
from .origins import Stored, ordered_columns
from .pinyin import collation
from .sandbox import Sandbox

_SMALL = 2000
"""Up to this many rows, pinyin costs nothing, and even unsorted groups come in its order."""


class InputCell(NamedTuple):
    dataset: Dataset
    row: int
    place: int


class Inputs:
    def __init__(self, datasets: Sequence[Dataset], statement: Statement) -> None:
        self.datasets = datasets
        self.without_totals = [d.id for d in datasets if _would_count_twice(d, statement)]
        self._ordered = ordered_columns(statement.scope) if statement.scope else None
        self._compare = collation()
        self._starts: dict[str, int] = {}
        start = 1
        for dataset in datasets:
            self._starts[dataset.id] = start
            start += len(dataset.rows) * len(dataset.columns)

    def sandbox(self) -> Sandbox:
        return Sandbox(self._compare)

    def load(self, sandbox: Sandbox, traced: Collection[tuple[str, str]] | None = None) -> None:
        """With `traced`, every column gets its twin. Only those of the columns named are filled."""
        for dataset in self.datasets:
            columns, rows = dataset.columns, iter(dataset.rows)
            if traced is not None:
                columns = columns + [Column(name=c.name + TWIN, type="number") for c in columns]
                rows = self._doubled(dataset, traced)
            if dataset.id in self.without_totals:
                totals = set(dataset.totals)
                rows = (row for number, row in enumerate(rows) if number not in totals)
            sandbox.load(dataset.id, columns, rows, self._by_pinyin(dataset))

    def traces(self, dataset: Dataset, place: int) -> Iterator[int]:
        """Yield the trace of each cell of a column."""
        guessed = [source.kind == "model" for source in dataset.sources]
        number = self._starts[dataset.id] + place
        for row in dataset.receipts:
            source, _, verified = row[place]
            yield number * 4 + (MODEL if guessed[source] else 0 if verified else UNVERIFIED)
            number += len(row)

    def at(self, trace: int) -> InputCell | None:
        for dataset in reversed(self.datasets):
            if (offset := trace // 4 - self._starts[dataset.id]) >= 0:
                return InputCell(dataset, *divmod(offset, len(dataset.columns)))
        return None

    def _doubled(
        self, dataset: Dataset, traced: Collection[tuple[str, str]]
    ) -> Iterator[list[Value]]:
        # The first column stands for its row in a count.
        twins = [
            self.traces(dataset, place)
            if not place or (dataset.id, c.name) in traced
            else repeat(0)
            for place, c in enumerate(dataset.columns)
        ]
        for row, traces in zip(dataset.rows, zip(*twins, strict=False), strict=False):
            yield [*row, *traces]

    def _by_pinyin(self, dataset: Dataset) -> set[str]:
        names = {column.name for column in dataset.columns if column.type == "text"}
        if self._ordered is None or len(dataset.rows) <= _SMALL:
            return names
        return {name for name in names if Stored(dataset.id, name.lower()) in self._ordered}


def _would_count_twice(dataset: Dataset, statement: Statement) -> bool:
    """Say whether a query aggregates a table that has total rows, and names none of them."""
    if not dataset.totals or not statement.aggregates():
        return False
    labels = [v.lower() for row in dataset.totals for v in dataset.rows[row] if isinstance(v, str)]
    totals = set(dataset.totals)
    others = {v for number, row in enumerate(dataset.rows) if number not in totals for v in row}
    named = (text.strip("%").lower() for text in statement.strings() if text not in others)
    return not any(len(text) > 1 and text in label for text in named for label in labels)
