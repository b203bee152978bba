"""Merged cells: a heading over several columns, or a label beside several rows."""

from ....domain.threads import stoppable
from ..values.quantities import read_quantity
from ..values.text import is_missing, plain
from .grid import MOST_CELLS, YEAR, Row, is_value
from .layout import Area


def spread(grid: list[Row], areas: list[Area]) -> bool:
    """Fill merged cells, and join a header of several levels into one row.

    An amount that is merged over several rows stays in the first, or sums would count it
    again. Returns whether there was one.
    """
    areas = [a for a in areas if a.top < len(grid) and a.left < len(grid[a.top])]
    if not areas:
        return False
    first = last = _header_place(grid, areas)
    while last + 1 < len(grid) and _is_header_too(grid, areas, first, last):
        last += 1
    budget, amounts = MOST_CELLS, False
    for top, left, bottom, right in stoppable(areas):
        text = grid[top][left]
        columns = range(left, min(right + 1, len(grid[top])) if top <= last else left + 1)
        if top < first or (budget := budget - len(columns) * (bottom - top + 1)) < 0:
            continue
        if top > last and left > 0 and read_quantity(plain(text)) and not YEAR.fullmatch(text):
            amounts |= bottom > top
            continue
        for row in filter(None, grid[top : bottom + 1]):
            row[columns.start : columns.stop] = [text] * len(columns)
    levels = zip(*filter(None, grid[first : last + 1]), strict=True)
    grid[first : last + 1] = [[" ".join(dict.fromkeys(filter(None, names))) for names in levels]]
    return amounts


def _header_place(grid: list[Row], areas: list[Area]) -> int:
    """Find the first row that covers most columns, with more than a title."""
    width = max(sum(map(bool, row)) for row in grid[:200])
    for place, row in enumerate(grid[:200]):
        filled = sum(map(bool, row))
        covered = filled + sum(a.right - a.left for a in areas if a.top == place)
        remark = any(":" in plain(cell) for cell in row)
        if filled > 1 and covered > width / 2 and (filled == width or not remark):
            return place
    return next(place for place, row in enumerate(grid) if row)


def _is_header_too(grid: list[Row], areas: list[Area], first: int, last: int) -> bool:
    """Say whether the row after `last` is a lower level of the header. In doubt it is data."""
    if any(first <= area.top <= last < area.bottom for area in areas):
        return True
    upper, lower = grid[last], grid[last + 1]
    spanned = {
        place
        for area in areas
        if area.top == last and area.right > area.left
        for place in range(area.left, min(area.right + 1, len(lower)))
    }
    below = [row for row in grid[last + 2 : last + 7] if row]
    if not spanned or not below or any(is_missing(plain(lower[place])) for place in spanned):
        return False
    alone = [place for place, name in enumerate(upper) if name and place not in spanned]
    years = not any(lower[place] for place in alone) and all(
        YEAR.fullmatch(lower[p]) and not any(YEAR.fullmatch(row[p]) for row in below)
        for p in spanned
    )
    if any(is_value(cell) for p, cell in enumerate(lower) if not (years and p in spanned)):
        return False
    over_figures = any(is_value(row[place]) for row in below for place in spanned)
    gaps = [p for p in alone if not lower[p] and all(row[p] for row in below)]
    corner = any(not name and lower[p] and p not in spanned for p, name in enumerate(upper))
    return over_figures or corner or (bool(alone) and gaps == alone)
