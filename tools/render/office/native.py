"""A plot as a chart that Excel and PowerPoint can edit. Both read the same chart XML."""

import re
from typing import Any

from ..charts.axes import value_range
from ..charts.colours import GREY, GRID, INK, MUTED, RULE, heat_range, ink_on, shade
from ..charts.dates import time_at
from ..charts.drawing import WIDTH, panels_of
from ..charts.numbers import sign_of
from ..charts.plot import Plot, Point, Series
from ..charts.sideways import lies_down
from ..charts.upright import names_its_lines, ticks_of
from ..measure import text_width, without_controls
from ..selection import heading
from ..words import words
from .book import Book, put
from .chart_data import Block, short_format, write_block
from .fonts import LATIN
from .sheet import typed

Json = dict[str, Any]


def add_chart_sheet(book: Book, plot: Plot) -> None:
    """Add a sheet with the chart, and beside it the values that it draws."""
    page = book.add_sheet(words(plot.language)["chart"])
    page.set_landscape()
    page.hide_gridlines(2)
    if plot.spec.kind == "heatmap":
        block = write_block(book, page, plot, 0)
        scale: Json = {"type": "3_color_scale"}
        for end, value in zip(("min", "mid", "max"), heat_range(plot), strict=True):
            scale |= {
                f"{end}_type": "num",
                f"{end}_value": value,
                f"{end}_color": shade(plot, value),
            }
        page.conditional_format(1, 1, len(block.rows), len(plot.series), scale)
        return
    top = 0
    for part in panels_of(plot) if plot.spec.panels else [plot]:
        block = write_block(book, page, part, top)
        height = max(420, 90 + 22 * len(part.points)) if lies_down(part, WIDTH) else 420
        title = f"{plot.spec.title}: {native_title(part)}" if plot.spec.panels else plot.spec.title
        chart = NativeChart(book, part, block, (860, height), 9).build(title)
        page.insert_chart(top, len(plot.series) + 3, chart, {"description": title})
        top += max(len(block.rows) + 2, height // 20 + 2)
    for n, note in enumerate(notes_beside(plot)):
        put(page, top + n, 0, typed(note, is_date=False))


def native_title(panel: Plot) -> str:
    """A native chart draws values in their column's own unit, with any multiple that it has."""
    [series] = panel.series
    return series.name if panel.spec.series else _column_heading(panel, series)


def _column_heading(plot: Plot, series: Series) -> str:
    return next(heading(column) for column in plot.axes[series.side] if column.name in series.names)


def notes_beside(plot: Plot) -> list[str]:
    """Return a chart's notes, and those on lying bars, for which Office leaves no room."""
    on_bars = [f"{p.x}: {p.note}" for p in plot.points if p.note and lies_down(plot, WIDTH)]
    return [*on_bars, *plot.notes]


def _literal(text: str) -> str:
    """XlsxWriter takes a text that looks like a formula or a cell's address for one."""
    return re.sub(r"^(?==)|(?<=!)(?=\$?[A-Z])", "\u200b", without_controls(text))


class NativeChart:
    def __init__(
        self, book: Book, plot: Plot, block: Block, size: tuple[float, float], points: int
    ) -> None:
        """`size` is in pixels, and `points` is the size of the chart's text."""
        self._book, self._plot, self._block, self._size = book, plot, block, size
        self._font: Json = {"name": LATIN, "size": points}
        self._font |= {"color": MUTED, "bold": False}
        self._zoom = points / 9
        self._sideways = lies_down(plot, WIDTH)
        # Only a scatter chart places numbers along x by their size.
        self._free = plot.spec.kind == "scatter" or plot.scale == "quantitative"
        self._filled = not self._free and (plot.spec.kind == "area" or plot.series[0].as_bars)
        self._two_axes = any(map(self._on_right, plot.series))
        blocked = self._sideways or (self._filled and self._two_axes)
        self._target_drawn = bool(plot.spec.target) and not blocked
        self._valued = self._sideways or self._has_room_for_values()
        named = plot.spec.kind == "line" and names_its_lines(plot, size[0] / self._zoom)
        self._named = named and len(plot.series) > 1 and not self._valued

    def _has_room_for_values(self) -> bool:
        plot, places = self._plot, len(self._block.rows)
        bars = sum(series.as_bars for series in plot.series)
        lines = len(plot.series) - bars
        if plot.spec.kind in ("scatter", "area") or lines > 2 or (bars and lines) or places > 24:
            return False
        if plot.spec.target and plot.spec.kind != "stacked":
            low, high = value_range(plot, 0)
            if any(abs(plot.spec.target.value - y) < (high - low) * 0.07 for _, y in plot.drawn()):
                return False  # The target's line would run through a value.
        room = (self._size[0] - 40) / places
        if bars > 1:
            room *= 0.65 if plot.spec.kind == "stacked" else 1 / (bars + 0.3)
        return all(text_width(point.text, 10.5) * self._zoom < room for point, _ in plot.drawn())

    def build(self, title: str) -> Any:
        plot, kind = self._plot, self._plot.spec.kind
        chart = self._pie() if kind == "pie" else self._cartesian()
        font = self._font | {"color": INK, "bold": True, "size": self._font["size"] + 3}
        name = {"name": _literal(title), "name_font": font} if title else {"none": True}
        chart.set_title(name)
        several = len(plot.series) > 1 or (plot.spec.target and not self._sideways)
        legend = several and not self._named and kind != "pie"
        chart.set_legend({"position": "top", "font": self._font} if legend else {"none": True})
        chart.set_chartarea({"border": {"none": True}})
        chart.set_size({"width": int(self._size[0]), "height": int(self._size[1])})
        return chart

    def _pie(self) -> Any:
        chart = self._book.workbook.add_chart({"type": "pie"})
        labels = {"category": True, "percentage": True, "position": "outside_end"}
        labels |= {"separator": " ", "leader_lines": True, "font": self._font | {"color": INK}}
        series = self._plot.series[0]
        points = [
            {"fill": {"color": row[series.name].colour}, "border": {"color": "#ffffff"}}
            if row
            else None
            for row in self._block.rows
        ]
        chart.add_series(self._ranges(1) | {"points": points, "data_labels": labels})
        return chart

    def _ranges(self, n: int) -> Json:
        block = self._block
        name = [block.sheet, block.top, n]
        return {"name": name, "categories": block.column(0), "values": block.column(n)}

    def _cartesian(self) -> Any:
        plot, kind, add = self._plot, self._plot.spec.kind, self._book.workbook.add_chart
        bars = [series for series in plot.series if series.as_bars]
        if self._free:
            chart = add({"type": "scatter"})
        elif bars:
            stacked = {"subtype": "stacked"} if kind == "stacked" else {}
            chart = add({"type": "bar" if self._sideways else "column", **stacked})
        else:
            chart = add({"type": "area" if kind == "area" else "line"})
        filled, right = self._filled, self._two_axes
        lines = add({"type": "line"}) if filled else chart
        for n, series in enumerate(plot.series, 1):
            # The chart of lines over a filled one lies on one axis, so the right one gets it.
            solid = series.as_bars or (kind == "area" and not self._on_right(series))
            solid = filled and (solid or (right and not self._on_right(series)))
            (chart if solid else lines).add_series(self._series(series, n, solid=solid))
        if self._target_drawn:
            dashes = {"line": {"color": INK, "width": 1, "dash_type": "dash"}}
            lines.add_series(
                self._ranges(len(plot.series) + 1) | dashes | {"marker": {"type": "none"}}
            )
        if filled and lines.series:
            chart.combine(lines)
        self._axes(chart, lines)
        return chart

    def _on_right(self, series: Series) -> bool:
        return bool(series.side) and not self._plot.spec.panels

    def _series(self, series: Series, n: int, *, solid: bool) -> Json:
        plot, points = self._plot, [row.get(series.name) for row in self._block.rows]
        look: Json = self._ranges(n) | {"y2_axis": self._on_right(series)}
        look["points"] = [
            {"fill": {"color": p.colour, "transparency": 65 * p.unverified}}
            if p and (p.colour != series.colour or p.unverified)
            else None
            for p in points
        ]
        fill = {"color": series.colour, "transparency": 0 if series.as_bars else 60}
        if solid:
            look |= {"fill": fill, "gap": 4 if plot.edges else 45}
        else:
            dots = plot.spec.kind == "scatter" or len(points) <= 24
            marker = {"type": "circle", "size": 7, "fill": {"color": series.colour}}
            look["marker"] = marker | {"border": {"none": True}} if dots else {"type": "none"}
            line = {"color": series.colour, "width": 2.25 if dots else 1.5}
            look["line"] = {"none": True} if plot.spec.kind == "scatter" else line
        return look | self._labels(series, points, solid=solid)

    def _labels(self, series: Series, points: list[Point | None], *, solid: bool) -> Json:
        plot, values = self._plot, [point.y or 0 for point in points if point]
        inside = plot.spec.kind == "stacked" and solid
        colour = ink_on(series.colour) if inside else INK if solid else series.colour
        colour = MUTED if colour == GREY else colour
        font = self._font | {"color": colour, "bold": not solid, "size": self._font["size"] - solid}
        labels: Json = {"value": True, "font": font}
        labels["num_format"] = short_format(plot.axes[series.side][0].unit, plot.language, values)
        if not solid:
            means = {
                s.name: sum(y for p, y in plot.drawn() if p.series == s.name) for s in plot.series
            }
            lowest = len(means) > 1 and series.name == min(means, key=means.__getitem__)
            labels["position"] = "below" if lowest and self._valued else "above"
            labels["position"] = "right" if self._named else labels["position"]
        last = max((n for n, point in enumerate(points) if point), default=0)
        low, high = value_range(plot, series.side)
        custom: list[Json | None] = []
        for n, point in enumerate(points):
            name = (
                point.label if point and plot.spec.kind == "scatter" and len(values) <= 30 else ""
            )
            if point and n == last and self._named:
                text = " ".join(filter(None, [series.name, point.text, point.note]))
                custom.append({"value": _literal(text), "font": font})
            elif point and (point.note or name) and not self._sideways:
                text = " · ".join(filter(None, [name or point.text, point.note]))
                custom.append({"value": _literal(text), "font": self._font | {"color": INK}})
            else:
                thin = inside and point and abs(point.y or 0) < (high - low) * 0.07
                custom.append(None if self._valued and not thin else {"delete": True})
        if not self._valued and all(each and "delete" in each for each in custom):
            return {}
        return {"data_labels": labels | {"custom": custom}}

    def _axes(self, chart: Any, lines: Any) -> None:
        plot, font = self._plot, self._font
        places: Json = {"num_font": font, "name_font": font, "line": {"color": RULE}}
        places |= {"major_tick_mark": "none", "label_position": "low"}
        raw = plot.x.type == "number" and not (plot.edges or plot.spec.x_title)
        places["name"] = _literal(heading(plot.x) if raw else plot.x_title()) or None
        if self._block.dated:
            places |= self._date_axis()
        elif self._free and plot.scale == "quantitative":
            counted = plot.x.unit or plot.places()[-1] >= 10_000  # Years have no separator.
            shortened = short_format(plot.x.unit, plot.language, plot.places())
            places["num_format"] = shortened if counted else "General"
            if plot.spec.kind != "scatter":
                places |= {"min": plot.places()[0], "max": plot.places()[-1]}
        elif self._sideways:
            places |= {"reverse": True, "interval_unit": 1, "num_font": font | {"color": INK}}
        ticks = ticks_of(plot, 3 if plot.spec.panels else 5)
        for side in sorted({series.side for series in plot.series}):
            axis = self._value_axis(side, ticks[side])
            if side and not plot.spec.panels:
                lines.set_y2_axis(
                    axis | {"major_gridlines": {"visible": False}, "label_position": "high"}
                )
            else:
                (chart.set_x_axis if self._sideways else chart.set_y_axis)(axis)
        (chart.set_y_axis if self._sideways else chart.set_x_axis)(places)
        if self._named:
            ends = max(text_width(f"{s.name} 000,000") for s in plot.series) * self._zoom * 1.1
            width = 0.9 - min(0.25, ends / self._size[0])
            chart.set_plotarea({"layout": {"x": 0.1, "y": 0.12, "width": width, "height": 0.68}})

    def _date_axis(self) -> Json:
        instants, chinese = self._plot.instants(), self._plot.language == "zh"
        days = (instants[-1] - instants[0]) / 86_400
        if any(instant % 86_400 for instant in instants):
            return {"text_axis": True, "num_format": "m/d hh:mm"}
        most = max(2, self._size[0] / self._zoom / 110)
        monthly = all(time_at(instant).day == 1 for instant in instants)
        if days > 1800:
            unit, size, code = "years", 365, "yyyy"
        elif days > 120 or monthly:
            unit, size, code = "months", 30, 'yyyy"年"m"月"' if chinese else "[$-409]mmm yyyy"
        else:
            unit, size, code = "days", 1, 'm"月"d"日"' if chinese else "[$-409]mmm d"
        step = int(days / size / most) + 1
        steps = {"major_unit": step * size} if self._free else {"major_unit": step}
        return {"date_axis": True, "num_format": code, "major_unit_type": unit} | steps

    def _value_axis(self, side: int, ticks: list[float]) -> Json:
        plot, first = self._plot, self._plot.axes[side][0]
        name = heading(first) if len(plot.axes[side]) == 1 else first.unit or ""
        titled = plot.spec.panels and not plot.spec.series
        name = "" if titled or name == sign_of(name) else name
        name = plot.spec.y_title if plot.spec.y_title and not side else name
        if plot.spec.target and not self._target_drawn and not side:
            name = " · ".join(filter(None, [name, plot.target_text()]))
        bare = self._valued and plot.only_bars() and plot.spec.kind != "stacked"
        low, high = ticks[0], ticks[-1]
        if bare:  # The values at the ends of the bars need room.
            least, most = value_range(plot, side)
            room = (most - least) * 0.12 or 1
            low, high = least - room * (least < 0), most + room
        return {
            "name": _literal(name) or None,
            "name_font": self._font,
            "num_font": self._font,
            "num_format": short_format(first.unit, plot.language, ticks),
            "min": low,
            "max": high,
            "major_unit": ticks[1] - ticks[0],
            "line": {"none": True},
            "major_tick_mark": "none",
            "label_position": "none" if bare else "low",
            "major_gridlines": {"visible": not bare, "line": {"color": GRID, "width": 0.75}},
        }
