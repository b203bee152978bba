"""Columns, lines, areas and dots over a horizontal axis."""

from dataclasses import replace
from itertools import groupby

from ..measure import text_width, wrap
from .axes import Across, Span, spans_of, value_ticks
from .canvas import Box, Canvas, Text, circle, rectangle, spread, through
from .colours import GREY, GRID, INK, MUTED, RULE, ink_on
from .plot import Plot, Point, Series

_FEW = 24
"""A series with more places than this gets no values on its marks."""


def names_its_lines(plot: Plot, width: float) -> bool:
    """Tell whether the series are named at the ends of their lines, and so need no legend."""
    lines = plot.spec.kind in ("line", "area") and len(plot.axes) == 1
    crowded = width < 480 and len(plot.places()) <= _FEW and not plot.spec.highlight
    return lines and len(plot.series) <= 10 and not crowded


class Upright:
    def __init__(self, canvas: Canvas, plot: Plot, box: Box, ticks: dict[int, list[float]]) -> None:
        """`box` holds the marks and the values' axes. `ticks` are those of each axis in use."""
        self._canvas, self._plot, self._box, self._ticks = canvas, plot, box, ticks
        self._spans = spans_of(plot)
        self._bars = [series.name for series in plot.series if series.as_bars]
        self._few = len(plot.places()) <= _FEW
        self._numbers = {side: plot.numbers(values, side) for side, values in ticks.items()}
        left, right = [*(max(map(text_width, n)) + 8 for n in self._numbers.values()), 0][:2]
        self._ends = self._end_texts()
        right += max((text_width(text) * 1.06 + 12 for text in self._ends.values()), default=0)
        self._across = Across(plot, box.left + left, box.right - right)

    def draw(self) -> float:
        """Return the height at which the labels below the marks end."""
        canvas, across = self._canvas, self._across
        bottom = across.draw(canvas, self._box.bottom)
        self._name_lines()
        dots = [(p, end) for p, _, end in self._spans if p.series not in self._bars]
        for point, end in dots if len(dots) <= 100 else []:
            x, y = across.at(point.x), self._y(end, point.side)
            canvas.taken.append(Box(x - 3, y - 3, x + 3, y + 3))
        values = self._values()
        stacked = self._plot.spec.kind == "stacked"
        self._grid(needed=not (values and self._plot.only_bars()) or stacked)
        self._draw_bars()
        for series in self._plot.series:
            if not series.as_bars:
                self._draw_line(series)
        for text in values:
            canvas.write(text)
        self._draw_target()
        self._annotate(valued=bool(values))
        return bottom

    def _y(self, value: float, side: int) -> float:
        low, *_, high = self._ticks[side]
        return self._box.bottom - (value - low) / (high - low) * (self._box.bottom - self._box.top)

    def _grid(self, *, needed: bool) -> None:
        canvas, left, right = self._canvas, self._across.left, self._across.right
        for n, (side, ticks) in enumerate(self._ticks.items()):
            for tick, number in zip(ticks, self._numbers[side], strict=True):
                y = self._y(tick, side)
                if not n and (needed or not tick):
                    canvas.line(through((left, y), (right, y)), GRID if tick else RULE)
                text = (
                    Text(number, right + 7, y, "start") if n else Text(number, left - 7, y, "end")
                )
                if needed:
                    canvas.write(text)

    def _bar(self, span: Span) -> Box:
        point, start, end = span
        abreast = 1 if self._plot.spec.kind == "stacked" else len(self._bars)
        band = self._across.band
        whole = band - 1 if self._plot.edges else min(band * 0.72, 72 * abreast)
        left = self._across.at(point.x) - whole / 2
        left += whole / abreast * self._bars.index(point.series) if abreast > 1 else 0
        top, bottom = sorted(self._y(value, point.side) for value in (start, end))
        width = whole / abreast * (0.94 if abreast > 1 else 1)
        return Box(left, top, left + width, max(bottom, top + 0.5))

    def _draw_bars(self) -> None:
        spans = [span for span in self._spans if span[0].series in self._bars]
        self._canvas.marks(
            "rect", (self._canvas.mark(s[0], rectangle(*self._bar(s))) for s in spans)
        )

    def _draw_line(self, series: Series) -> None:
        canvas, kind, at = self._canvas, self._plot.spec.kind, self._across.at
        points = sorted(
            (p for p in self._plot.points if p.series == series.name), key=lambda p: at(p.x)
        )
        runs = [list(run) for gap, run in groupby(points, lambda p: p.y is None) if not gap]
        paths, dots = [], []
        for run in runs:
            corners = [(at(point.x), self._y(point.y or 0, point.side)) for point in run]
            paths.append(through(*corners))
            if kind == "area" and (self._plot.spec.panels or not series.side):
                ground = self._y(0, series.side)
                outline = through((corners[0][0], ground), *corners, (corners[-1][0], ground))
                canvas.fill(outline, series.colour, 0.16)
            for point, corner in zip(run, corners, strict=True):
                own = point.stressed or point.unverified or point.colour != series.colour
                seen = own or bool(point.note) or self._few or kind == "scatter" or len(run) == 1
                radius = (
                    6 if point.stressed or point.unverified else 4 if kind == "scatter" else 3.5
                )
                radius = 2.5 if kind == "scatter" and len(run) > 200 and not own else radius
                dots.append(canvas.mark(point, circle(*corner, radius), seen=seen))
        if kind != "scatter":
            look = (
                f'fill="none" stroke="{series.colour}" stroke-width="{2.4 if self._few else 1.6}"'
            )
            canvas.marks("line", [f'<path d="{"".join(paths)}" {look}/>'])
        canvas.marks("symbol", dots)

    def _last(self, series: str) -> Point | None:
        order = {place: n for n, place in enumerate(self._plot.places())}
        points = [point for point, _, _ in self._spans if point.series == series]
        return max(points, key=lambda point: order[point.x], default=None)

    def _end_texts(self) -> dict[str, str]:
        """A line ends in its name, and in its last value unless all of its values are shown."""
        plot, width = self._plot, self._box.right - self._box.left
        if not names_its_lines(plot, width):
            return {}
        texts = {}
        for series in plot.series:
            if last := self._last(series.name):
                name = series.name if len(plot.series) > 1 else ""
                value = "" if self._few and len(plot.series) <= 2 else last.text
                lines = wrap(f"{name} {value}".strip(), width * 0.22)
                if len(lines) > 2:
                    lines = wrap(name, width * 0.22, most=1 if value else 2) + [value] * bool(value)
                texts[series.name] = "\n".join(lines)
        return {name: text for name, text in texts.items() if text}

    def _name_lines(self) -> None:
        texts = []
        for series in self._plot.series:
            if series.name in self._ends and (last := self._last(series.name)):
                y = self._y(last.y or 0, last.side)
                x = self._across.at(self._plot.places()[-1])
                x += min(self._across.right - x, 16) + 8
                grey = series.colour == GREY
                colour = MUTED if grey else series.colour
                texts.append(Text(self._ends[series.name], x, y, "start", colour, bold=not grey))
        for text in spread(texts, self._box.top - 8, self._box.bottom + 4):
            self._canvas.write(text)

    def _values(self) -> list[Text]:
        """Return a label for every mark, or none if they would crowd. A stack labels what fits."""
        plot = self._plot
        lines = len(plot.series) - len(self._bars)
        if not self._few or lines > 2 or plot.spec.kind == "scatter":
            return []
        widest = max((text_width(point.text, 11) for point, _, _ in self._spans), default=0)
        if plot.spec.kind == "stacked" and widest > min(self._across.band * 0.72, 72) - 2:
            return []
        placed: list[Text] = []
        for span in self._spans:
            point = span[0]
            options = self._on_bar(span) if point.series in self._bars else self._on_dot(point)
            if found := self._canvas.first_free(options, placed):
                placed.append(found)
            elif plot.spec.kind != "stacked":
                return []
        return placed

    def _on_bar(self, span: Span) -> list[Text]:
        point, bar = span[0], self._bar(span)
        x, size = (bar.left + bar.right) / 2, 12 if len(self._bars) == 1 else 11
        width = text_width(point.text, size)
        fits = width <= bar.right - bar.left - 2 and bar.bottom - bar.top >= 16
        inside = Text(
            point.text, x, (bar.top + bar.bottom) / 2, colour=ink_on(point.colour), size=size
        )
        inside = replace(inside, colour=INK) if point.unverified else inside
        if self._plot.spec.kind == "stacked":
            return [inside] * fits
        if width > (self._across.band - 2 if len(self._bars) == 1 else bar.right - bar.left + 4):
            return []
        y = bar.bottom + 9 if span[2] < 0 else bar.top - 9
        halo = bool(self._plot.spec.target) or not self._plot.only_bars()
        outside = Text(point.text, x, y, colour=INK, size=size, bold=point.stressed, halo=halo)
        # Under a line, the foot of a bar is the place least likely to be crossed.
        at_foot = [replace(inside, y=bar.bottom - 10)] * fits
        return [outside, *at_foot] if self._plot.only_bars() else [*at_foot, outside]

    def _on_dot(self, point: Point) -> list[Text]:
        """The lower of two lines has its values below it."""
        x, y = self._across.at(point.x), self._y(point.y or 0, point.side)
        others = [
            self._y(end, other.side)
            for other, _, end in self._spans
            if other.x == point.x and other is not point and other.series not in self._bars
        ]
        offsets = (14, -14) if others and y > min(others) else (-14, 14)
        text = Text(point.text, x, y, colour=point.colour, bold=True, halo=True)
        text = text.within(self._across.left - 4, self._box.right)
        return [replace(text, y=y + dy) for dy in offsets if y + dy < self._box.bottom]

    def _draw_target(self) -> None:
        if not (target := self._plot.spec.target) or 0 not in self._ticks:
            return
        left, right, y = self._across.left, self._across.right, self._y(target.value, 0)
        self._canvas.line(through((left, y), (right, y)), INK, dashed=True)
        label = wrap(self._plot.target_text(), right - left, most=1)[0]
        options = [
            Text(label, left + (right - left) * n / 8, y + dy, colour=INK, halo=True).within(
                left, right
            )
            for dy in (-10, 10, -26)
            for n in (8, 0, 7, 1, 6, 2, 5, 3, 4)
        ]
        self._canvas.write(self._clearest(options))

    def _clearest(self, options: list[Text]) -> Text:
        """Prefer a place that is free of text and of bars, then one that is free of text."""
        bars = [self._bar(span) for span in self._spans if span[0].series in self._bars]
        clear = [text for text in options if not any(map(text.box.meets, bars))]
        return self._canvas.first_free(clear + options) or options[0]

    def _annotate(self, *, valued: bool) -> None:
        """Write the notes, the value of a highlighted point, and the names of a few dots."""
        named = self._plot.spec.kind == "scatter" and len(self._spans) <= 30
        for span in sorted(self._spans, key=lambda span: not (span[0].note or span[0].stressed)):
            point = span[0]
            x, y = self._across.at(point.x), self._y(span[2], point.side)
            if point.series in self._bars:
                x, y = (self._bar(span).left + self._bar(span).right) / 2, self._bar(span).top
            name = (
                point.label if self._plot.spec.kind == "scatter" else "" if valued else point.text
            )
            if point.note:
                lifted = valued and not (point.series in self._bars and span[2] < 0)
                self._note(x, y, " · ".join(filter(None, [name, point.note])), valued=lifted)
            elif name and (named or point.stressed):
                name = wrap(name, 120, most=1)[0]
                text = Text(name, x, y, colour=INK, size=11, bold=point.stressed, halo=True)
                options = [
                    replace(text, y=y - 13),
                    replace(text, x=x + 8, anchor="start"),
                    replace(text, x=x - 8, anchor="end"),
                    replace(text, y=y + 13),
                ]
                inside = (each.within(self._box.left, self._box.right) for each in options)
                if found := self._canvas.first_free(inside):
                    self._canvas.write(found)

    def _note(self, x: float, y: float, note: str, *, valued: bool) -> None:
        left, right = self._across.left, self._across.right
        text = Text("\n".join(wrap(note, min(190, right - left))), x, y, colour=INK, halo=True)
        half = (text.box.bottom - text.box.top) / 2
        options = [
            replace(text, y=y + sign * (reach + half)).within(left, right)
            for sign in (-1, 1)
            for reach in range(30 if valued else 18, 150, 12)
        ]
        options = [
            o for o in options if o.box.top >= 0 and o.box.bottom <= self._box.bottom
        ] or options
        found = self._clearest(options)
        self._canvas.write(found)
        above = found.y < y
        start = y - (21 if valued else 5) if above else y + 5
        self._canvas.line(
            through((x, start), (x, found.box.bottom if above else found.box.top)), MUTED
        )


def ticks_of(plot: Plot, count: int) -> dict[int, list[float]]:
    """Return each axis's ticks. A right axis gets as many as the left, so both meet the grid."""
    ticks = {side: value_ticks(plot, side, count) for side in range(len(plot.axes))}
    if len(ticks) == 2 and not plot.spec.panels:
        wanted = len(ticks[0])
        tries = (value_ticks(plot, 1, n) for n in range(count + 2, 0, -1))
        right = next((each for each in tries if len(each) <= wanted), ticks[1])
        while len(right) < wanted:
            right.append(float(f"{2 * right[-1] - right[-2]:.15g}"))
        ticks[1] = right
    return ticks
