"""Rows with spans, laid out on a grid the way a browser draws them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .readings import GridCell, Row

EMPTY = GridCell()
_WIDEST_SPAN = 1000  # HTML's own limit


def expand(rows: Sequence[Row]) -> list[list[GridCell]]:
    """One line for each row, all of one width. A merged cell stands in every slot it covers."""
    lines = [line for _, group in groupby(rows, lambda row: row.group) for line in _lay_out(group)]
    # colspan=99 is a common way to say "the whole width", and adds no columns.
    width = max((last_start for _, last_start in lines), default=-1) + 1
    return [[slots.get(x, EMPTY) for x in range(width)] for slots, _ in lines]


def _lay_out(rows: Iterator[Row]) -> Iterator[tuple[dict[int, GridCell], int]]:
    """Each row's cells by column, and the last column in which one of its own cells starts."""
    hanging: dict[int, tuple[GridCell, float]] = {}
    for y, row in enumerate(rows):
        hanging = {x: (cell, end) for x, (cell, end) in hanging.items() if end > y}
        slots = {x: cell for x, (cell, _) in hanging.items()}
        x, start = 0, -1
        for cell in row.cells:
            while x in slots:
                x += 1
            start, x = x, x + min(max(cell.columns, 1), _WIDEST_SPAN)
            for column in range(start, x):
                if slots.setdefault(column, cell) is cell and cell.rows != 1:
                    hanging[column] = (cell, y + cell.rows if cell.rows else float("inf"))
        yield slots, start
