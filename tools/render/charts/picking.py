"""Picking a chart's points from a dataset."""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from ....domain.datasets import Column, Dataset, Value
from ...data.values.units import split_unit
from ..figures import is_number, with_unit
from ..grid import notes_for_reports
from ..measure import text_width
from ..receipts import PageReceipts
from ..selection import SpecError, chosen_rows, column_index
from ..units import convert
from ..words import words
from .colours import paint
from .combining import combined, combines
from .dates import instant_of
from .numbers import is_long, is_temperature, round_steps, short_numbers, sign_of
from .plot import Plot, Point, Scale, Series
from .spec import BARS, ChartSpec, axes_of, check_chart

_MOST_POINTS = {"pie": 20, "heatmap": 2_000, "line": 20_000, "area": 20_000, "scatter": 20_000}
_MOST_BARS = 400
_MOST_SERIES, _MOST_HEATMAP_ROWS = 20, 60


def plot_of(receipts: PageReceipts, spec: ChartSpec) -> Plot:
    check_chart(receipts.library, spec)
    if combines(receipts.library[spec.dataset], spec):
        spec = combined(receipts, spec)
    dataset = receipts.library[spec.dataset]
    rows, x = chosen_rows(dataset, spec), column_index(dataset, spec.x)
    axes = axes_of(dataset, spec)
    drawn = [index for axis in axes for index in axis]
    plot = Plot(
        spec=spec.model_copy(update={"label": _label_column(dataset, spec, rows)}),
        language=receipts.language,
        x=dataset.columns[x],
        scale=_scale(dataset, spec, rows),
        axes=[[dataset.columns[index] for index in axis] for axis in axes],
        series=[],
        points=[],
        notes=notes_for_reports(
            receipts.library,
            receipts.notes(
                dataset, list(dict.fromkeys([x, *drawn])), len(rows) + len(dataset.totals)
            ),
        ),
        cites=sorted({receipts.cell(dataset, r, i).source for r in rows for i in drawn}),
    )
    if spec.kind == "histogram":
        _count(receipts, dataset, plot, rows)
    else:
        _pick(receipts, dataset, plot, rows, axes)
    _check_points(plot)
    plot.notes += _cautions(receipts, dataset, plot, rows, drawn)
    if spec.kind != "scatter":
        plot.points += _absent(plot)
    paint(plot)
    return plot


def _label_column(dataset: Dataset, spec: ChartSpec, rows: list[int]) -> str | None:
    """A few days' temperatures get the first column of short words, which are the conditions."""
    first = dataset.columns[column_index(dataset, spec.measures()[0])]
    forecast = is_temperature(first.unit) and len(rows) <= 16 and not spec.series
    if spec.label or not forecast or spec.kind not in ("line", "area", "bar", "grouped"):
        return spec.label
    weekdays = {day for language in ("en", "zh") for day in words(language)["weekdays"].split()}
    counts: dict[str, int] = {}
    for index, column in enumerate(dataset.columns):
        texts = {str(dataset.rows[row][index] or "") for row in rows}
        short = any(texts) and max(map(text_width, texts)) <= 110 and not texts & weekdays
        if column.type == "text" and short and index != column_index(dataset, spec.x):
            counts[column.name] = len(texts)
    recurring = [name for name, count in counts.items() if 1 < count < len(rows)]
    # Beside dates, words that never recur may still be conditions. Beside names they seldom are.
    dated = dataset.columns[column_index(dataset, spec.x)].type == "date"
    return next(iter(recurring or [name for name in counts if dated and counts[name] > 1]), None)


def _scale(dataset: Dataset, spec: ChartSpec, rows: list[int]) -> Scale:
    x = column_index(dataset, spec.x)
    resorted = any(column_index(dataset, s.column) != x or s.descending for s in spec.sort[:1])
    if spec.kind != "scatter" and (resorted or spec.kind not in ("line", "area")):
        return "nominal"
    values = [value for row in rows if (value := dataset.rows[row][x]) is not None]
    if dataset.columns[x].type == "date" and all(instant_of(v) is not None for v in values):
        return "temporal"
    return "quantitative" if all(map(is_number, values)) else "nominal"


