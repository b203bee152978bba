"""The values of a native chart on their sheet, and the formats that shorten them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ....domain.language import Language
from ...data.values.units import split_unit
from ..charts.axes import place_names
from ..charts.dates import time_at
from ..charts.drawing import legend_name
from ..charts.numbers import is_long
from ..charts.plot import Plot, Point
from ..measure import text_width
from ..selection import heading
from .book import Book, put
from .sheet import signed, typed

_FEW = 16
# A comma after the digits divides by a thousand, and an escaped point is only drawn.
_MULTIPLES: dict[Language, dict[float, str]] = {
    "en": {1e12: '0.00,,,,"T"', 1e9: '0.00,,,"B"', 1e6: '0.0#,,"M"', 1e3: '0,"K"'},
    "zh": {1e12: '0.00,,,,"万亿"', 1e8: '0\\.00,,"亿"', 1e4: '0\\.0,"万"'},
}


@dataclass(frozen=True)
class Block:
    """A plot's values on a sheet: a row for each place, and a column for each series."""

    sheet: str
    top: int
    rows: list[dict[str, Point]]
    dated: bool
    """If set, the first column holds dates, and otherwise names or numbers."""

    def column(self, n: int) -> list[Any]:
        return [self.sheet, self.top + 1, n, self.top + len(self.rows), n]


def write_block(book: Book, page: Any, plot: Plot, top: int) -> Block:
    places, instants, scatter = plot.places(), plot.instants(), plot.spec.kind == "scatter"
    gaps = len({b - a for a, b in pairwise(instants)})
    dated = bool(instants) and (
        len(places) > _FEW or scatter or plot.spec.panels or (plot.scale == "temporal" and gaps > 4)
    )
    dated = dated and instants == sorted(instants) and time_at(instants[0]).year > 1900
    if dated:
        names: list[Any] = [time_at(instant) for instant in instants]
    else:
        names = places if plot.scale == "quantitative" else place_names(plot)
    named = dict(zip(places, names, strict=True))
    by_place: dict[Any, dict[str, Point]] = {place: {} for place in places}
    for point, _ in plot.drawn():
        by_place[point.x][point.series] = point
    rows = [(p.x, {p.series: p}) for p, _ in plot.drawn()] if scatter else list(by_place.items())
    headings = [heading(plot.x), *(legend_name(plot, s.name, s.side) for s in plot.series)]
    target = plot.spec.target
    page.set_column(
        0, 0, min(50, max(14, *(text_width(str(n).replace("\n", " "), 2) + 2 for n in names)))
    )
    page.set_column(1, len(headings), 16)
    for n, text in enumerate([*headings, *[plot.target_text()] * bool(target)]):
        put(page, top, n, typed(text, is_date=False), book.heading(numeric=n > 0))
    timed = any(instant % 86_400 for instant in instants)
    first = book.style(
        align="left",
        text_wrap=True,
        num_format="yyyy-mm-dd" + " hh:mm" * timed if dated else "General",
    )
    codes = [
        _plain_format(axis[0].unit, [y for point, y in plot.drawn() if point.side == side])
        for side, axis in enumerate(plot.axes)
    ]
    styles = [book.style(num_format=codes[series.side]) for series in plot.series]
    for at, (place, points) in enumerate(rows, top + 1):
        name = named[place]
        put(page, at, 0, typed(name, is_date=False) if isinstance(name, str) else name, first)
        for n, series in enumerate(plot.series):
            if point := points.get(series.name):
                put(page, at, n + 1, point.y, styles[n])
        if target:
            put(page, at, len(headings), target.value, styles[0])
    return Block(page.name, top, [points for _, points in rows], dated)


def _plain_format(unit: str | None, values: list[float]) -> str:
    places = next((n for n in range(4) if all(abs(round(v, n) - v) < 1e-9 for v in values)), None)
    if places is None:
        places = 2 if max(map(abs, values)) >= 1 else 6
    return signed("#,##0" + f".{'0' * places}" * bool(places), unit)


def short_format(unit: str | None, language: Language, values: list[float]) -> str:
    """A number format takes two conditions, which go to the two largest multiples in use."""
    plain, largest = _plain_format(unit, values), max(values, default=0)
    if split_unit(unit)[0] > 1 or not is_long(largest, unit, language):
        return plain
    used = [(size, code) for size, code in _MULTIPLES[language].items() if size <= largest]
    return ";".join([*(f"[>={size:.0f}]{signed(code, unit)}" for size, code in used[:2]), plain])
