"""A grid of shaded cells, with a row for each series."""

from ..measure import text_width, wrap
from .axes import Across
from .canvas import LINE, Canvas, Text, rectangle
from .colours import INK, heat_range, ink_on, shade
from .numbers import short_numbers
from .plot import Plot

_KEY_STEPS, _KEY_STEP = 24, 5


def draw_heatmap(canvas: Canvas, plot: Plot, left: float, right: float, top: float) -> float:
    """Return the height at which the drawing ends."""
    names = {s.name: wrap(s.name, (right - left) * 0.28, most=2) for s in plot.series}
    start = left + max(text_width(line) for lines in names.values() for line in lines) + 10
    across = Across(plot, start, right)
    row = max(20 if len(names) > 14 else 30, max(map(len, names.values())) * LINE + 2)
    tops = {name: top + n * row for n, name in enumerate(names)}
    for name, lines in names.items():
        canvas.write(Text("\n".join(lines), start - 8, tops[name] + row / 2, "end", INK))
    valued = all(text_width(point.text, 11) + 4 <= across.band for point, _ in plot.drawn())
    shapes, half = [], across.band / 2 - (0.75 if across.band > 6 else 0)
    for point, _ in plot.drawn():
        x, y = across.at(point.x), tops[point.series]
        outline = rectangle(x - half, y, x + half, y + row - 1.5)
        shapes.append(canvas.mark(point, outline))
        if point.stressed:
            canvas.line(outline, INK, 3)
        if valued:
            ink = INK if point.unverified else ink_on(point.colour)
            canvas.write(Text(point.text, x, y + row / 2, colour=ink, size=11))
    canvas.marks("rect", shapes)
    y = across.draw(canvas, top + row * len(names)) + 20
    low, _, high = heat_range(plot)
    least, most = short_numbers([low, high], plot.axes[0][0].unit, plot.language)
    x = (left + right - _KEY_STEPS * _KEY_STEP) / 2
    for n in range(_KEY_STEPS):
        colour = shade(plot, low + (high - low) * n / (_KEY_STEPS - 1))
        canvas.fill(rectangle(x + n * _KEY_STEP, y - 4, x + (n + 1.1) * _KEY_STEP, y + 4), colour)
    canvas.write(Text(least, x - 6, y, "end"))
    canvas.write(Text(most, x + _KEY_STEPS * _KEY_STEP + 6, y, "start"))
    return y + 8
