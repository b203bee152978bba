"""A plot: the points of a chart with all that is said about them, before any layout."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ....domain.datasets import Column
from ....domain.language import Language
from ...data.values.units import split_unit
from ..selection import unit_beside
from ..words import words
from .dates import instant_of, time_at
from .numbers import is_long, short_numbers, sign_of
from .spec import BARS, ChartSpec

Scale = Literal["nominal", "quantitative", "temporal"]


@dataclass
class Point:
    x: Any
    """A category's name, a number, or an instant."""
    y: float | None
    """It is in the unit of its axis, and None is a gap."""
    series: str
    side: int = 0
    """This is an index into `Plot.axes`."""
    cells: list[int] = field(default_factory=list)
    """These are the page's cells that the point shows."""
    heading: str = ""
    spoken: str = ""
    """A screen reader says this."""
    text: str = ""
    """The value stands on the mark in this form."""
    label: str = ""
    """The label column says this of its row."""
    names: tuple[str, ...] = ()
    """A spec may call its place on x by any of these."""
    unverified: bool = False
    colour: str = ""
    stressed: bool = False
    note: str = ""


@dataclass
class Series:
    name: str
    side: int
    as_bars: bool
    names: tuple[str, ...] = ()
    """A spec may call it by any of these."""
    colour: str = ""


@dataclass
class Plot:
    spec: ChartSpec
    language: Language
    x: Column
    scale: Scale
    axes: list[list[Column]]
    """Each axis has its columns here, and takes the unit of the first."""
    series: list[Series]
    points: list[Point]
    notes: list[str]
    cites: list[int]
    edges: list[str] = field(default_factory=list)
    """A histogram's bins lie between these."""
    whole: "Plot | None" = None
    """A panel, or one page of a long chart, takes its scale from the whole."""

    def places(self) -> list[Any]:
        places = list(dict.fromkeys(point.x for point in self.points))
        return places if self.scale == "nominal" else sorted(places)

    def drawn(self) -> list[tuple[Point, float]]:
        """Return each point that is no gap, with its value."""
        return [(point, point.y) for point in self.points if point.y is not None]

    def instants(self) -> list[float]:
        """Return the time of each place, or nothing unless all of them are dates."""
        if self.scale == "temporal":
            return self.places()
        found = [instant_of(place) for place in self.places()] if self.x.type == "date" else [None]
        return [] if None in found else [each for each in found if each is not None]

    def only_bars(self) -> bool:
        return self.spec.kind in BARS and all(series.as_bars for series in self.series)

    def numbers(self, values: list[float], side: int = 0) -> list[str]:
        """Write round numbers of an axis in full."""
        return short_numbers(values, self.axes[side][0].unit, self.language, most_digits=12)

    def measure(self, side: int = 0) -> str:
        """Say what an axis measures, with the part of its unit that its numbers do not show."""
        if self.spec.y_title and not side:
            return self.spec.y_title
        first, *others = self.axes[side]
        unit = split_unit(first.unit)[1]
        if others:
            return "" if unit == sign_of(unit) else unit
        shown = unit and unit != sign_of(unit) and unit_beside(first)
        return f"{first.name} ({unit})" if shown else first.name

    def caption(self) -> str:
        """Return the line above the marks. It has the year if the dates' labels leave that out."""
        times = [time_at(instant) for instant in self.instants()]
        brief = times and (max(times) - min(times)).days <= 15
        years = "–".join(map(str, sorted({time.year for time in times})))
        year = words(self.language)["year"].format(year=years) if brief else ""
        measure = "" if self.spec.panels and len(self.axes) > 1 else self.measure()
        if not self.spec.y_title and measure.casefold() in self.spec.title.casefold():
            measure = ""
        return " · ".join(filter(None, [measure, year]))

    def x_title(self) -> str:
        if self.spec.x_title or self.x.type != "number":
            return self.spec.x_title or ""
        numbered = self.scale != "nominal" or bool(self.edges)
        unit = split_unit(self.x.unit)[1] if numbered else self.x.unit
        shown = unit and unit_beside(self.x) and (sign_of(unit) != unit or not numbered)
        return f"{self.x.name} ({unit})" if shown else self.x.name

    def x_numbers(self, values: list[float]) -> list[str]:
        texts = short_numbers(values, self.x.unit, self.language, most_digits=12)
        if self.x.unit or any(is_long(value, None, "zh") for value in values):
            return texts
        return [text.replace(",", "") for text in texts]  # Years have no separator.

    def target_text(self) -> str:
        if not (target := self.spec.target):
            return ""
        [number] = self.numbers([target.value])
        label = target.label or words(self.language)["target"]
        return label if number in label else f"{label} {number}"