def _places(receipts: PageReceipts, dataset: Dataset, plot: Plot, rows: list[int]) -> list[Value]:
    """Return where each row stands along x."""
    x = column_index(dataset, plot.spec.x)
    values = [dataset.rows[row][x] for row in rows]
    if plot.scale != "nominal":
        return [instant_of(value) if plot.scale == "temporal" else value for value in values]
    labels = [receipts.cell(dataset, row, x).shown for row in rows]
    if plot.spec.series or plot.spec.kind == "scatter":
        return [*labels]
    # Two rows with one name stay two bars.
    seen: Counter[str] = Counter()
    places: list[Value] = []
    for label in labels:
        seen[label] += 1
        places.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return places


def _pick(
    receipts: PageReceipts, dataset: Dataset, plot: Plot, rows: list[int], axes: list[list[int]]
) -> None:
    spec, places = plot.spec, _places(receipts, dataset, plot, rows)
    overlaid = {column_index(dataset, name) for name in spec.lines}
    found: dict[str, Series] = {}
    for side, axis in enumerate(axes):
        unit, start = plot.axes[side][0].unit, len(plot.points)
        for index in axis:
            name = dataset.columns[index].name
            as_bars = spec.kind in BARS and (spec.panels or not side) and index not in overlaid
            for row, place in zip(rows, places, strict=True):
                if place is not None:
                    point = _point(receipts, dataset, plot, row, index, side)
                    point.x = place
                    plot.points.append(point)
                    names = (point.series, name, point.series.removesuffix(f" · {name}"))
                    found.setdefault(point.series, Series(point.series, side, as_bars, names))
        _shorten([point for point in plot.points[start:] if point.y is not None], unit, plot)
    plot.series = list(found.values())


def _point(
    receipts: PageReceipts, dataset: Dataset, plot: Plot, row: int, index: int, side: int
) -> Point:
    spec, column, unit = plot.spec, dataset.columns[index], plot.axes[side][0].unit
    cell, raw = receipts.cell(dataset, row, index), dataset.rows[row][index]
    x = receipts.cell(dataset, row, column_index(dataset, spec.x))
    series, label = (
        receipts.cell(dataset, row, column_index(dataset, other)).shown if other else ""
        for other in (spec.series, spec.label)
    )
    if not series or sum(map(len, plot.axes)) > 1:
        series = " · ".join(filter(None, [series, column.name]))
    value = convert(float(raw or 0), column.unit, unit) if is_number(raw) else None
    # In a scatter plot, x is a figure too, and the label is the point's name.
    cells, name = ([cell, x], label) if spec.kind == "scatter" else ([cell], "")
    heading = ", ".join(filter(None, [name, with_unit(x.shown, plot.x.unit), series]))
    marks = "".join(f" ({receipts.words[m]})" for m in sorted({c.mark for c in cells if c.mark}))
    return Point(
        x=None,
        y=value,
        series=series,
        side=side,
        cells=[each.id for each in cells],
        heading=heading,
        spoken=f"{heading}: {with_unit(cell.shown, column.unit)}{marks}",
        text=cell.shown if value == raw else "",
        label=label,
        names=(x.shown, str(x.value), label),
        unverified=any(each.mark == "unverified" for each in cells),
    )


def _shorten(points: list[Point], unit: str | None, plot: Plot) -> None:
    """Small values keep the digits of their cells, and the others are rounded."""
    values = [point.y or 0 for point in points]
    long = split_unit(unit)[0] > 1 or any(is_long(v, unit, plot.language) for v in values)
    short = short_numbers(values, unit, plot.language, most_digits=4 if len(values) <= 12 else 3)
    for point, text in zip(points, short, strict=True):
        grouped = abs(point.y or 0) < 1000 or "," in point.text
        as_written = 0 < len(point.text) <= 8 and grouped and not long
        point.text = with_unit(point.text, sign_of(unit)) if as_written else text


