"""Giving an attached workbook back with new columns.

Only the XML of one sheet is added to. A library that loads and saves a workbook would drop the
results of its formulas, and whatever else it does not know.
"""

import io
import posixpath
import zipfile
from copy import deepcopy
from datetime import datetime
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from ....domain.datasets import Dataset
from ....domain.threads import stoppable
from ..measure import text_width, without_controls
from ..receipts import PageReceipts, spans
from ..selection import SpecError
from ..sources import source_line
from .excel import WASHES, mark_of
from .matching import Placement, place_rows
from .sheet import Sheet, number_format, typed

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_WORKBOOK, _LINKS, _STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
_PARSER = etree.XMLParser(resolve_entities=False)


def extended(data: bytes, originals: list[Dataset], receipts: PageReceipts, sheet: Sheet) -> bytes:
    """Add the columns of `sheet` that the file lacks. `originals` were read from that file."""
    placement = place_rows(data, originals, sheet)
    package = _Package(data)
    page = package.xml(package.sheet_path(placement.sheet))
    rows = _numbered_rows(page)
    last = max(_column_of(cell) for row in rows.values() for cell in row if len(cell))
    dataset, cited = sheet.dataset, []
    headings = dict(zip(sheet.columns, sheet.headings(), strict=True))
    for column, index in enumerate(placement.added, last + 1):
        code, is_date = number_format(dataset, index), dataset.columns[index].type == "date"
        if placement.header in rows:
            package.put(rows[placement.header], column, headings[index], "General")
        for row, at in placement.rows.items():
            value = typed(dataset.rows[row][index], is_date=is_date)
            package.put(
                rows[at], column, value, code, WASHES.get(mark_of(receipts, sheet, row, index))
            )
        texts = [headings[index], *(str(dataset.rows[row][index]) for row in sheet.rows[:200])]
        _widen(page, column, min(50, max(text_width(text[:99], 2.1) for text in texts) + 6))
        cited.append((headings[index], get_column_letter(column), index))
    if (dimension := page.find("{*}dimension")) is not None:
        page.remove(dimension)
    package.add_sheet(receipts.words["sources"], _source_lines(receipts, sheet, placement, cited))
    return package.saved()


def _source_lines(
    receipts: PageReceipts, sheet: Sheet, placement: Placement, added: list[tuple[str, str, int]]
) -> list[str]:
    lines, marks = [], set()
    for heading, letter, index in added:
        by_source: dict[int, list[int]] = {}
        for row, at in placement.rows.items():
            source = sheet.dataset.sources[sheet.dataset.receipts[row][index].source]
            by_source.setdefault(receipts.cite(source), []).append(at)
            marks.add(mark_of(receipts, sheet, row, index))
        lines += [f"{heading} ({letter} {spans(rows)}): [{n}]" for n, rows in by_source.items()]
    lines += ["", *(f"[{e.number}] {source_line(receipts, e)}" for e in receipts.sources), ""]
    lines += [f"{receipts.words[m]}: {receipts.words[f'explain_{m}']}" for m in sorted(marks) if m]
    return lines + receipts.notes(sheet.dataset, placement.added, len(sheet.rows))


def _numbered_rows(page: Any) -> dict[int, Any]:
    """A writer may leave out the addresses of rows and cells that follow one another."""
    rows, number = {}, 0
    for row in stoppable(page.find("{*}sheetData")):
        number, column = int(row.get("r", number + 1)), 0
        rows[number] = row
        for cell in row.findall("{*}c"):
            column = _column_of(cell) if cell.get("r") else column + 1
            cell.set("r", f"{get_column_letter(column)}{number}")
        row.set("r", str(number))
    return rows


def _column_of(cell: Any) -> int:
    return column_index_from_string(cell.get("r").rstrip("0123456789"))


def _child(parent: Any, name: str, /, **attributes: Any) -> Any:
    texts = {key: str(value) for key, value in attributes.items()}
    return etree.SubElement(parent, f"{{{etree.QName(parent).namespace}}}{name}", texts)


def _widen(page: Any, column: int, width: float) -> None:
    if (columns := page.find("{*}cols")) is None:
        page.find("{*}sheetData").addprevious(columns := _child(page, "cols"))
    if all(int(each.get("max")) < column for each in columns):
        _child(columns, "col", min=column, max=column, width=round(width), customWidth=1)


