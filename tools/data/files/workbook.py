"""XLSX, XLS and ODS workbooks."""

import io
import zipfile
from datetime import datetime, time, timedelta
from typing import Any

from ....domain.collector import collector_paused
from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import Abandoned, stoppable
from ..notes import say
from .grid import Row, Sharing, Table, check_size, tables_in
from .layout import Area, Layout
from .merges import spread
from .ods import ods_layouts
from .xlsx import xlsx_layouts

MOST_UNZIPPED = 200_000_000


def read_workbook(data: bytes, language: Language) -> list[Table]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    tables: list[Table] = []
    try:
        kind, layouts = _layouts(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for about in book.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                layout = layouts.pop(about.name, None) or Layout()
                layout.hidden |= about.visible != SheetVisibleEnum.Visible
                grid = _grid(book, about.name, layout, kind != "ODS")
                tables += _tables(about.name, grid, layout, language)
                check_size(sum(len(table.rows) * len(table.headers) for table in tables), 1)
    except (ActionError, Abandoned):
        raise
    except PasswordError:
        raise ActionError("it needs a password; save it without one") from None
    except BaseException as error:  # A panic in calamine is no Exception.
        what = "XLSX or ODS file" if data.startswith(b"PK") else "XLS file, or no workbook"
        raise ActionError(f"it is a damaged {what} ({error})") from None
    # A cover sheet of remarks goes after the data.
    return sorted(tables, key=lambda table: len(table.headers) < 2)


def _layouts(data: bytes) -> tuple[str, dict[str, Layout]]:
    if not data.startswith(b"PK"):
        return "XLS", {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never yields more than an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNZIPPED:
            raise ActionError(f"it unpacks to more than {MOST_UNZIPPED // 10**6} MB")
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            return "XLSX", xlsx_layouts(archive)
        if "mimetype" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
            return "ODS", ods_layouts(archive)
    raise ActionError("it is a ZIP archive or an office document, but no XLSX or ODS workbook")


@collector_paused()
def _grid(book: Any, name: str, layout: Layout, knows_merges: bool) -> list[Row]:
    """Return a sheet's cells as text, from A1. An empty row has no cells."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    if sheet.start is None:
        return []
    if knows_merges:
        layout.merged = [Area(*start, *end) for start, end in sheet.merged_cell_ranges]
    grid: list[Row] = []
    filled, margin, share = 0, [""] * sheet.start[1], Sharing()
    for number, values in enumerate(stoppable(sheet.iter_rows(preserve_errors=True))):
        if values.count("") == len(values):
            grid.append([])
            continue
        check_size(filled := filled + 1, len(values))
        values = margin + values
        row = [value if type(value) is str else _text(value) for value in values]
        for column, styles in layout.styles.items():
            style = styles.get(number)
            if style and column < len(row) and type(values[column]) in (int, float):
                row[column] = style.written(values[column])
        grid.append(share(row))
    return grid


def _tables(name: str, grid: list[Row], layout: Layout, language: Language) -> list[Table]:
    notes = [say(language, "merged")] if spread(grid, layout.merged) else []
    if layout.unsaved:
        notes.append(say(language, "formulas", ", ".join(layout.unsaved[:5])))
    if layout.hidden:
        notes.append(say(language, "hidden"))
    tables = tables_in(grid, language)
    for table in tables:
        table.name, table.marks = name, (".",)
        table.notes += notes
    return tables


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 or abs(value) > 1e20 else f"{value:.0f}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(value, "value", value))  # An error, such as #DIV/0!, has its text there.
