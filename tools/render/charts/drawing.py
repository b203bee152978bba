"""A whole chart: its caption, legend and marks, for a page or as a picture of its own."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import urlsplit

from ..measure import text_width, wrap
from ..receipts import PageReceipts
from ..sources import with_inputs
from ..words import words
from .canvas import Box, Canvas, Text, circle, rectangle
from .colours import INK, MUTED
from .heatmap import draw_heatmap
from .picking import plot_of
from .pie import draw_pie
from .plot import Plot
from .sideways import draw_sideways, lies_down
from .spec import ChartSpec
from .upright import Upright, names_its_lines, ticks_of

T = TypeVar("T")

WIDTH = 720
_NARROWER = (340, 500)
_MOST_POINTS_REDRAWN = 2_000
_MARGIN = 24


@dataclass(frozen=True)
class Chart:
    id: int
    plot: Plot
    svg: str

    @property
    def title(self) -> str:
        return self.plot.spec.title

    @property
    def notes(self) -> list[str]:
        return self.plot.notes

    @property
    def cites(self) -> list[int]:
        return self.plot.cites


def add_chart(receipts: PageReceipts, spec: ChartSpec) -> Chart:
    """The page gets the chart at several widths, and the picture that its buttons save."""
    plot = plot_of(receipts, spec)
    widths = _NARROWER if len(plot.points) <= _MOST_POINTS_REDRAWN else ()
    receipts.charts.append(
        {
            "title": spec.title,
            "narrower": [[width, drawing(plot, width, live=True)] for width in widths],
            "picture": picture(receipts, plot),
        }
    )
    return Chart(len(receipts.charts) - 1, plot, drawing(plot, WIDTH, live=True))


def drawing(plot: Plot, width: float, *, live: bool = False, height: float | None = None) -> str:
    """Return the chart as SVG, for a place that prints its title and notes."""
    canvas = Canvas(width, live=live)
    return canvas.svg(draw(canvas, plot, 0, width, 0, height) + 4, plot.spec.title)


def picture(receipts: PageReceipts, plot: Plot) -> str:
    """Return the chart as SVG that travels alone, with its title, notes and sources."""
    canvas = Canvas(WIDTH + 2 * _MARGIN, live=False)
    y = _paragraph(canvas, Text(plot.spec.title, _MARGIN, 20, "start", INK, 19, bold=True), WIDTH)
    y = draw(canvas, plot, _MARGIN, _MARGIN + WIDTH, y + 4) + 14
    for line in (*plot.notes, f"{receipts.words['sources']}: {_origins(receipts, plot.cites)}"):
        y = _paragraph(canvas, Text(line, _MARGIN, y, "start", MUTED, 11), WIDTH) + 2
    return canvas.svg(y + 16, plot.spec.title)


def draw(
    canvas: Canvas, plot: Plot, left: float, right: float, top: float, height: float | None = None
) -> float:
    """Return where the drawing ends. `height` is that of the marks, where it can be chosen."""
    width, kind = right - left, plot.spec.kind
    two_axes = len(plot.axes) == 2 and not plot.spec.panels
    if two_axes:
        canvas.write(Text(wrap(plot.measure(1), width * 0.45, most=1)[0], right, top + 8, "end"))
    if (caption := plot.caption()) or two_axes:
        room = width * (0.5 if two_axes else 1)
        top = _paragraph(canvas, Text(caption, left, top, "start"), room) + 6
    if kind in ("pie", "heatmap"):
        return (draw_pie if kind == "pie" else draw_heatmap)(canvas, plot, left, right, top + 4)
    if plot.spec.panels:
        return _panels(canvas, plot, left, right, top)
    if len(plot.series) > 1 and not names_its_lines(plot, width):
        top = _legend(canvas, plot, left, right, top)
    if lies_down(plot, width):
        return draw_sideways(canvas, plot, left, right, top + 6)
    top += 20 + (36 if plot.spec.notes else 0)
    box = Box(left, top, right, top + (height or (270 if width >= 600 else 210)))
    return Upright(canvas, plot, box, ticks_of(plot, 5)).draw()


def parts_of(plot: Plot, most_bars: int) -> list[Plot]:
    """Share out a long list of lying bars, or many panels, among several pages."""
    if plot.spec.panels:
        groups = _shared_out(plot.series, most_bars // 5 * 2)
        return [
            replace(
                plot, series=group, points=[p for p in plot.points if p.series in names], whole=plot
            )
            for group, names in ((group, {series.name for series in group}) for group in groups)
        ]
    if not lies_down(plot, WIDTH):
        return [plot]
    abreast = 1 if plot.spec.kind == "stacked" else len(plot.series)
    return [
        replace(plot, points=[p for p in plot.points if p.x in group], whole=plot)
        for group in _shared_out(plot.places(), max(1, most_bars // abreast))
    ]


def _shared_out(items: list[T], most: int) -> list[list[T]]:
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[start : start + size] for start in range(0, len(items), size)]


def panels_of(plot: Plot) -> list[Plot]:
    return [
        replace(
            plot,
            series=[series],
            points=[p for p in plot.points if p.series == series.name],
            whole=plot.whole or plot,
        )
        for series in plot.series
    ]


def panel_title(panel: Plot) -> str:
    [series] = panel.series
    own_axis = len(panel.axes) > 1 and not panel.spec.series
    return panel.measure(series.side) if own_axis else series.name


def legend_name(plot: Plot, name: str, side: int) -> str:
    on_right = side and not plot.spec.panels
    return f"{name} ({words(plot.language)['right_axis']})" if on_right else name


def _panels(canvas: Canvas, plot: Plot, left: float, right: float, top: float) -> float:
    """Panels of one measure share their scale and their places, so that they compare."""
    panels, ticks = panels_of(plot), ticks_of(plot, 3)
    columns = min(max(1, int((right - left) // 235)), 2 if len(panels) == 4 else len(panels))
    width, bottom = (right - left + 24) / columns - 24, top
    for n, panel in enumerate(panels):
        top = bottom + 10 if n % columns == 0 else top
        x, side = left + n % columns * (width + 24), panel.series[0].side
        title = wrap(panel_title(panel), width / 1.06, 13, most=1)[0]
        canvas.write(Text(title, x, top + 8, "start", INK, 13, bold=True))
        gaps = [replace(panel.points[0], x=place, y=None, series="") for place in plot.places()]
        panel.points = gaps + panel.points
        box = Box(x, top + 38, x + width, top + 158)
        bottom = max(bottom, Upright(canvas, panel, box, {side: ticks[side]}).draw())
    return bottom


def _legend(canvas: Canvas, plot: Plot, left: float, right: float, top: float) -> float:
    x, y = left, top + 8
    for series in plot.series:
        name = wrap(legend_name(plot, series.name, series.side), right - left - 18, most=1)[0]
        if x > left and x + text_width(name) + 16 > right:
            x, y = left, y + 18
        key = rectangle(x, y - 5, x + 10, y + 5) if series.as_bars else circle(x + 5, y, 4.5)
        canvas.fill(key, series.colour)
        canvas.write(Text(name, x + 15, y, "start", INK))
        x += text_width(name) + 32
    return y + 10


def _paragraph(canvas: Canvas, text: Text, width: float) -> float:
    """Wrap a text whose `y` is its top, and return its bottom."""
    lines = wrap(text.text, width / (1.06 if text.bold else 1), text.size)
    height = len(lines) * text.size * 1.25
    canvas.write(replace(text, text="\n".join(lines), y=text.y + height / 2))
    return text.y + height


def _origins(receipts: PageReceipts, cites: list[int]) -> str:
    """Name the sites and files behind the numbers, also those that a query read."""
    names = []
    for entry in with_inputs(receipts, cites):
        read = entry.kind in ("page", "file", "tool") and (entry.title or entry.location)
        names.append(urlsplit(entry.link).hostname or read or receipts.words[entry.kind])
    return ", ".join(dict.fromkeys(names))
