"""The layout of an XLSX file's sheets, which calamine does not report."""

import posixpath
import re
import zipfile
from functools import lru_cache, reduce

from defusedxml import ElementTree

from ....domain.threads import stop_if_abandoned, stoppable
from .layout import Layout, Style, check_extent

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_PREFIX = re.compile(rb"<(\w+:)sheetData")
_FAR_COLUMN = re.compile(rb'r="([A-Z]{2,})\d')
_FAR_ROW = re.compile(rb'r="[A-Z]*(\d{6,})"')
_FILLED = re.compile(rb'<c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_UNSAVED = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_HIDDEN = re.compile(rb'<(?:row|col) [^>]*hidden="(?:1|true)"')


def xlsx_layouts(archive: zipfile.ZipFile) -> dict[str, Layout]:
    """Return each sheet's layout, by its name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    parts = {f"/{name}".replace("\\", "/").lower(): name for name in archive.namelist()}
    styles = _styles(archive.read(parts["/xl/styles.xml"])) if "/xl/styles.xml" in parts else {}
    layouts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for name, value in sheet.items() if name.endswith("}id"))
        part = parts[posixpath.normpath(paths[link]).lower()]
        layouts[sheet.get("name", "")] = _layout(archive.read(part), styles)
    return layouts


def _styles(xml: bytes) -> dict[bytes, Style]:
    root = ElementTree.fromstring(xml)
    own = {f.get("numFmtId", ""): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/*")}
    known = _BUILT_IN | own
    codes = (known.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/*"))
    styles = {b"%d" % number: Style.of(code) for number, code in enumerate(codes)}
    return {number: style for number, style in styles.items() if any(style)}


def _layout(xml: bytes, styles: dict[bytes, Style]) -> Layout:
    """Search the XML as bytes: parsing it would cost ten times what reading the values does."""
    if prefix := _PREFIX.search(xml, 0, 100_000):
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    if b"r='" in xml:
        xml = xml.replace(b"'", b'"')
    _check_extent(xml)
    layout = Layout(hidden=b'hidden="' in xml and bool(_HIDDEN.search(xml)))
    if b"><f" in xml:
        layout.unsaved = [m[1].decode() for m in _UNSAVED.finditer(xml) if b't="str"' not in m[0]]
    if styles:
        styled = rb'<c(?=[^>]* s="(%b)")[^>]* r="([A-Z]+)(\d+)"' % b"|".join(styles)
        for cell in stoppable(re.finditer(styled, xml)):
            layout.styles.setdefault(_column(cell[2]) - 1, {})[int(cell[3]) - 1] = styles[cell[1]]
    return layout


def _check_extent(xml: bytes) -> None:
    """Most sheets are cleared at a glance. Only the others are measured cell by cell."""
    rows = max((int(m[1]) for m in _FAR_ROW.finditer(xml)), default=100_000)
    stop_if_abandoned()
    if not _FAR_COLUMN.search(xml) and rows <= 230_000:
        return
    rows = columns = 0
    for cell in stoppable(_FILLED.finditer(xml)):
        rows, columns = max(rows, int(cell[2])), max(columns, _column(cell[1]))
    check_extent(rows, columns)


@lru_cache(maxsize=1024)
def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
