"""An SVG drawing that knows where its text stands, so that no label is put on another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from html import escape
from typing import Literal, NamedTuple

from ..measure import has_chinese, text_width, without_controls
from .colours import MUTED, PAPER
from .plot import Point

_CHINESE_FONTS = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
FONTS = f"Arial, 'Liberation Sans', {_CHINESE_FONTS}"
LINE = 15
"""Lines of ordinary text are this far apart."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        apart = self.right <= other.left or other.right <= self.left
        return not (apart or self.bottom <= other.top or other.bottom <= self.top)


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    y: float
    """The middle of its lines stands at this height."""
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = MUTED
    size: float = 12
    bold: bool = False
    halo: bool = False
    """A rim in the paper's colour keeps it legible over lines and bars."""

    @property
    def box(self) -> Box:
        width = text_width(self.text, self.size) * (1.06 if self.bold else 1)
        height = (self.text.count("\n") + 1) * self.size * 1.25
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(left - 1, self.y - height / 2, left + width + 1, self.y + height / 2)

    def within(self, left: float, right: float) -> "Text":
        """Shift the text sideways until it lies between two edges."""
        box = self.box
        return replace(self, x=self.x + max(0, left - box.left) - max(0, box.right - right))


class Canvas:
    def __init__(self, width: float, *, live: bool) -> None:
        """On a live canvas, each mark can be pointed at and has a spoken label."""
        self.width, self.live = width, live
        self.texts: list[Text] = []
        self.taken: list[Box] = []
        self._shapes: list[str] = []
        self._turned: list[str] = []

    def write(self, text: Text) -> None:
        if text.text:
            self.texts.append(text)
            self.taken.append(text.box)

    def write_turned(self, text: Text) -> None:
        """Write text that runs upwards and ends at its point."""
        turn = f"rotate(-90 {text.x:.1f} {text.y:.1f})"
        self._turned.append(f'<g transform="{turn}">{_text(replace(text, anchor="end"))}</g>')

    def first_free(self, options: Iterable[Text], also: Iterable[Text] = ()) -> Text | None:
        taken = [*self.taken, *(text.box for text in also)]
        return next((text for text in options if not any(map(text.box.meets, taken))), None)

    def line(self, path: str, colour: str, width: float = 1, *, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="5 4"' if dashed else ""
        self._shapes.append(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>'
        )

    def fill(self, path: str, colour: str, opacity: float = 1) -> None:
        self._shapes.append(f'<path d="{path}" fill="{colour}" fill-opacity="{opacity}"/>')

    def marks(self, kind: str, shapes: Iterable[str]) -> None:
        self._shapes.append(f'<g class="mark-{kind} role-mark">{"".join(shapes)}</g>')

    def mark(self, point: Point, path: str, *, seen: bool = True) -> str:
        """Return one value's shape. One that is not seen can still be pointed at."""
        opacity = 0.35 if point.unverified else int(seen)
        look = f'd="{path}" fill="{point.colour}"' + (opacity < 1) * f' fill-opacity="{opacity}"'
        if not self.live:
            return f"<path {look}/>" if opacity else ""
        receipt = f' data-point="{" ".join(map(str, point.cells))}"' if point.cells else ""
        return f'<path {look} role="img" aria-label="{_xml(point.spoken)}"{receipt}/>'

    def svg(self, height: float, title: str) -> str:
        size = f'width="{self.width:.0f}" height="{height:.0f}"'
        ground = "" if self.live else f'<rect {size} fill="{PAPER}"/>'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
            f'viewBox="0 0 {self.width:.0f} {height:.0f}" font-family="{FONTS}" '
            f'stroke-linejoin="round" role="group" aria-label="{_xml(title)}">{ground}'
            f"{''.join([*self._shapes, *map(_text, self.texts), *self._turned])}</svg>"
        )


def rectangle(left: float, top: float, right: float, bottom: float) -> str:
    return f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"


def circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius:.1f} {y:.1f}{arc} {2 * radius} 0{arc} {-2 * radius} 0"


def through(*corners: tuple[float, float]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in corners)


def spread(texts: list[Text], top: float, bottom: float) -> list[Text]:
    """Move texts of one column apart until none overlap. They come back in the order given."""
    order = sorted(range(len(texts)), key=lambda n: texts[n].y)
    moved, edge = list(texts), top
    for n in order:
        moved[n] = replace(moved[n], y=moved[n].y + max(0, edge - moved[n].box.top))
        edge = moved[n].box.bottom + 3
    for n in reversed(order):
        moved[n] = replace(moved[n], y=moved[n].y - max(0, moved[n].box.bottom - bottom))
        bottom = moved[n].box.top - 3
    return moved


def _text(text: Text) -> str:
    look = f'text-anchor="{text.anchor}" fill="{text.colour}" font-size="{text.size:g}"'
    look += ' font-weight="bold"' * text.bold
    look += f' stroke="{PAPER}" stroke-width="3" paint-order="stroke"' * text.halo
    if has_chinese(text.text):
        # The PNG engine takes the first font that exists, and any at all for what that one lacks.
        look += f' font-family="{_CHINESE_FONTS}"'
    first = text.box.top + text.size * 0.98
    return "".join(
        f'<text x="{text.x:.1f}" y="{first + n * text.size * 1.25:.1f}" {look}>{_xml(line)}</text>'
        for n, line in enumerate(text.text.split("\n"))
    )


def _xml(text: str) -> str:
    return escape(without_controls(text))
