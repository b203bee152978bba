"""Which lines at the top of a table are its title and its header."""

import re
from dataclasses import dataclass

from .readings import GridCell, Row

Line = tuple[Row, list[GridCell]]

_DIGIT = re.compile(r"\d")
_LONGEST_NAME = 30
_DEEPEST = 5


@dataclass(frozen=True)
class Header:
    titles: list[str]
    """Full-width rows above it, such as "Unit: tonnes"."""
    lines: list[tuple[str, ...]]
    """The texts of its own lines."""
    names: list[str]
    folds: list[list[int]]
    """Where the same columns stand side by side to save height, each set of them."""

    @property
    def height(self) -> int:
        return len(self.titles) + len(self.lines)


def find_header(lines: list[Line]) -> Header:
    start = next((at for at, (_, cells) in enumerate(lines) if not is_banner(cells)), 0)
    depth = _depth(lines[start:])
    # Without a header, the banner above the first row may be the first of several groups.
    if start and not depth and any(is_banner(cells) for _, cells in lines[start:-1]):
        start -= 1
    head = [cells for _, cells in lines[start : start + depth]]
    names = [
        " ".join(dict.fromkeys(cell.text for cell in column if cell.text))
        for column in zip(*(cells for cells in head if not is_banner(cells)), strict=True)
    ]
    folds = _folds(names, [cells for _, cells in lines[start + depth :]])
    return Header(
        [cells[0].text for _, cells in lines[:start]],
        [texts_of(cells) for cells in head],
        [names[x] for x in folds[0]] if folds else names,
        folds,
    )


def texts_of(cells: list[GridCell]) -> tuple[str, ...]:
    """The texts of a line, with a merged cell counted once."""
    return tuple(c.text for x, c in enumerate(cells) if c.text and (not x or c is not cells[x - 1]))


def is_banner(cells: list[GridCell]) -> bool:
    """One cell across the whole table."""
    return len(cells) > 1 and all(cell is cells[0] for cell in cells)


def _depth(lines: list[Line]) -> int:
    sections = [row.section == "head" for row, _ in lines]
    if marked := [*sections, False].index(False):
        return marked
    drawn = [
        not is_banner(cells) and all(cell.header for cell in cells if cell.text)
        for _, cells in lines[: _DEEPEST + 1]
    ]
    if drawn == [True]:  # The rows have not come yet.
        return 1
    if False in drawn and drawn[0]:
        return drawn.index(False)
    if not _reads_like_a_header([cells for _, cells in lines[:50]]):
        return 0
    top = lines[0][1]
    stacked = any(cell.columns > 1 for cell in top)
    return min(max(1, *(cell.rows for cell in top)), _DEEPEST, len(lines) - 1) if stacked else 1


def _reads_like_a_header(lines: list[list[GridCell]]) -> bool:
    """An unmarked first row of short words, above a column that has digits in most rows."""
    if len(lines) < 3 or is_banner(lines[0]):
        return False
    top, body = lines[0], [cells for cells in lines[1:] if not is_banner(cells)]
    if top[0].header and not top[-1].header:  # Labels down the side, values beside them.
        return False
    if any(len(cell.text) > _LONGEST_NAME or cell.text[:1].isdigit() for cell in top):
        return False
    if any(cell.link and cells[x].link for x, cell in enumerate(top) for cells in body[:1]):
        return False
    return any(
        cell.text.strip("-–—")
        and not _DIGIT.search(cell.text)
        and sum(bool(_DIGIT.search(cells[x].text)) for cells in body) >= max(2, 0.6 * len(body))
        for x, cell in enumerate(top)
    )


def _folds(names: list[str], body: list[list[GridCell]]) -> list[list[int]]:
    # A nameless column of gaps, or of one tall picture, is no part of the pattern.
    columns = [
        x
        for x, name in enumerate(names)
        if name or any(cells[x].text and cells[x].rows == cells[x].columns == 1 for cells in body)
    ]
    pattern = [names[x] for x in columns]
    for size in range(2, len(pattern) // 2 + 1):
        if len(set(pattern[:size])) == size and pattern == pattern[:size] * (len(pattern) // size):
            return [columns[at : at + size] for at in range(0, len(columns), size)]
    return []