class _Package:
    def __init__(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._parts = {name: archive.read(name) for name in archive.namelist()}
        if not {_WORKBOOK, _LINKS, _STYLES} <= self._parts.keys():
            raise SpecError("This workbook cannot be added to. Leave `into` out, for a new one.")
        self._trees: dict[str, Any] = {}
        self._styles: dict[tuple[str, str, str | None], str] = {}
        options = self.xml(_WORKBOOK).find("{*}workbookPr")
        mac = options is not None and options.get("date1904") in ("1", "true")
        self._epoch = MAC_EPOCH if mac else WINDOWS_EPOCH

    def xml(self, path: str) -> Any:
        if path not in self._trees:
            self._trees[path] = etree.fromstring(self._parts[path], _PARSER)
        return self._trees[path]

    def sheet_path(self, name: str) -> str:
        sheet = next(s for s in self.xml(_WORKBOOK).find("{*}sheets") if s.get("name") == name)
        link = next(e for e in self.xml(_LINKS) if e.get("Id") == sheet.get(f"{{{_OFFICE}}}id"))
        return posixpath.normpath(posixpath.join("/xl", link.get("Target"))).lstrip("/")

    def put(self, row: Any, column: int, value: Any, code: str, wash: str | None = None) -> None:
        """Add a cell that looks like the one before it. An empty cell in its place gives way."""
        cells = row.findall("{*}c")
        before = [cell for cell in cells if _column_of(cell) < column]
        for cell in cells[len(before) :][:1]:
            if _column_of(cell) == column:
                row.remove(cell)
        # The file's own last cell sets the look, so that one cell's mark does not spread.
        like = next(
            (c.get("s", "0") for c in reversed(before) if c.get("s") not in self._styles.values()),
            "0",
        )
        cell = _child(row, "c", r=f"{get_column_letter(column)}{row.get('r')}")
        cell.set("s", self._style(like, code, wash))
        row.insert(len(before), cell)
        row.attrib.pop("spans", None)
        if isinstance(value, str):
            _write_text(cell, value)
        elif value is not None:
            number = to_excel(value, self._epoch) if isinstance(value, datetime) else value
            _child(cell, "v").text = repr(number)

    def _style(self, like: str, code: str, wash: str | None) -> str:
        if (like, code, wash) not in self._styles:
            styles = self.xml(_STYLES)
            known = styles.find("{*}cellXfs")
            known.append(style := deepcopy(known[int(like)]))
            if (codes := styles.find("{*}numFmts")) is None:
                styles.insert(0, codes := _child(styles, "numFmts"))
            number = max([163, *(int(each.get("numFmtId")) for each in codes)]) + 1
            _child(codes, "numFmt", numFmtId=number, formatCode=code)
            style.attrib.update({"numFmtId": str(number), "applyNumberFormat": "1"})
            fills = styles.find("{*}fills")
            if wash:
                pattern = _child(_child(fills, "fill"), "patternFill", patternType="solid")
                _child(pattern, "fgColor", rgb=f"FF{wash.upper()}")
                style.attrib.update({"fillId": str(len(fills) - 1), "applyFill": "1"})
            for listing in (known, codes, fills):
                listing.set("count", str(len(listing)))
            self._styles[like, code, wash] = str(len(known) - 1)
        return self._styles[like, code, wash]

    def add_sheet(self, name: str, lines: list[str]) -> None:
        sheets = self.xml(_WORKBOOK).find("{*}sheets")
        number = max(int(sheet.get("sheetId")) for sheet in sheets) + 1
        if name.lower() in (sheet.get("name").lower() for sheet in sheets):
            name = f"{name} ({number})"
        path, link = f"worksheets/sources{number}.xml", f"rIdSources{number}"
        _child(sheets, "sheet", name=name, sheetId=number).set(f"{{{_OFFICE}}}id", link)
        _child(self.xml(_LINKS), "Relationship", Id=link, Type=f"{_OFFICE}/worksheet", Target=path)
        types = self.xml("[Content_Types].xml")
        _child(types, "Override", PartName=f"/xl/{path}", ContentType=_SHEET_TYPE)
        self._trees[f"xl/{path}"] = page = etree.Element(
            f"{{{_MAIN}}}worksheet", nsmap={None: _MAIN}
        )
        body = _child(page, "sheetData")
        for n, line in enumerate(lines, 1):
            _write_text(_child(_child(body, "row", r=n), "c", r=f"A{n}"), line)

    def saved(self) -> bytes:
        changed = {
            path: etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
            for path, tree in self._trees.items()
        }
        with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in (self._parts | changed).items():
                archive.writestr(path, content)
        return out.getvalue()


def _write_text(cell: Any, text: str) -> None:
    """An inline string is never read as a formula."""
    cell.set("t", "inlineStr")
    written = _child(_child(cell, "is"), "t")
    written.text = without_controls(text)[:32_767]
    written.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
