"""The cells that a job's sub-task names, and the choice of rows that teach most."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ...domain.datasets import Dataset, DatasetOutline
from ...domain.errors import ActionError
from ...domain.procedures import BLANK, TODAY
from ...tools.procedures.blanks import Values, names_in
from ...tools.procedures.formats import Cell, Row, formatted
from ...tools.procedures.text import skeleton

_MOST_COMPARED = 1000


class Sheet:
    """Rows are numbered from 1."""

    def __init__(self, dataset: Dataset, goal: str) -> None:
        places = {column.name: place for place, column in enumerate(dataset.columns)}
        self.columns = [name for name in names_in(goal) if name in places]
        self._cells = [
            [_cell(dataset, row, places[name]) for row in range(len(dataset.rows))]
            for name in self.columns
        ]
        self.totals = {place + 1 for place in dataset.totals}
        counted = (Counter(cell.text for cell in column) for column in self._cells)
        self.variety = {
            name: len(counts)
            for name, counts in zip(self.columns, counted, strict=True)
            if len(counts) <= len(dataset.rows) * 2 // 3
        }
        """How many different values each column has, if they keep coming back."""

    def row(self, number: int) -> dict[str, Cell]:
        pairs = zip(self.columns, self._cells, strict=True)
        return {name: cells[number - 1] for name, cells in pairs}

    def most_unlike(self, numbers: Iterable[int], seen: Sequence[Row]) -> int:
        """Return the first row that differs from those seen in as many columns as any does."""
        known = {name: {row[name].text for row in seen} for name in self.columns}
        # An empty cell has to be shown too, but only once two filled ones have been.
        gaps = {name for name, texts in known.items() if "" not in texts and len(texts) >= 2}

        def worth(number: int) -> tuple[int, int, int, int]:
            row = self.row(number)
            # A row that lacks most of its cells is more likely to be refused than to teach.
            empty = {name for name, cell in row.items() if not cell.text}
            shows_gap = bool(empty) and empty <= gaps and len(empty) * 2 < len(row)
            new = sum(cell.text not in known[name] | {""} for name, cell in row.items())
            # A day such as the 5th of December tells the day from the month, and 5 from 05.
            telling = sum(
                len({formatted(cell, part) for part in ("d", "dd", "m", "mm")})
                for cell in row.values()
            )
            return shows_gap, new, len({cell.text for cell in row.values()}), telling

        return max((n for n, _ in zip(numbers, range(_MOST_COMPARED), strict=False)), key=worth)


def with_exact_names(goal: str, dataset: DatasetOutline, values: Values) -> str:
    """Return the goal with each column spelt as the dataset has it, or raise ActionError."""
    names = [column.name for column in dataset.columns]
    loose = {"".join(name.split()).casefold(): name for name in names}
    exact = {}
    for name in names_in(goal):
        known = name in names or name in values or TODAY.fullmatch(name)
        if not (found := name if known else loose.get("".join(name.split()).casefold())):
            raise ActionError(f"{dataset.id} has no column {name!r}. It has: {', '.join(names)}.")
        exact[name] = found
    if not {*exact.values()} & {*names}:
        raise ActionError(f"sub_task must name the columns that it needs, such as ${{{names[0]}}}.")
    return BLANK.sub(lambda m: f"${{{exact[m[1]]}}}" if m[1] in exact else m[0], goal)


def _cell(dataset: Dataset, row: int, place: int) -> Cell:
    """A number or a date is shown as its source wrote it, unless that text holds more than it."""
    value, written = dataset.rows[row][place], dataset.receipts[row][place].text.strip()
    if value is None:
        return Cell("")
    kind = dataset.columns[place].type
    as_written = written and (
        kind == "date" or (kind == "number" and skeleton(written).count("#") == 1)
    )
    return Cell(written if as_written else str(value), value)
