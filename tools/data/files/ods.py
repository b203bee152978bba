"""The layout of an OpenDocument spreadsheet's sheets, which calamine does not report."""

import zipfile
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from ....domain.threads import stoppable
from .layout import Area, Layout, Style, check_extent

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def ods_layouts(archive: zipfile.ZipFile) -> dict[str, Layout]:
    """Return each sheet's layout, by its name."""
    layouts, sheet = {}, _Sheet()
    with archive.open("content.xml") as content:
        for _, element in stoppable(ElementTree.iterparse(content)):
            if element.tag == f"{_TABLE}table-row":
                sheet.add(element)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                layouts[element.get(f"{_TABLE}name", "")], sheet = sheet.layout, _Sheet()
                element.clear()
    return layouts


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


class _Sheet:
    def __init__(self) -> None:
        self.layout = Layout()
        self._top = self._width = 0

    def add(self, row: Element) -> None:
        rows, left = range(self._top, self._top + _count(row, "rows-repeated")), 0
        self.layout.hidden |= row.get(f"{_TABLE}visibility", "visible") != "visible"
        for cell in row:
            columns = range(left, left + _count(cell, "columns-repeated"))
            if cell.get(f"{_OFFICE}value-type") or len(cell):
                self._width = max(self._width, columns.stop)
                check_extent(rows.stop, self._width)
                self._add_cell(cell, rows, columns)
            left = columns.stop
        self._top = rows.stop

    def _add_cell(self, cell: Element, rows: range, columns: range) -> None:
        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
        if down or across:
            top, left = rows.start, columns.start
            self.layout.merged.append(Area(top, left, top + down, left + across))
        percent = cell.get(f"{_OFFICE}value-type") == "percentage"
        if any(style := Style(percent, cell.get(f"{_OFFICE}currency", ""))):
            for column in columns:
                self.layout.styles.setdefault(column, {}).update(dict.fromkeys(rows, style))
