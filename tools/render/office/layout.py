"""What stands on a slide, and how much text fits there.

Sizes are pixels of a slide that is 1280 by 720.
"""

from dataclasses import dataclass, field, replace

from ..charts.canvas import Box
from ..charts.plot import Plot
from ..measure import pieces, wrap
from .blocks import (
    Block,
    Paragraph,
    Picture,
    Table,
    plain,
)

WIDTH, HEIGHT = 1280, 720
TITLE, BODY, FOOT = Box(64, 30, 1216, 126), Box(64, 140, 1216, 660), Box(64, 672, 1140, 700)
COVER = Box(96, 190, 1184, 430)
LEADING, GAP, INDENT, PADDING = 1.35, 0.55, 32, 10
"""Lines and the gaps between paragraphs are these multiples of the text's size."""

SMALL = 14
SAFETY = 1.08
"""Bold text and other machines' fonts run wider than estimated."""


@dataclass(frozen=True)
class Words:
    paragraphs: list[Paragraph]
    size: float
    on_panel: bool = False


@dataclass(frozen=True)
class Cells:
    table: Table
    widths: list[float]
    heights: list[float]
    size: float


@dataclass(frozen=True)
class Drawn:
    plot: Plot


Item = Words | Cells | Drawn | Picture


@dataclass
class Slide:
    title: Paragraph
    title_size: float
    items: list[tuple[Box, Item]] = field(default_factory=list)
    cites: set[int] = field(default_factory=set)
    foot: str = ""
    notes: list[str] = field(default_factory=list)


def height_of(text: Paragraph, width: float, size: float) -> float:
    width -= INDENT * (text.level + 1) if text.style in ("bullet", "number") else 0
    wider = 1.3 if text.style == "code" else SAFETY
    return len(wrap(text.text, width / wider, size)) * size * LEADING


def cut(text: Paragraph, width: float, size: float, room: float) -> tuple[Paragraph, Paragraph]:
    """Split a paragraph after as much of it as fits."""
    low, high = 1, len(text.text)
    while low < high:
        middle = (low + high + 1) // 2
        fits = height_of(replace(text, spans=plain(text.text[:middle]).spans), width, size) <= room
        low, high = (middle, high) if fits else (low, middle - 1)
    if low < len(text.text) and len(words := pieces(text.text[: low + 1])) > 1:
        low = max(1, low + 1 - len(words[-1]))
    head, tail, at = [], [], 0
    for span in text.spans:
        head.append(replace(span, text=span.text[: max(0, low - at)]))
        tail.append(replace(span, text=span.text[max(0, low - at) :]))
        at += len(span.text)
    rest = Paragraph([s for s in tail if s.text], "code" if text.style == "code" else "body")
    return replace(text, spans=[s for s in head if s.text]), rest


def fitted(text: Paragraph, width: float, room: float, sizes: range) -> tuple[Paragraph, float]:
    """Return the largest size at which the text fits. At the smallest, its end may have to go."""
    for size in sizes:
        if height_of(text, width, size) <= room:
            return text, size
    head, _ = cut(text, width - 2 * sizes[-1], sizes[-1], room)
    return replace(head, spans=[*head.spans, *plain("…").spans]), sizes[-1]


def cites_in(blocks: list[Block]) -> set[int]:
    texts = [block for block in blocks if isinstance(block, Paragraph)]
    return {number for text in texts for span in text.spans for number in span.cites}
