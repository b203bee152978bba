"""A plot as a Vega-Lite spec."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from .plot import ChartSpec, Plot, plot_of
from .receipts import PageReceipts
from .selection import heading

Json = dict[str, Any]

_THEME = Path(__file__).parent / "assets" / "chart-theme.json"
_BARS = ("bar", "grouped", "stacked")
_DRAWN = {"filter": "isValid(datum.y)"}
_POINT = {
    "description": {"field": "aria"},
    "opacity": {"condition": {"test": "datum.unverified", "value": 0.35}, "value": 1},
}
_MULTIPLES = {"zh": {1e4: "万", 1e8: "亿", 1e12: "万亿"}, "en": {1e6: "M", 1e9: "B", 1e12: "T"}}


@dataclass(frozen=True)
class Chart:
    id: int
    title: str
    notes: list[str]
    cites: list[int]


def add_chart(receipts: PageReceipts, spec: ChartSpec) -> Chart:
    plot = plot_of(receipts, spec)
    body = _pie(plot) if spec.kind == "pie" else _cartesian(receipts, spec, plot)
    legend = plot.distinct("x" if spec.kind == "pie" else "series")
    cited = sorted({receipts.cells[i].source for p in plot.points for i in p.get("cells", [])})
    upright = plot.scale == "nominal" and not _sideways(spec, plot)
    labels = plot.distinct("x") if upright else []
    vega_lite = {
        "data": {"values": plot.points},
        "description": spec.title,
        "width": 720,
        "height": 340,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "config": json.loads(_THEME.read_text(encoding="utf-8")),
    }
    receipts.charts.append(
        {
            "title": spec.title,
            "spec": vega_lite | body,
            "cites": cited,
            "notes": plot.notes,
            "legendWidth": min(max(map(_width, legend)), 220) + 36,
            "labelsWidth": len(labels) * (max(map(_width, labels), default=0) + 8),
        }
    )
    return Chart(len(receipts.charts) - 1, spec.title, plot.notes, cited)


def _pie(plot: Plot) -> Json:
    total = sum(point["y"] or 0 for point in plot.points)
    for position, point in enumerate(plot.points):
        share = (point["y"] or 0) / total
        point.update(position=position, share=f"{share:.1%}" if share >= 0.03 else "")
    color = {"field": "x", "scale": {"domain": plot.distinct("x")}, "title": None}
    radius = "min(width, height) / 2"
    arc = {
        "type": "arc",
        "outerRadius": {"expr": f"{radius} - 46"},
        "innerRadius": {"expr": f"({radius} - 46) * 0.55"},
        "padAngle": 0.01,
    }
    share = {"type": "text", "radius": {"expr": f"{radius} - 22"}, "aria": False}
    return {
        "transform": [_DRAWN],
        "encoding": {
            "theta": {"field": "y", "type": "quantitative", "stack": True},
            "order": {"field": "position", "type": "quantitative"},
        },
        "layer": [
            {"mark": arc, "encoding": {"color": color, **_POINT}},
            {"mark": share, "encoding": {"text": {"field": "share"}}},
        ],
    }


def _cartesian(receipts: PageReceipts, spec: ChartSpec, plot: Plot) -> Json:
    series, places = plot.distinct("series"), plot.distinct("x")
    sideways = _sideways(spec, plot)
    along, across = ("y", "x") if sideways else ("x", "y")
    color: Json = {"field": "series", "type": "nominal", "scale": {"domain": series}, "title": None}
    if len(series) == 1:
        color["legend"] = None
    ranks = {name: rank for rank, name in enumerate(series)}
    for point in plot.points:
        point["rank"] = ranks[point["series"]]
    sides = []
    for side in range(len(plot.axes)):
        kind = spec.kind if not side or spec.kind == "scatter" else "line"
        value = _y(receipts, plot, side, kind, sideways)
        layers = _bars(kind, plot, sideways) if kind in _BARS else _lines(kind, plot)
        for layer in layers:
            painted = {} if layer["mark"]["type"] == "text" else {"color": color}
            layer["encoding"] |= {along: _x(receipts, spec, plot), across: value, **painted}
        sides.append({"transform": [{"filter": f"datum.side == {side}"}], "layer": layers})
    body: Json = {"layer": sides}
    if len(sides) > 1:
        body["resolve"] = {"scale": {"y": "independent"}}
    if sideways:
        abreast = 1 if spec.kind == "stacked" else len(series)
        body["height"] = len(places) * (12 + 16 * abreast)
    return body


def _y(receipts: PageReceipts, plot: Plot, side: int, kind: str, sideways: bool) -> Json:
    drawn = [point for point in plot.points if point["side"] == side and point["y"] is not None]
    values = [point["y"] for point in drawn]
    axis = _number_axis(receipts, values)
    scale: Json = {"zero": False, "padding": 14} if kind in ("line", "scatter") else {"zero": True}
    if side:
        axis |= {"orient": "right", "grid": False, "titleAlign": "right"}
    if sideways and kind != "stacked":
        # Each bar has its value beside it, which needs room and makes a scale needless.
        room = max(_width(point["shown"]) for point in drawn) + 8
        ends = [room if min(values) < 0 else 0, {"expr": f"width - {room}"}]
        scale |= {"nice": False, "range": ends}
        axis |= {"labels": False, "grid": False, "domain": False, "titleAnchor": "start"}
    columns = plot.axes[side]
    return {
        "field": "y",
        "type": "quantitative",
        "title": heading(columns[0]) if len(columns) == 1 else columns[0].unit,
        "stack": "zero" if kind == "stacked" else None,
        "scale": scale,
        "axis": axis,
    }


def _bars(kind: str, plot: Plot, sideways: bool) -> list[Json]:
    series = list(dict.fromkeys(p["series"] for p in plot.points if not p["side"]))
    shared: Json = {}
    if kind == "stacked":
        shared["order"] = {"field": "rank", "type": "quantitative"}
    elif len(series) > 1:
        offset = {"field": "series", "scale": {"domain": series, "paddingInner": 0.08}}
        shared["yOffset" if sideways else "xOffset"] = offset
    layers = [{"transform": [_DRAWN], "mark": {"type": "bar"}, "encoding": shared | _POINT}]
    room = sum(_width(p.get("shown", "")) + 6 for p in plot.points) <= 330
    if kind != "stacked" and len(plot.axes) == 1 and (sideways or room):
        outward = {"expr": f"datum.y < 0 ? {-5 if sideways else 10} : {5 if sideways else -8}"}
        align = {"expr": "datum.y < 0 ? 'right' : 'left'"}
        place = {"dx": outward, "align": align} if sideways else {"dy": outward}
        mark = {"type": "text", "aria": False, **place}
        encoding = shared | {"text": {"field": "shown"}}
        layers.append({"transform": [_DRAWN], "mark": mark, "encoding": encoding})
    return layers


def _lines(kind: str, plot: Plot) -> list[Json]:
    """Every value gets a dot, which carries its label and shows even between two gaps."""
    few = len(plot.distinct("x")) <= 40
    size = (70 if few else 26) if kind == "scatter" else (44 if few else 8)
    dots = {"type": "circle", "size": {"expr": f"datum.unverified ? {size + 200} : {size}"}}
    layers: list[Json] = [{"transform": [_DRAWN], "mark": dots, "encoding": dict(_POINT)}]
    if kind == "scatter":
        if len(plot.points) <= 15:
            names = {"type": "text", "dy": -12, "limit": 110, "aria": False}
            encoding = {"text": {"field": "name"}}
            layers.append({"transform": [_DRAWN], "mark": names, "encoding": encoding})
        return layers
    path = {"invalid": "break-paths-show-domains", "aria": False}
    layers.insert(0, {"mark": {"type": "line", **path}, "encoding": {}})
    if kind == "area":
        layers.insert(0, {"mark": {"type": "area", "opacity": 0.16, **path}, "encoding": {}})
    return layers


def _x(receipts: PageReceipts, spec: ChartSpec, plot: Plot) -> Json:
    places = plot.distinct("x")
    x: Json = {"field": "x", "type": plot.scale, "title": None}
    if plot.scale == "temporal":
        return x | {"scale": {"type": "utc", "padding": 16}, "axis": _time_axis(places)}
    if plot.scale == "quantitative":
        axis = _number_axis(receipts, places) | {"grid": spec.kind == "scatter"}
        if not plot.x.unit and max(map(abs, places)) < 10_000:
            axis["format"] = "~f"  # Years have no thousands separator.
        scale = {"zero": False, "nice": spec.kind == "scatter", "padding": 16}
        return x | {"title": heading(plot.x), "scale": scale, "axis": axis}
    axis = {"labelOverlap": len(places) > 20 and not _sideways(spec, plot)}
    if plot.x.type == "date" and len({place[:5] for place in places}) == 1 and len(places[0]) >= 10:
        axis, x = axis | {"labelExpr": "slice(datum.label, 5)"}, x | {"title": places[0][:4]}
    elif plot.x.type == "number" and not _sideways(spec, plot):
        x["title"] = heading(plot.x)
    return x | {"scale": {"domain": places}, "sort": None, "axis": axis}


def _time_axis(instants: list[int]) -> Json:
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    times = [epoch + timedelta(milliseconds=instant) for instant in instants]
    if any(time.hour or time.minute for time in times):
        pattern = "%H:%M" if len({time.date() for time in times}) == 1 else "%m-%d %H:%M"
    elif all(time.day == 1 for time in times):
        pattern = "%Y" if all(time.month == 1 for time in times) else "%Y-%m"
    else:
        pattern = "%m-%d" if len({time.year for time in times}) == 1 else "%Y-%m-%d"
    axis: Json = {"format": pattern, "grid": False, "labelOverlap": "greedy"}
    if pattern.startswith(("%m", "%H")):
        axis["title"] = f"{min(times):%Y-%m-%d}" if pattern == "%H:%M" else str(min(times).year)
    return axis | ({"values": sorted(instants)} if len(instants) <= 16 else {"tickCount": 8})


def _number_axis(receipts: PageReceipts, values: list[float]) -> Json:
    axis: Json = {"tickCount": 6}
    if all(value == int(value) for value in values):
        axis["tickMinStep"] = 1
    largest = max(map(abs, values), default=0)
    for size, name in _MULTIPLES[receipts.language].items():
        if largest >= max(size, 1e5):
            axis["labelExpr"] = f"datum.value ? format(datum.value / {size}, ',~f') + '{name}' : 0"
    return axis


def _sideways(spec: ChartSpec, plot: Plot) -> bool:
    """Bars lie down when their names would not fit side by side."""
    if spec.kind not in _BARS or len(plot.axes) > 1 or plot.x.type in ("date", "number"):
        return False
    places = plot.distinct("x")
    return len(places) * (max(map(_width, places)) + 8) > 480


def _width(text: str) -> int:
    """Roughly, in pixels."""
    return sum(12 if east_asian_width(character) in "WF" else 7 for character in text)
