"""A document as slides. The PowerPoint file and its preview both follow this one layout."""

from ..charts.canvas import Box
from ..measure import wrap
from ..sources import source_line, source_name, with_inputs
from ..typeset import Typeset
from .blocks import (
    Block,
    Paragraph,
    blocks_of,
    closing_notes,
    plain,
)
from .flow import Flow
from .layout import COVER, FOOT, SAFETY, SMALL, Slide, Words, cites_in, fitted, height_of

MOST_ROWS = 60


def deck_of(document: Typeset) -> list[Slide]:
    """Each heading starts a slide. What does not fit goes on to the next."""
    receipts, say = document.receipts, document.receipts.words
    sections: list[tuple[Paragraph, list[Block]]] = [(plain(document.title), [])]
    for block in blocks_of(document, MOST_ROWS):
        if isinstance(block, Paragraph) and block.style == "heading":
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    slides = [_cover(document, sections[0][1])]
    for n, (title, blocks) in enumerate(sections):
        if blocks or n:
            slides += Flow(title, say["continued"]).lay_out(blocks)
    for slide in slides:
        entries = with_inputs(receipts, list(slide.cites))
        slide.notes += [plain(f"[{e.number}] {source_line(receipts, e)}").text for e in entries]
        if names := "  ".join(f"[{e.number}] {source_name(receipts, e)}" for e in entries):
            line = plain(" ".join(f"{say['sources']}: {names}".split())).text
            slide.foot = wrap(line, (FOOT.right - FOOT.left) / SAFETY, SMALL, most=1)[0]
    return slides


def _cover(document: Typeset, opening: list[Block]) -> Slide:
    """A short first paragraph is taken from `opening` as the subtitle."""
    width = COVER.right - COVER.left
    slide = Slide(*fitted(plain(document.title), width, 240, range(56, 23, -4)))
    first = opening[0] if opening else None
    if isinstance(first, Paragraph) and first.style == "body" and height_of(first, width, 26) < 110:
        slide.items.append((Box(COVER.left, 446, COVER.right, 560), Words([first], 26)))
        slide.cites = cites_in([opening.pop(0)])
    slide.notes = [plain(note).text for note in closing_notes(document)]
    if slide.notes:
        small, size = fitted(plain(" ".join(slide.notes), "note"), width, 80, range(SMALL, 11, -1))
        slide.items.append((Box(COVER.left, 580, COVER.right, 660), Words([small], size)))
    return slide
