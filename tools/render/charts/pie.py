"""A ring whose slices are named at its sides."""

import math

from ..measure import text_width, wrap
from .axes import place_names
from .canvas import LINE, Canvas, Text, spread, through
from .colours import INK, PAPER, RULE
from .plot import Plot


def draw_pie(canvas: Canvas, plot: Plot, left: float, right: float, top: float) -> float:
    """Return the height at which the drawing ends."""
    radius, x = min(120, (right - left) * 0.19), (left + right) / 2
    total, room = sum(y for _, y in plot.drawn()), (right - left) / 2 - radius - 28
    names = dict(zip(plot.places(), place_names(plot), strict=True))
    slices, turned = [], 0.0
    for point, value in plot.drawn():
        share = value / total
        lines = wrap(names[point.x].replace("\n", " "), room, most=2)
        own_shares = point.text.endswith("%") and abs(total - 100) < 1
        figures = [point.text] if own_shares else [point.text, f"{share:.1%}"]
        lines += [together] if text_width(together := " · ".join(figures)) <= room else figures
        slices.append((point, turned, turned := turned + share * math.tau, lines))
    sides = [[s for s in slices if (s[1] + s[2] < math.tau) == on_right] for on_right in (0, 1)]
    height = max(2 * radius + 24, *(sum(len(s[3]) * LINE + 3 for s in side) for side in sides))
    y = top + height / 2

    def at(angle: float, reach: float) -> tuple[float, float]:
        return x + reach * math.sin(angle), y - reach * math.cos(angle)

    def arc(begin: float, end: float, reach: float) -> str:
        # One arc cannot close on itself, so each is drawn in two halves.
        ends = (at(angle, reach) for angle in ((begin + end) / 2, end))
        return "".join(f"A{reach} {reach} 0 0 {int(end > begin)} {a:.1f} {b:.1f}" for a, b in ends)

    hole = radius * 0.56
    canvas.marks(
        "arc",
        (
            canvas.mark(
                point,
                f"{through(at(end, hole))}{arc(end, begin, hole)}"
                f"L{through(at(begin, radius))[1:]}{arc(begin, end, radius)}Z",
            )
            for point, begin, end, _ in slices
        ),
    )
    for _, begin, _, _ in slices if len(slices) > 1 else []:
        canvas.line(through(at(begin, hole - 1), at(begin, radius + 1)), PAPER, 1.5)
    for side, sign, anchor in ((sides[0], -1, "end"), (sides[1], 1, "start")):
        middles = [(begin + end) / 2 for _, begin, end, _ in side]
        texts = [
            Text(
                "\n".join(lines),
                x + sign * (radius + 24),
                at(middle, radius + 10)[1],
                "end" if anchor == "end" else "start",
                INK,
                bold=point.stressed,
            )
            for (point, _, _, lines), middle in zip(side, middles, strict=True)
        ]
        for text, middle in zip(spread(texts, top, top + height), middles, strict=True):
            canvas.write(text)
            bend = at(middle, radius + 10)
            canvas.line(through(at(middle, radius + 2), bend, (text.x - sign * 4, text.y)), RULE)
    return top + height
