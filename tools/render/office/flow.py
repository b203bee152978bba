"""Filling the slides of one section."""

import io
import math
from dataclasses import replace

from PIL import Image

from ..charts.axes import place_names
from ..charts.canvas import Box
from ..charts.drawing import Chart, drawing, parts_of
from ..charts.plot import Plot
from ..engine import chart_png
from ..selection import SpecError
from .blocks import (
    Block,
    Paragraph,
    Picture,
    Table,
    Tiles,
    cited,
    plain,
)
from .columns import column_widths
from .layout import (
    BODY,
    GAP,
    PADDING,
    SMALL,
    TITLE,
    Cells,
    Drawn,
    Item,
    Slide,
    Words,
    cites_in,
    cut,
    fitted,
    height_of,
)
from .native import notes_beside

_MOST_COLUMNS = 12
_LARGE, _TEXT, _CAPTION = 30, 24, 19
_BESIDE = 370
"""Text beside a chart is this wide."""


class Flow:
    """The slides of one section, filled from the top."""

    def __init__(self, title: Paragraph, continued: str) -> None:
        self._title, self._continued = title, continued.format(title="")
        self._slides: list[Slide] = []
        self._left, self._y = BODY.left, BODY.top
        self._turn()

    @property
    def _width(self) -> float:
        return BODY.right - self._left

    def lay_out(self, blocks: list[Block]) -> list[Slide]:
        texts = [block for block in blocks if isinstance(block, Paragraph)]
        others: list[Block] = [block for block in blocks if not isinstance(block, Paragraph)]
        if len(others) == 1 and isinstance(others[0], Chart | Picture):
            narrow = sum(height_of(text, _BESIDE, 22) + 22 * GAP for text in texts)
            if self._height(texts) > 100 and narrow <= BODY.bottom - BODY.top:
                self._put(BODY._replace(right=BODY.left + _BESIDE), Words(texts, 22))
                self._left, blocks = BODY.left + _BESIDE + 32, others
        size = _LARGE if not others and self._height(texts, _LARGE) < 440 else _TEXT
        for n, block in enumerate(blocks):
            after = [each for each in blocks[n + 1 :] if isinstance(each, Paragraph)]
            # A picture leaves room for a line or two that end the section.
            closing = self._height(after) if len(after) == len(blocks) - n - 1 else 0
            reserve = closing if closing <= 100 else 0
            match block:
                case Paragraph():
                    self._text(block, size)
                case Table():
                    self._table(block)
                case Tiles():
                    self._tiles(block)
                case Picture():
                    self._picture(block, reserve)
                case Chart():
                    self._chart(block, reserve)
        return self._slides

    def _height(self, texts: list[Paragraph], size: float = _TEXT) -> float:
        return sum(height_of(text, self._width, size) + size * GAP for text in texts)

    def _turn(self) -> None:
        more = plain(self._continued).spans if self._slides else []
        title = replace(self._title, spans=[*self._title.spans, *more])
        slide = Slide(*fitted(title, TITLE.right - TITLE.left, 96, range(36, 19, -2)))
        slide.cites = cites_in([title])
        self._slides.append(slide)
        self._left, self._y = BODY.left, BODY.top

    def _need(self, height: float) -> None:
        if self._y + height > BODY.bottom and self._y > BODY.top:
            self._turn()

    def _put(self, box: Box, item: Item) -> None:
        self._slides[-1].items.append((box, item))
        if isinstance(item, Words):
            self._slides[-1].cites |= cites_in([*item.paragraphs])

    def _text(self, text: Paragraph, size: float) -> None:
        while text.spans:
            self._need(min(height_of(text, self._width, size), 260))
            head, text = cut(text, self._width, size, BODY.bottom - self._y)
            bottom = self._y + height_of(head, self._width, size)
            box, items = Box(self._left, self._y, BODY.right, bottom), self._slides[-1].items
            above, last = items[-1] if items else (box, None)
            if isinstance(last, Words) and last.size == size and not last.on_panel:
                box, head_and_before = box._replace(top=above.top), [*last.paragraphs, head]
                items.pop()
            else:
                head_and_before = [head]
            self._put(box, Words(head_and_before, size))
            self._y = bottom + size * GAP

    def _notes(self, notes: list[str]) -> list[Paragraph]:
        return [plain("   ".join(notes), "note")] if notes else []

    def _tiles(self, block: Tiles) -> None:
        across = len(block.tiles) if len(block.tiles) <= 4 else 3
        width = (self._width + 20) / across - 20
        for start in range(0, len(block.tiles), across):
            self._need(150)
            row = block.tiles[start : start + across]
            size = min(fitted(value, width - 40, 66, range(48, 17, -2))[1] for value, _ in row)
            for n, (value, label) in enumerate(row):
                left, top = self._left + n * (width + 20), self._y
                self._put(Box(left, top, left + width, top + 150), Words([], 0, on_panel=True))
                figure, _ = fitted(value, width - 40, 66, range(int(size), int(size) + 1))
                self._put(
                    Box(left + 20, top + 16, left + width - 20, top + 82), Words([figure], size)
                )
                label, small = fitted(label, width - 40, 54, range(20, 12, -1))
                self._put(
                    Box(left + 20, top + 86, left + width - 20, top + 140), Words([label], small)
                )
            self._y += 170

    def _picture(self, picture: Picture, reserve: float) -> None:
        self._need(300 + reserve)
        with Image.open(io.BytesIO(picture.data)) as image:
            width, height = image.size
        scale = min(1.5, self._width / width, (BODY.bottom - reserve - 12 - self._y) / height)
        left, bottom = self._left + (self._width - width * scale) / 2, self._y + height * scale
        self._put(Box(left, self._y, left + width * scale, bottom), picture)
        self._y = bottom + 12

    def _chart(self, chart: Chart, reserve: float) -> None:
        caption, plot = cited(chart.title, chart.cites), chart.plot
        if plot.spec.kind == "heatmap" and len(plot.places()) < 14:
            self._table(_shaded_table(plot, caption))
            return
        for part in (parts := parts_of(plot, 15)):
            notes = self._notes(notes_beside(part))
            below = min(120, self._height(notes, SMALL) + reserve * (part is parts[-1]))
            self._need(330 + below)
            self._caption(caption)
            if plot.spec.kind == "heatmap":  # Too many cells for a table that could be read.
                self._picture(Picture(chart_png(drawing(part, 860)), caption.text), below)
            else:
                self._put(Box(self._left, self._y, BODY.right, BODY.bottom - below), Drawn(part))
                self._y = BODY.bottom - below + 4
            for note in notes:
                self._text(note, SMALL)

    def _caption(self, caption: Paragraph) -> None:
        """A caption that only repeats the slide's title is left out, but its sources count."""
        if caption.spans[0].text != self._title.text:
            self._text(fitted(caption, self._width, 56, range(_CAPTION, 18, -1))[0], _CAPTION)
        self._slides[-1].cites |= cites_in([caption])

    def _table(self, table: Table) -> None:
        if (count := len(table.numeric)) > _MOST_COLUMNS and not table.fills:
            raise SpecError(f"A slide has room for {_MOST_COLUMNS} columns, not {count}.")
        size = 20 if count <= 6 and len(table.rows) <= 9 else 16 if count <= 9 else 14
        widths = column_widths(table, self._width, size, 2 * PADDING)
        inner = [width - 2 * PADDING for width in widths]
        rows = [
            [
                fitted(cell, w, 170, range(size, size + 1))[0]
                for cell, w in zip(row, inner, strict=True)
            ]
            for row in table.rows
        ]
        heights = [
            max(height_of(cell, w, size) for cell, w in zip(row, inner, strict=True)) + size * 0.7
            for row in rows
        ]
        notes, left = self._notes(table.notes), list(range(1, len(rows)))
        below = min(60, self._height(notes, SMALL))
        self._need(min(sum(heights) + 60 + below, 300))
        while True:
            self._need(heights[0] + max(heights) + 66 + below)
            if table.caption:
                self._caption(table.caption)
            room = BODY.bottom - below - self._y - heights[0]
            # Rows are shared evenly, so that the last slide does not get one alone.
            pages = math.ceil(sum(heights[n] for n in left) / (room - min(max(heights), room / 2)))
            most = (
                len(left) if sum(heights[n] for n in left) <= room else math.ceil(len(left) / pages)
            )
            taken = [0]
            while left and len(taken) <= most and (heights[left[0]] <= room or not taken[1:]):
                room -= heights[left[0]]
                taken.append(left.pop(0))
            fills = {
                (taken.index(r), c): fill for (r, c), fill in table.fills.items() if r in taken
            }
            part = replace(table, rows=[rows[n] for n in taken], fills=fills)
            bottom = self._y + sum(heights[n] for n in taken)
            cells = Cells(part, widths, [heights[n] for n in taken], size)
            self._put(Box(self._left, self._y, self._left + sum(widths), bottom), cells)
            self._slides[-1].cites |= cites_in([cell for row in part.rows for cell in row])
            self._y = bottom + 8
            if not left:
                break
            self._turn()
        for note in notes:
            self._text(note, SMALL)
        self._y += 10


def _shaded_table(plot: Plot, caption: Paragraph) -> Table:
    """Office has no heat map among its charts, so it becomes a table that can be edited."""
    places, rows = plot.places(), [series.name for series in plot.series]
    points = {(rows.index(p.series) + 1, places.index(p.x) + 1): p for p, _ in plot.drawn()}
    body = [
        [plain(name)]
        + [
            plain(p.text, doubted=p.unverified) if (p := points.get((r, c))) else plain("")
            for c in range(1, len(places) + 1)
        ]
        for r, name in enumerate(rows, 1)
    ]
    header = [plain(plot.measure()), *map(plain, place_names(plot))]
    fills = {place: point.colour for place, point in points.items() if not point.unverified}
    return Table([header, *body], [False, *[True] * len(places)], caption, plot.notes, fills)
