"""The paragraphs and tables of a Word file, in reading order."""

import io
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from .grid import check_size
from .layout import Area, Cells

_BLOCKS = (qn("w:p"), qn("w:tbl"))
_SPACES = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Tracked deletions, properties, and the copy of a text box that is kept for older programs.
_UNREAD = ("}del", "}moveFrom", "}pPr", "}Fallback")


def read_word(data: bytes) -> Iterator[str | Cells]:
    """Tracked changes count as accepted. Footnotes and endnotes follow the text."""
    document: Any = docx.Document(io.BytesIO(data))
    names = {style.style_id: (style.name or "").lower() for style in document.styles}
    numbers = count(1)
    for block in _within(document.element.body, _BLOCKS):
        if block.tag == qn("w:tbl"):
            yield _table(block, f"Table {next(numbers)}")
        elif text := _text(block).strip():
            yield _prefix(block, names.get(block.style, "")) + text
    for link in document.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")):
            yield from (_text(note).strip() for note in parse_xml(link.target_part.blob))


def _within(parent: Any, tags: tuple[str, ...]) -> Iterator[Any]:
    """Yield the outermost elements with these tags, also from within content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not str(child.tag).endswith(_UNREAD):
            yield from _within(child, tags)


def _prefix(paragraph: Any, style: str) -> str:
    if heading := re.fullmatch(r"title|heading (\d)", style):
        return "#" * int(heading[1] or 1) + " "
    return "- " if style.startswith("list") or paragraph.xpath("w:pPr/w:numPr") else ""


def _text(element: Any) -> str:
    if element.tag == qn("w:t"):
        return element.text or ""
    if str(element.tag).endswith(_UNREAD) or _value(element, "w:rPr/w:vanish", "1") in (
        "1",
        "true",
    ):
        return ""
    text = _SPACES.get(element.tag, "") + "".join(map(_text, element))
    if _value(element, "w:rPr/w:vertAlign") == "superscript":
        # Read as ordinary digits, a power or a footnote's mark would change the number before it.
        raised = text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return "" if text.startswith("[") else raised
    return f"{text}\n" if element.tag == qn("w:p") else text


def _value(element: Any, path: str, if_bare: str = "") -> str | None:
    """Return a property's value, or None if the element lacks it."""
    found = element.find("/".join(map(qn, path.split("/")))) if len(element) else None
    return None if found is None else found.get(qn("w:val"), if_bare)


def _table(table: Any, name: str) -> Cells:
    rows: list[list[str]] = []
    areas: dict[tuple[int, int], Area] = {}
    starts: dict[int, int] = {}
    for top, line in enumerate(_within(table, (qn("w:tr"),))):
        check_size(1, skipped := int(_value(line, "w:trPr/w:gridBefore") or 0))
        rows.append(row := [""] * skipped)
        for cell in _within(line, (qn("w:tc"),)):
            left, span = len(row), int(_value(cell, "w:tcPr/w:gridSpan") or 1)
            check_size(top + 1, left + span)
            row += [_text(cell).strip(), *[""] * (span - 1)]
            if _value(cell, "w:tcPr/w:vMerge", "continue") != "continue" or left not in starts:
                starts[left] = top
            if span > 1 or starts[left] < top:
                areas[starts[left], left] = Area(starts[left], left, top, left + span - 1)
    return Cells(name, rows, list(areas.values()))
