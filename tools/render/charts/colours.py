"""Giving a plot its colours, its highlight and its notes."""

from statistics import fmean

from PIL import ImageColor

from ....prompts import compact_json
from ..selection import SpecError
from .numbers import is_temperature
from .plot import Plot, Point, Series

INK, MUTED, RULE, GRID, PAPER = "#1c2128", "#5d6672", "#c5cad1", "#e6e8eb", "#ffffff"
WARM, COOL = "#d9541e", "#1f77b9"
# This green leans to blue, so that it stays apart from the red without red-green vision.
RED, GREEN = "#d1342b", "#12907c"
GREY = "#b4bac2"
# The first six follow the hues of Okabe and Ito's palette for colour-blind readers.
_PALETTE = (
    *(COOL, "#dd9200", "#009e73", "#c76b9f", "#4aa8de", "#c75a00", "#7c8591", "#6f5bc4"),
    *("#8f9432", "#a23b6c", "#7fb9b0", "#b08a62", "#3d5a98", "#d9a3b4", "#4d7c45", "#c4b04a"),
    *("#9aa7dc", "#8a5a3c", "#5fb9d0", "#59616c"),
)
_NAMED = {
    "red": RED, "green": "#1f9a54", "blue": COOL, "orange": "#ee8412", "yellow": "#e8c21a",
    "purple": "#8456b8", "grey": "#8b939e", "gray": "#8b939e",
}  # fmt: skip


def paint(plot: Plot) -> None:
    """Colours follow from position and from the data, so a change to one moves no other."""
    spec = plot.spec
    for n, series in enumerate(plot.series):
        series.colour = COOL if spec.panels else _PALETTE[n % len(_PALETTE)]
    _warm_and_cool(plot)
    _inherit(plot, plot.series)
    if spec.kind == "pie":
        for point, colour in zip(plot.points, _PALETTE, strict=False):
            point.colour = colour
    _gains_and_losses(plot)
    if spec.kind == "heatmap":
        shades = [shade(plot, y) for y in heat_range(plot)]
        for point, y in plot.drawn():
            point.colour = _between(shades, y, *(heat_range(plot)[::2]))
    if spec.highlight:
        _highlight(plot, spec.highlight)
    # Series go first, so that an item's own colour wins.
    for name in sorted(spec.colors, key=lambda name: not _series_named(plot, name)):
        colour = _colour(spec.colors[name])
        for series in (named := _series_named(plot, name)):
            series.colour = colour
        _inherit(plot, named)
        for point in [] if named else _points_named(plot, name):
            point.colour = colour
    for remark in spec.notes:
        point = max(_points_named(plot, remark.at), key=lambda point: point.y or 0)
        if spec.kind in ("pie", "heatmap"):
            plot.notes.append(f"{point.heading}: {remark.text}")
        else:
            point.note = " ".join(filter(None, [point.note, remark.text]))


def ink_on(colour: str) -> str:
    """Return the colour of text that can be read on this one, in light and in dark mode."""
    red, green, blue, *_ = ImageColor.getrgb(colour)
    return "#14171c" if 0.299 * red + 0.587 * green + 0.114 * blue > 150 else "#fefefe"


def heat_range(plot: Plot) -> tuple[float, float, float]:
    """Return the values at the start, the middle and the end of a heat map's scale."""
    values = [y for _, y in plot.drawn()]
    low, high = min(values), max(values)
    if low < 0 < high:
        low, high = -max(-low, high), max(-low, high)
    return low, (low + high) / 2, high


def shade(plot: Plot, value: float) -> str:
    low, _, high = heat_range(plot)
    if is_temperature(plot.axes[0][0].unit):
        ramp = [COOL, "#f5f1e8", WARM]
    elif low < 0 < high:
        gain, loss = _gain_and_loss(plot)
        ramp = [loss, "#f3f3f1", gain]
    else:
        ramp = ["#e9f1f9", "#6aa5d4", "#0f4779"]
    return _between(ramp, value, low, high)


