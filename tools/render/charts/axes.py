"""Where values and places stand, and how the horizontal axis is labelled."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ..measure import pieces, text_width, wrap
from .canvas import LINE, Canvas, Text
from .colours import INK
from .dates import calendar_ticks, date_labels
from .numbers import round_steps
from .plot import Plot, Point

Span = tuple[Point, float, float]
"""A point, and the values at which its bar starts and ends."""


def spans_of(plot: Plot) -> list[Span]:
    """In a stack, values above zero and those below it pile up apart."""
    stacked = {s.name for s in plot.series if s.as_bars and plot.spec.kind == "stacked"}
    heights: dict[tuple[Any, bool], float] = defaultdict(float)
    spans: list[Span] = []
    for point, y in plot.drawn():
        start = 0.0
        if point.series in stacked:
            start = heights[point.x, y < 0]
            heights[point.x, y < 0] += y
        spans.append((point, start, start + y))
    return spans


def value_range(plot: Plot, side: int) -> tuple[float, float]:
    """Bars and areas start at zero. Lines and dots get a little room at both ends."""
    plot = plot.whole or plot
    unstacked = [(point, 0, y) for point, y in plot.drawn()]
    ends = [
        end for p, _, end in (unstacked if plot.spec.panels else spans_of(plot)) if p.side == side
    ]
    if plot.spec.target and not side:
        ends.append(plot.spec.target.value)
    low, high = min(ends, default=0), max(ends, default=0)
    filled = plot.spec.kind == "area" and (plot.spec.panels or not side)
    if filled or any(series.as_bars for series in plot.series if series.side == side):
        return min(low, 0), max(high, 0)
    room = (high - low) * (0.1 if len(plot.places()) <= 24 else 0.02)
    return (max(low - room, 0) if low >= 0 else low - room), high + room


def value_ticks(plot: Plot, side: int, count: int) -> list[float]:
    whole = all(y == int(y) for point, y in (plot.whole or plot).drawn() if point.side == side)
    return round_steps(*value_range(plot, side), count, whole=whole)


def place_names(plot: Plot, *, tight: bool = False) -> list[str]:
    """Name each place: a category or a date, and below it what the label column says."""
    places = plot.places()
    if instants := plot.instants():
        names = date_labels(instants, plot.language, tight=tight)
    else:
        names = places if plot.scale == "nominal" else plot.x_numbers(places)
    if plot.spec.kind == "scatter":
        return names
    labels = {point.x: point.label for point in reversed(plot.points) if point.label}
    depth = max(name.count("\n") for name in names)
    return [
        name + "\n" * (depth - name.count("\n") + 1) + labels[place] if place in labels else name
        for name, place in zip(names, places, strict=True)
    ]


def fitted(names: list[str], width: float, most: int = 3) -> list[str] | None:
    """Wrap each name to the width, or return None if that would split a word or take too long."""
    wrapped = [wrap(name, width) for name in names]
    widest = max((text_width(p.rstrip()) for name in names for p in pieces(name)), default=0)
    added = max(len(lines) - name.count("\n") for lines, name in zip(wrapped, names, strict=True))
    return None if widest > width or added > most else ["\n".join(lines) for lines in wrapped]


@dataclass
class Across:
    """The horizontal axis of a plot, laid out between two edges."""

    plot: Plot
    left: float
    right: float
    band: float = 0
    """Neighbouring places are at least this far apart."""
    ticks: list[tuple[float, str]] = field(default_factory=list)
    turned: bool = False
    _order: dict[Any, int] = field(default_factory=dict)
    _range: tuple[float, float] = (0, 1)

    def __post_init__(self) -> None:
        plot, places, width = self.plot, self.plot.places(), self.right - self.left
        if plot.scale == "nominal":
            self._order = {place: n for n, place in enumerate(places)}
            self._range, self.band = (-0.5, len(places) - 0.5), width / len(places)
        else:
            gap = min((b - a for a, b in pairwise(places)), default=1)
            span = places[-1] - places[0]
            room = span * 0.05 if plot.spec.kind == "scatter" else min(gap / 2, span / 8)
            room = room or 1
            self._range = places[0] - room, places[-1] + room
            self.band = width * gap / (span + 2 * room)
        self.ticks = self._every_place() or self._some_places()

    def at(self, place: Any) -> float:
        low, high = self._range
        share = ((self._order[place] if self._order else place) - low) / (high - low)
        return self.left + share * (self.right - self.left)

    def draw(self, canvas: Canvas, top: float) -> float:
        """Write the labels and the title below `top`, and return where they end."""
        bottom = top
        stressed = {self.at(point.x) for point in self.plot.points if point.stressed}
        for x, name in self.ticks:
            if self.turned:
                canvas.write_turned(Text(name, x, top + 6))
                bottom = max(bottom, top + 8 + text_width(name))
                continue
            text = Text(name, x, top + 8 + (name.count("\n") + 1) * LINE / 2)
            text = replace(text, colour=INK, bold=True) if x in stressed else text
            if canvas.first_free([text := text.within(0, canvas.width)]):
                canvas.write(text)
                bottom = max(bottom, text.box.bottom)
        if title := self.plot.x_title():
            title = wrap(title, self.right - self.left, most=1)[0]
            canvas.write(Text(title, (self.left + self.right) / 2, bottom + 14))
            bottom += 22
        return bottom

    def _every_place(self) -> list[tuple[float, str]]:
        plot = self.plot
        if plot.edges or self.band < 10:
            return []
        if plot.spec.kind == "scatter" and plot.scale != "nominal":
            return []
        dates = date_labels(instants, plot.language) if (instants := plot.instants()) else []
        tight = any(text_width(date) > self.band - 3 for date in dates)
        names = fitted(place_names(plot, tight=tight), self.band - 3)
        return list(zip(map(self.at, plot.places()), names, strict=True)) if names else []

    def _some_places(self) -> list[tuple[float, str]]:
        plot, places, instants = self.plot, self.plot.places(), self.plot.instants()
        most = max(2, int((self.right - self.left) / 64))
        if plot.edges:
            step = math.ceil((max(map(text_width, plot.edges)) + 10) / self.band)
            return [(self.left + n * self.band, e) for n, e in enumerate(plot.edges)][::step]
        if plot.scale == "quantitative":
            whole = all(place == int(place) for place in places)
            steps = round_steps(places[0], places[-1], min(most - 1, 8), whole=whole)
            steps = [step for step in steps if self._range[0] <= step <= self._range[1]] or places
            return list(zip(map(self.at, steps), plot.x_numbers(steps), strict=True))
        if plot.scale == "temporal":
            places = instants = calendar_ticks(instants, most)
        elif instants:
            step = math.ceil(len(places) / most)
            places, instants = places[::step], instants[::step]
        elif plot.x.type == "number" or self.band < 13:
            places = [
                *places[:: math.ceil((min(90, max(map(text_width, places))) + 8) / self.band)]
            ]
            return [(self.at(place), wrap(place, 90, most=1)[0]) for place in places]
        else:
            self.turned = True
            return [(self.at(place), wrap(place, 130, most=1)[0]) for place in places]
        return list(zip(map(self.at, places), date_labels(instants, plot.language), strict=True))
