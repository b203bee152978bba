"""A chart's spec, and the points that it picks from a dataset."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from ...domain.datasets import Column, Dataset, DatasetOutline, Value
from ...prompts import compact_json
from .figures import is_number, with_unit
from .grid import TableSpec
from .receipts import PageReceipts
from .selection import (
    Outlines,
    Selection,
    SpecError,
    check_selection,
    chosen_rows,
    column_index,
)
from .units import convert, convertible

Point = dict[str, Any]
"""Its fields have fixed names, so a column's name never reaches Vega as a path or expression."""

Scale = Literal["nominal", "quantitative", "temporal"]

MAX_SERIES = 20
_MAX_BARS = 400
_MAX_POINTS = 20_000


class ChartSpec(Selection):
    title: str
    kind: Literal["line", "bar", "grouped", "stacked", "area", "scatter", "pie"]
    x: str = Field(description="The column of categories, dates or numbers")
    y: list[str] = Field(min_length=1, description="Number columns, one series each")
    series: str | None = Field(default=None, description="A column whose values split y in series")
    right: list[str] = Field(default=[], description="Number columns, as lines on a second axis")
    label: str | None = Field(default=None, description="scatter: the column that names a point")

    def named(self) -> list[str]:
        return [name for name in (self.label, self.x, self.series, *self.y, *self.right) if name]

    def as_table(self) -> TableSpec:
        shared = self.model_dump(include={"dataset", "sort", "limit", "title"})
        return TableSpec(**shared, columns=self.named())


@dataclass(frozen=True)
class Plot:
    x: Column
    scale: Scale
    axes: list[list[Column]]
    """The left axis's columns, then the right's if any. The first gives an axis its unit."""
    points: list[Point]
    notes: list[str]

    def distinct(self, field: str) -> list[Any]:
        return list(dict.fromkeys(point[field] for point in self.points))


def check_chart(datasets: Outlines, spec: ChartSpec) -> None:
    check_selection(datasets, spec, spec.named())
    dataset = datasets[spec.dataset]
    numeric = [column.name for column in dataset.columns if column.type == "number"]
    for name in (*spec.y, *spec.right):
        if dataset.columns[column_index(dataset, name)].type != "number":
            raise SpecError(
                f"{compact_json(name)} does not hold numbers. "
                f"The number columns of {dataset.id}: {compact_json(numeric)}."
            )
    if spec.kind == "pie" and (len(spec.y) > 1 or spec.right or spec.series):
        raise SpecError("A pie takes one y column, and neither series nor right.")
    _axes(dataset, spec)


def plot_of(receipts: PageReceipts, spec: ChartSpec) -> Plot:
    check_chart(receipts.library, spec)
    dataset = receipts.library[spec.dataset]
    rows, x = chosen_rows(dataset, spec), column_index(dataset, spec.x)
    axes, scale = _axes(dataset, spec), _scale(dataset, spec, rows)
    places = _places(receipts, dataset, spec, rows, scale)
    points: list[Point] = [
        _point(receipts, dataset, spec, row, axes, side, index) | {"x": place}
        for side, axis in enumerate(axes)
        for index in axis
        for row, place in zip(rows, places, strict=True)
        if place is not None
    ]
    _check_points(spec, points)
    drawn = [index for axis in axes for index in axis]
    notes = receipts.notes(dataset, [x, *drawn], len(rows))
    columns = [[dataset.columns[index] for index in axis] for axis in axes]
    notes += [
        receipts.words["converted"].format(column=c.name, old=c.unit or 1, new=axis[0].unit or 1)
        for axis in columns
        for c in axis
        if convert(1, c.unit, axis[0].unit) != 1
    ]
    if gaps := len(rows) * len(drawn) - sum(point["y"] is not None for point in points):
        notes.append(receipts.words["gaps"].format(n=gaps))
    if any(point["unverified"] for point in points):
        notes.append(receipts.words["faded"])
    supplied = {receipts.cells[i].mark for p in points for i in p["cells"]} & {"model", "user"}
    notes += [f"{receipts.words[m]} · {receipts.words[f'explain_{m}']}" for m in sorted(supplied)]
    if spec.kind != "scatter":
        points += _absent(points)
    return Plot(dataset.columns[x], scale, columns, points, notes)


def _axes(dataset: Dataset | DatasetOutline, spec: ChartSpec) -> list[list[int]]:
    """Columns share an axis only if their units convert."""
    left = list(dict.fromkeys(column_index(dataset, name) for name in spec.y))
    right = list(dict.fromkeys(column_index(dataset, name) for name in spec.right))
    left = [index for index in left if index not in right] or left[:1]
    units = [column.unit for column in dataset.columns]
    apart = [index for index in left if not convertible(units[index], units[left[0]])]
    right = [index for index in right if index not in left] + apart
    if (apart and spec.kind == "stacked") or not all(
        convertible(units[index], units[right[0]]) for index in right
    ):
        listed = {dataset.columns[index].name: units[index] for index in left + right}
        raise SpecError(
            f"These units cannot share an axis or a stack: {compact_json(listed)}. "
            "Choose columns with at most two kinds of unit, one for y and one for right."
        )
    return [axis for axis in ([index for index in left if index not in apart], right) if axis]