def _between(ramp: list[str], value: float, low: float, high: float) -> str:
    at = 2 * (value - low) / (high - low) if high > low else 1
    half = min(1, int(at))
    ends = zip(ImageColor.getrgb(ramp[half]), ImageColor.getrgb(ramp[half + 1]), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * (at - half)):02x}" for a, b in ends)


def _inherit(plot: Plot, series: list[Series]) -> None:
    colours = {each.name: each.colour for each in series}
    for point in plot.points:
        point.colour = colours.get(point.series, point.colour)


def _warm_and_cool(plot: Plot) -> None:
    """Of up to three columns of temperatures, the highest is warm and the lowest cool."""
    means = {
        series.name: fmean([y for p, y in plot.drawn() if p.series == series.name] or [0])
        for series in plot.series
        if is_temperature(plot.axes[series.side][0].unit) and not plot.spec.series
    }
    if not 0 < len(means) <= 3:
        return
    ranked = sorted(means, key=means.__getitem__)
    colours = dict.fromkeys(ranked, "#7c8591") | {ranked[0]: COOL, ranked[-1]: WARM}
    others = iter(("#8fc3e6", *_PALETTE[2:], *_PALETTE))
    for series in plot.series:
        series.colour = colours.get(series.name) or next(others)


def _gain_and_loss(plot: Plot) -> tuple[str, str]:
    """Chinese readers expect red for a gain."""
    return (RED, GREEN) if plot.language == "zh" else (GREEN, RED)


def _gains_and_losses(plot: Plot) -> None:
    values = [y for _, y in plot.drawn()]
    if len(plot.series) > 1 or not plot.only_bars() or not min(values) < 0 < max(values):
        return
    above, below = (WARM, COOL) if is_temperature(plot.axes[0][0].unit) else _gain_and_loss(plot)
    for point, y in plot.drawn():
        point.colour = below if y < 0 else above


def _highlight(plot: Plot, name: str) -> None:
    if named := _series_named(plot, name):
        others = [series for series in plot.series if series not in named]
        if plot.spec.kind != "heatmap":
            # Bars need a legend, and so keep greys that differ.
            for n, series in enumerate(others):
                light = _between(["#8d949e", GREY, "#dcdfe3"], n, 0, len(others) - 1)
                series.colour = light if series.as_bars else GREY
            _inherit(plot, others)
        return
    for point in _points_named(plot, name):
        point.stressed = True
    if len(plot.series) == 1 and (plot.only_bars() or plot.spec.kind in ("pie", "scatter")):
        for point in plot.points:
            point.colour = point.colour if point.stressed else GREY


def _series_named(plot: Plot, name: str) -> list[Series]:
    return [series for series in plot.series if _among(name, series.names)]


def _points_named(plot: Plot, name: str) -> list[Point]:
    drawn = [point for point, _ in plot.drawn()]
    if found := [point for point in drawn if _among(name, (*point.names, str(point.x)))]:
        return found
    first = [point for point in drawn if point.side == drawn[0].side]
    if name in ("max", "min"):
        return [(max if name == "max" else min)(first, key=lambda point: point.y or 0)]
    if name == "last":
        order = {place: n for n, place in enumerate(plot.places())}
        return [max(first, key=lambda point: order[point.x])]
    known = [*(s.name for s in plot.series), *dict.fromkeys(point.names[0] for point in drawn)]
    raise SpecError(
        f"The chart has nothing named {compact_json(name)}. It has: {compact_json(known[:40])}."
    )


def _among(name: str, names: tuple[str, ...]) -> bool:
    return name.strip().casefold() in (each.casefold() for each in names if each)


def _colour(name: str) -> str:
    try:
        red, green, blue, *_ = ImageColor.getrgb(_NAMED.get(name.lower(), name.replace(" ", "")))
    except ValueError:
        raise SpecError(f"{name!r} is no colour. Give a CSS name, or #rrggbb.") from None
    return "#" + "".join(f"{min(part, 255):02x}" for part in (red, green, blue))
