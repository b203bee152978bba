"""Bars that lie down, with their names beside them."""

from ..measure import text_width, wrap
from .axes import fitted, place_names, spans_of, value_range, value_ticks
from .canvas import LINE, Canvas, Text, rectangle, through
from .colours import GRID, INK, MUTED, RULE, ink_on
from .plot import Plot


def lies_down(plot: Plot, width: float) -> bool:
    """Bars lie down when their names would not fit side by side."""
    plot = plot.whole or plot
    if not plot.only_bars() or plot.x.type in ("date", "number") or plot.spec.panels:
        return False
    return fitted(place_names(plot), (width - 50) / len(plot.places()) - 6, most=2) is None


def draw_sideways(canvas: Canvas, plot: Plot, left: float, right: float, top: float) -> float:
    """Return the height at which the drawing ends."""
    stacked, spans = plot.spec.kind == "stacked", spans_of(plot)
    names = [wrap(n.replace("\n", " · "), (right - left) * 0.4, most=4) for n in place_names(plot)]
    if plot.spec.x_title:
        canvas.write(Text(wrap(plot.spec.x_title, right - left, most=1)[0], left, top, "start"))
        top += 12
    start = left + max(text_width(line) for lines in names for line in lines) * 1.06 + 10
    ticks = value_ticks(plot, 0, 4 if right - left > 480 else 2) if stacked else []
    low, high = (ticks[0], ticks[-1]) if ticks else value_range(plot, 0)
    room = max(text_width(point.text) for point, _, _ in spans) * 1.06 + 8
    first, last = start + (room if low < 0 and not stacked else 0), right - room

    def at(value: float) -> float:
        return first + (value - low) / (high - low or 1) * (last - first)

    series = [each.name for each in plot.series]
    thick = 18 if stacked or len(series) == 1 else 15
    deep = thick * (1 if stacked else len(series))
    top += 18 if plot.spec.target else 0
    middles, y = {}, top
    for place, lines in zip(plot.places(), names, strict=True):
        points = [point for point, _, _ in spans if point.x == place]
        row = max(deep, len(lines) * LINE) + 8
        middles[place], y = y + row / 2, y + row
        stressed = any(point.stressed for point in points)
        canvas.write(Text("\n".join(lines), start - 8, middles[place], "end", INK, bold=stressed))
        for note in (point.note for point in points if point.note):
            note_lines = wrap(f"↑ {note}", right - at(0) - 6)
            middle = y - 3 + len(note_lines) * LINE / 2
            canvas.write(Text("\n".join(note_lines), at(0) + 4, middle, "start", halo=True))
            y += len(note_lines) * LINE + 2
    for tick, number in zip(ticks, plot.numbers(ticks), strict=True):
        canvas.line(through((at(tick), top), (at(tick), y)), GRID)
        canvas.write(Text(number, at(tick), y + 12).within(left, right))
    canvas.line(through((at(0), top), (at(0), y)), RULE)
    shapes = []
    for point, begin, end in spans:
        upper = middles[point.x] - deep / 2 + (0 if stacked else thick * series.index(point.series))
        a, b = sorted((at(begin), at(end)))
        shapes.append(canvas.mark(point, rectangle(a, upper, max(b, a + 0.5), upper + thick - 1)))
        middle = upper + thick / 2
        if not stacked:
            x, anchor = (a - 5, "end") if end < 0 else (b + 5, "start")
            halo = bool(plot.spec.target)
            canvas.write(Text(point.text, x, middle, anchor, INK, 11.5, point.stressed, halo))
        elif text_width(point.text, 11) + 6 <= b - a:
            ink = INK if point.unverified else ink_on(point.colour)
            canvas.write(Text(point.text, (a + b) / 2, middle, colour=ink, size=11))
    canvas.marks("rect", shapes)
    if target := plot.spec.target:
        canvas.line(through((at(target.value), top - 2), (at(target.value), y)), MUTED, dashed=True)
        label = wrap(plot.target_text(), right - left - 4, most=1)[0]
        canvas.write(Text(label, at(target.value), top - 11, colour=INK).within(left, right))
    return y + (22 if ticks else 0)
