"""An Excel workbook in the making, into which text goes as text."""

import io
import re
from datetime import datetime
from itertools import chain, count
from typing import Any

from ....domain.language import Language
from .fonts import CHINESE, LATIN

_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]")


class Book:
    def __init__(self, language: Language, *, streamed: bool) -> None:
        """A streamed book keeps one row in memory, so its rows must be written in order."""
        import xlsxwriter  # It takes 16 MB, which a server that writes no workbook can spare.

        self._file = io.BytesIO()
        font = {"font_name": CHINESE if language == "zh" else LATIN, "font_size": 10}
        options = {"constant_memory" if streamed else "in_memory": True}
        self.workbook: Any = xlsxwriter.Workbook(
            self._file, options | {"default_format_properties": font}
        )
        self._styles: dict[tuple[Any, ...], Any] = {}

    def style(self, **look: Any) -> Any:
        if (key := tuple(look.items())) not in self._styles:
            self._styles[key] = self.workbook.add_format(look)
        return self._styles[key]

    def heading(self, *, numeric: bool = False) -> Any:
        align = "right" if numeric else "left"
        return self.style(bold=True, bottom=1, bg_color="#eef1f5", align=align)

    def add_sheet(self, title: str) -> Any:
        """Add a sheet under a name that Excel allows and that no other sheet has."""
        taken = {sheet.name.lower() for sheet in self.workbook.worksheets()} | {"history"}
        stem = _NOT_IN_NAMES.sub(" ", title)[:31].strip("' ") or "Sheet"
        names = chain([stem], (f"{stem[:26].rstrip()} {n}" for n in count(2)))
        name = next(name for name in names if name.lower() not in taken)
        sheet = self.workbook.add_worksheet(name)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        return sheet

    def finish(self) -> bytes:
        self.workbook.close()
        return self._file.getvalue()


def put(
    sheet: Any, row: int, column: int, value: str | float | datetime | None, style: Any = None
) -> None:
    if isinstance(value, datetime):
        sheet.write_datetime(row, column, value, style)
    elif not isinstance(value, str):
        if value is not None:
            sheet.write_number(row, column, value, style)
    elif value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, unless it comes in parts.
        sheet.write_rich_string(row, column, "<", "r", value[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, value, style)