def _scale(dataset: Dataset, spec: ChartSpec, rows: list[int]) -> Scale:
    x = column_index(dataset, spec.x)
    resorted = any(column_index(dataset, s.column) != x or s.descending for s in spec.sort[:1])
    if spec.kind != "scatter" and (resorted or spec.kind not in ("line", "area")):
        return "nominal"
    values = [value for row in rows if (value := dataset.rows[row][x]) is not None]
    if dataset.columns[x].type == "date" and all(_instant(v) is not None for v in values):
        return "temporal"
    return "quantitative" if all(map(is_number, values)) else "nominal"


def _places(
    receipts: PageReceipts, dataset: Dataset, spec: ChartSpec, rows: list[int], scale: Scale
) -> list[Value]:
    """Where each row stands along x."""
    x = column_index(dataset, spec.x)
    values = [dataset.rows[row][x] for row in rows]
    if scale != "nominal":
        return [_instant(value) if scale == "temporal" else value for value in values]
    labels = [receipts.cell(dataset, row, x).shown for row in rows]
    if spec.series or spec.kind == "scatter":
        return [*labels]
    # Two rows with one name stay two bars.
    seen: Counter[str] = Counter()
    places: list[Value] = []
    for label in labels:
        seen[label] += 1
        places.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return places


def _point(
    receipts: PageReceipts,
    dataset: Dataset,
    spec: ChartSpec,
    row: int,
    axes: list[list[int]],
    side: int,
    index: int,
) -> Point:
    column, unit = dataset.columns[index], dataset.columns[axes[side][0]].unit
    cell, raw = receipts.cell(dataset, row, index), dataset.rows[row][index]
    x = receipts.cell(dataset, row, column_index(dataset, spec.x))
    series, name = (
        receipts.cell(dataset, row, column_index(dataset, other)).shown if other else ""
        for other in (spec.series, spec.label)
    )
    if not series or sum(map(len, axes)) > 1:
        series = " · ".join(filter(None, [series, column.name]))
    if side:
        series = f"{series} ({receipts.words['right_axis']})"
    value = convert(float(raw or 0), column.unit, unit) if is_number(raw) else None
    place = with_unit(x.shown, receipts.columns[x.column]["unit"])
    heading = ", ".join(filter(None, [name, place, series]))
    # In a scatter plot, x is a figure too.
    cells = [cell, x] if spec.kind == "scatter" else [cell]
    marks = "".join(f" ({receipts.words[m]})" for m in sorted({c.mark for c in cells if c.mark}))
    return {
        "y": value,
        "series": series,
        "side": side,
        "cells": [each.id for each in cells],
        "heading": heading,
        "name": name,
        "shown": cell.shown if value == raw or value is None else f"{value:,.6g}",
        "aria": f"{heading}: {with_unit(cell.shown, column.unit)}{marks}",
        "unverified": any(each.mark == "unverified" for each in cells),
    }


def _check_points(spec: ChartSpec, points: list[Point]) -> None:
    values = [point["y"] for point in points if point["y"] is not None]
    if not values:
        raise SpecError(f"The chosen rows of {spec.dataset} have no values to draw.")
    if spec.kind == "pie" and (min(values) < 0 or not any(values)):
        raise SpecError("A pie needs values above zero. Use a bar chart.")
    most = {"pie": MAX_SERIES, "line": _MAX_POINTS, "area": _MAX_POINTS, "scatter": _MAX_POINTS}
    if len(points) > (limit := most.get(spec.kind, _MAX_BARS)):
        raise SpecError(
            f"A {spec.kind} chart can show {limit} values, not {len(points)}. "
            "Sort and limit the rows, choose another kind, or have them aggregated by a query."
        )
    if (series := len({point["series"] for point in points})) > MAX_SERIES:
        raise SpecError(f"{series} series are too many to tell apart; {MAX_SERIES} is the most.")
    [((place, _), count)] = Counter((p["x"], p["series"]) for p in points).most_common(1)
    if count > 1 and spec.kind != "scatter":
        example = next(point["heading"] for point in points if point["x"] == place)
        raise SpecError(
            f"{count} rows fall on the same place ({example}). Set series to the column that "
            "tells them apart, use a scatter chart, or have them aggregated by a query."
        )


def _absent(points: list[Point]) -> list[Point]:
    """A series that has no row where the others have one gets a gap there."""
    places = dict.fromkeys(point["x"] for point in points)
    sides = {point["series"]: point["side"] for point in points}
    present = {(point["x"], point["series"]) for point in points}
    if len(present) <= len(places) * len(sides) / 2:
        return []  # Each series was sampled at places of its own.
    return [
        {"x": place, "y": None, "series": series, "side": side, "unverified": False}
        for series, side in sides.items()
        for place in places
        if (place, series) not in present
    ]


def _instant(value: Value) -> int | None:
    """The time on the source's clock, as if in UTC, so that no viewer's zone shifts a date."""
    text = str(value)
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        return round(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)
    except ValueError:
        return None
