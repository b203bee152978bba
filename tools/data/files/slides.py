"""The text, tables, chart values and speaker's notes of a PowerPoint file."""

import io
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import pptx
from pptx.shapes.group import GroupShape

from .grid import check_size
from .layout import Area, Cells, Style


def read_slides(data: bytes) -> Iterator[Iterator[str | Cells]]:
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        yield _slide(slide, f"Slide {number}")


def _slide(slide: Any, name: str) -> Iterator[str | Cells]:
    if (title := slide.shapes.title) is not None and title.has_text_frame:
        yield f"# {_text(title.text_frame)}"
    for shape in _shapes(slide.shapes):
        if shape.has_text_frame and shape != title:
            yield _text(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table, name)
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart._chartSpace, name)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield _text(notes)


def _shapes(shapes: Any) -> Iterator[Any]:
    """Yield shapes from the top down, and those of a group together."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _shapes(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _text(frame: Any) -> str:
    return frame.text.replace("\v", "\n").strip()


def _table(table: Any, name: str) -> Cells:
    rows = [list(row.cells) for row in table.rows]
    merged = [
        Area(top, left, top + cell.span_height - 1, left + cell.span_width - 1)
        for top, row in enumerate(rows)
        for left, cell in enumerate(row)
        if cell.is_merge_origin
    ]
    texts = [["" if cell.is_spanned else _text(cell.text_frame) for cell in row] for row in rows]
    return Cells(name, texts, merged)


def _chart(chart: Any, name: str) -> Cells:
    """Read the values that the file keeps with a chart, in the same way for every type."""
    series = chart.xpath(".//c:ser")
    places = _values(series[0].xpath("c:cat | c:xVal")) if series else {}
    columns = [_values(each.xpath("c:val | c:yVal")) for each in series]
    header = ["Category", *(" ".join(each.xpath("c:tx//c:v/text()")) for each in series)]
    numbers = sorted({*places, *(n for column in columns for n in column)})
    check_size(len(numbers), len(header))
    rows = [[column.get(n, "") for column in (places, *columns)] for n in numbers]
    return Cells(name, [header, *rows])


def _values(holders: list[Any]) -> dict[int, str]:
    """Of categories on several levels, the innermost is read."""
    if not holders:
        return {}
    code = holders[0].findtext(".//{*}numCache/{*}formatCode") or ""
    points = reversed(holders[0].findall(".//{*}pt"))
    texts = {int(point.get("idx")): point.findtext("{*}v") or "" for point in points}
    if "yy" in code.lower() or "m/d" in code.lower():
        first = date(1899, 12, 30)
        return {n: str(first + timedelta(float(text))) for n, text in texts.items() if text}
    if Style.of(code).percent:
        return {n: f"{float(text) * 100:.15g}%" for n, text in texts.items() if text}
    return texts