def _count(receipts: PageReceipts, dataset: Dataset, plot: Plot, rows: list[int]) -> None:
    """Make a histogram's points. A bin holds its lower edge, and not its upper one."""
    x, name = column_index(dataset, plot.spec.x), receipts.words["count"]
    values = [float(value or 0) for row in rows if is_number(value := dataset.rows[row][x])]
    if not values:
        return
    bins = min(20, max(5, round(len(values) ** 0.5)))
    edges = round_steps(min(values), max(values), bins, whole=all(map(float.is_integer, values)))
    if edges[-1] <= max(values):
        edges.append(float(f"{2 * edges[-1] - edges[-2]:.15g}"))
    counts = Counter(max(0, bisect_right(edges, value) - 1) for value in values)
    plot.edges = plot.x_numbers(edges)
    plot.axes = [[Column(name=name, type="number", origin="computed")]]
    plot.series = [Series(name, 0, True, (name, plot.x.name))]
    for n, (low, high) in enumerate(pairwise(plot.edges)):
        span, text = f"{low}–{high}", f"{counts[n]:,}"
        spoken = f"{span}, {name}: {text}"
        plot.points.append(Point(span, counts[n], name, spoken=spoken, text=text, names=(span,)))
    plot.notes.append(receipts.words["binned"].format(n=f"{len(values):,}"))


def _cautions(
    receipts: PageReceipts, dataset: Dataset, plot: Plot, rows: list[int], drawn: list[int]
) -> list[str]:
    say = receipts.words
    notes = [
        say["converted"].format(column=c.name, old=c.unit or 1, new=axis[0].unit or 1)
        for axis in plot.axes
        for c in axis
        if convert(1, c.unit, axis[0].unit) != 1
    ]
    shown = sum(y if plot.edges else 1 for _, y in plot.drawn())
    if gaps := len(rows) * len(drawn) - shown:
        notes.append(say["gaps"].format(n=gaps))
    marks = {receipts.cell(dataset, row, index).mark for row in rows for index in drawn}
    marks |= {receipts.cells[cell].mark for point in plot.points for cell in point.cells}
    if any(point.unverified for point in plot.points):
        notes.append(say["faded"])
        marks.remove("unverified")
    return notes + [f"{say[mark]} · {say[f'explain_{mark}']}" for mark in sorted(marks) if mark]


def _check_points(plot: Plot) -> None:
    spec, points, values = plot.spec, plot.points, [y for _, y in plot.drawn()]
    if not values:
        raise SpecError(f"The chosen rows of {spec.dataset} have no values to draw.")
    if spec.kind == "pie" and (min(values) < 0 or not any(values)):
        raise SpecError("A pie needs values above zero. Use a bar chart.")
    if len(points) > (limit := _MOST_POINTS.get(spec.kind, _MOST_BARS)):
        raise SpecError(
            f"A {spec.kind} chart can show {limit} values, not {len(points)}. "
            "Sort and limit the rows, choose another kind, or have them aggregated by a query."
        )
    most = _MOST_HEATMAP_ROWS if spec.kind == "heatmap" else _MOST_SERIES
    if len(plot.series) > most:
        raise SpecError(
            f"{len(plot.series)} series are too many to tell apart; {most} is the most."
        )
    [((place, _), count)] = Counter((p.x, p.series) for p in points).most_common(1)
    if count > 1 and spec.kind != "scatter":
        example = next(point.heading for point in points if point.x == place)
        raise SpecError(
            f"{count} rows fall on the same place ({example}). Set series to the column that "
            "tells them apart, use a scatter chart, or set combine."
        )


def _absent(plot: Plot) -> list[Point]:
    """A series that has no row where the others have one gets a gap there."""
    places, present = plot.places(), {(point.x, point.series) for point in plot.points}
    if len(present) <= len(places) * len(plot.series) / 2:
        return []  # Each series was sampled at places of its own.
    return [
        Point(place, None, series.name, series.side)
        for series in plot.series
        for place in places
        if (place, series.name) not in present
    ]
