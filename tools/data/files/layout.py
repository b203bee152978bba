"""What a sheet shows beyond its values: merged cells, number formats and hidden parts."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ....domain.errors import ActionError
from .grid import MOST_CELLS

_SIGN = re.compile(r'\[\$([^\]-]+)|([¥￥$€£])(?![^\[]*\])|"(元)"')


class Area(NamedTuple):
    """Merged cells, counted from 0. The last row and column are part of it."""

    top: int
    left: int
    bottom: int
    right: int


class Style(NamedTuple):
    """What a number's format adds to its meaning."""

    percent: bool = False
    currency: str = ""
    digits: int = 0
    """The length to which zeros fill it, as for a postcode."""

    @classmethod
    def of(cls, code: str) -> "Style":
        if "%" in re.sub(r'"[^"]*"|\\.|_.', "", code):
            return cls(percent=True)
        if re.fullmatch(r"00+", code):
            return cls(digits=len(code))
        sign = _SIGN.search(code)
        return cls(currency=sign[sign.lastindex or 0] if sign else "")

    def written(self, value: float) -> str:
        if self.percent:
            return f"{value * 100:.15g}%"
        if self.digits and value == int(value):
            return str(int(value)).zfill(self.digits)
        return f"{value:.15g} {self.currency}".rstrip()


@dataclass
class Layout:
    merged: list[Area] = field(default_factory=list)
    styles: dict[int, dict[int, Style]] = field(default_factory=dict)
    """By column, then by row. Only styles that add something are listed."""
    unsaved: list[str] = field(default_factory=list)
    """The addresses of formulas that have no saved result."""
    hidden: bool = False


def check_extent(rows: int, columns: int) -> None:
    """Refuse a sheet before calamine allocates the whole rectangle round its filled cells."""
    if rows * columns > 3 * MOST_CELLS:
        raise ActionError(
            f"a sheet has filled cells as far as row {rows:,} and column {columns:,}, and the "
            f"limit is {MOST_CELLS:,} cells; delete any stray cells"
        )


@dataclass
class Cells:
    """A table as a Word or PowerPoint file holds it."""

    name: str
    rows: list[list[str]]
    merged: list[Area] = field(default_factory=list)
