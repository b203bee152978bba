"""Datasets as an Excel workbook: a sheet for each, native charts, and the sources."""

import base64
import gzip
import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....domain.language import Language
from ....domain.large_json import large_json
from ....domain.threads import stoppable
from ..charts.plot import Plot
from ..grid import Grid
from ..measure import text_width
from ..receipts import PageReceipts, spans
from ..selection import Library, SpecError, chosen_rows
from ..sources import source_inputs, source_name, source_time
from .book import Book, put
from .fonts import CAUTION_WASH, MODEL_WASH
from .native import add_chart_sheet
from .sheet import Sheet, csv_lines, number_format, sheet_of, typed

MOST_ROWS = 1_048_575
WASHES = {"unverified": CAUTION_WASH, "model": MODEL_WASH}
_SAMPLE = 200


def workbook(
    library: Library, language: Language, sheets: Sequence[Sheet], plots: Sequence[Plot] = ()
) -> bytes:
    if any(len(sheet.rows) > MOST_ROWS for sheet in sheets):
        raise SpecError(f"An Excel sheet holds {MOST_ROWS:,} rows. Use CSV.")
    book, receipts = Book(language, streamed=not plots), PageReceipts(library, language)
    say, remarks = receipts.words, []
    columns: dict[int, dict[str, None]] = defaultdict(dict)
    by_row: list[tuple[Sheet, list[str]]] = []
    for sheet in sheets:
        page = book.add_sheet(say["data"] if len(sheets) == 1 else sheet.title)
        marks = _write_rows(book, page, receipts, sheet)
        numbers = _source_numbers(receipts, sheet)
        for heading, cited in zip(sheet.headings(), numbers, strict=True):
            for number in set(cited):
                columns[number][f"{page.name}: {heading}" if sheets[1:] else heading] = None
        if any(len(set(cited)) > 1 for cited in numbers):
            by_row.append((sheet, [spans(list(row)) for row in zip(*numbers, strict=True)]))
        notes = receipts.notes(sheet.dataset, sheet.columns, len(sheet.rows))
        remarks += [(sheet.title, note, "") for note in notes]
        remarks += [(say[mark], say[f"explain_{mark}"], mark) for mark in sorted(marks)]
    for plot in plots:
        add_chart_sheet(book, plot)
    _write_sources(book, receipts, columns, list(dict.fromkeys(remarks)))
    for sheet, cited in by_row:
        _write_row_sources(book, receipts, sheet, cited)
    book.workbook.set_properties({"title": sheets[0].title[:255]} if sheets else {})
    return book.finish()


def export_bundle(receipts: PageReceipts, grid: Grid) -> str:
    """Pack the parts of a table's workbook and its CSV records, for its page's buttons.

    The page only picks and orders their rows, so it saves the same files as the server does.
    """
    sheet = sheet_of(receipts.library, grid.spec)
    sheet = replace(sheet, rows=chosen_rows(sheet.dataset, grid.spec))  # The page groups them.
    with zipfile.ZipFile(
        io.BytesIO(workbook(receipts.library, receipts.language, [sheet]))
    ) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    bundle = large_json({"xlsx": parts, "csv": csv_lines(sheet)})
    return base64.b64encode(gzip.compress(bundle.encode(errors="replace"), 5)).decode()


def mark_of(receipts: PageReceipts, sheet: Sheet, row: int, index: int) -> str:
    """Return a cell's mark. Most cells have none, and are spared the cost of their receipts."""
    receipt = sheet.dataset.receipts[row][index]
    if receipt.verified and sheet.dataset.sources[receipt.source].kind != "model":
        return ""
    mark = receipts.cell(sheet.dataset, row, index).mark
    return mark if mark in WASHES else ""


def _write_rows(book: Book, page: Any, receipts: PageReceipts, sheet: Sheet) -> set[str]:
    """Return the kinds of mark that the sheet has."""
    dataset, marks, styles = sheet.dataset, set(), []
    kinds = [dataset.columns[index].type for index in sheet.columns]
    for n, (index, heading) in enumerate(zip(sheet.columns, sheet.headings(), strict=True)):
        look: dict[str, Any] = {"num_format": number_format(dataset, index), "valign": "top"}
        sample = [dataset.rows[row][index] for row in sheet.rows[:_SAMPLE]]
        width = max([0, *(text_width(str(value or "")[:200], 2) for value in sample)])
        if kinds[n] == "number":
            width = min(width, 18) * 1.3 + 3
            largest = max(
                (abs(v) for r in dataset.rows if isinstance(v := r[index], int | float)), default=0
            )
            width = max(width, min(len(f"{largest:,.0f}") + len(look["num_format"]) - 3, 40))
        else:
            look |= {"align": "left", "indent": int(n > 0 and kinds[n - 1] == "number")}
            look["text_wrap"] = kinds[n] == "text" and width > 56
        page.set_column(n, n, min(60, max(width + 3, text_width(heading, 2.1) + 5)))
        washed = {mark: book.style(**look, bg_color=f"#{wash}") for mark, wash in WASHES.items()}
        styles.append({"": book.style(**look), **washed})
        put(page, 0, n, typed(heading, is_date=False), book.heading(numeric=kinds[n] == "number"))
    for at, row in enumerate(stoppable(sheet.rows), 1):
        for n, index in enumerate(sheet.columns):
            marks.add(mark := mark_of(receipts, sheet, row, index))
            value = typed(dataset.rows[row][index], is_date=kinds[n] == "date")
            put(page, at, n, value, styles[n][mark])
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    page.autofilter(0, 0, len(sheet.rows), len(sheet.columns) - 1)
    return marks - {""}


def _source_numbers(receipts: PageReceipts, sheet: Sheet) -> list[list[int]]:
    """Return, for each column, the number of each row's source."""
    dataset = sheet.dataset
    used = [[dataset.receipts[row][index].source for row in sheet.rows] for index in sheet.columns]
    numbers = {n: receipts.cite(dataset.sources[n]) for n in sorted(set().union(*used))}
    return [[numbers[source] for source in column] for column in used]


def _write_sources(
    book: Book,
    receipts: PageReceipts,
    columns: dict[int, dict[str, None]],
    remarks: list[tuple[str, str, str]],
) -> None:
    say, page = receipts.words, book.add_sheet(receipts.words["sources"])
    wrapped = book.style(text_wrap=True, valign="top", align="left")
    headings = {"#": 5, say["source"]: 32, say["address"]: 56, say["time"]: 22, say["columns"]: 40}
    page.set_landscape()
    for n, (heading, width) in enumerate(headings.items()):
        page.set_column(n, n, width)
        put(page, 0, n, heading, book.heading())
    for entry in receipts.sources:
        name = "\n".join([source_name(receipts, entry), *source_inputs(receipts, entry)])
        row = [
            entry.number,
            name,
            entry.location,
            source_time(entry),
            ", ".join(columns[entry.number]),
        ]
        for n, value in enumerate(row):
            put(page, entry.number, n, typed(value, is_date=False), wrapped)
    for at, (subject, text, mark) in enumerate(remarks, len(receipts.sources) + 2):
        key = book.style(valign="top", bg_color=f"#{WASHES[mark]}") if mark else wrapped
        put(page, at, 1, typed(subject, is_date=False), key)
        put(page, at, 2, typed(text, is_date=False), wrapped)


def _write_row_sources(book: Book, receipts: PageReceipts, sheet: Sheet, cited: list[str]) -> None:
    """Rows are named by their first cell, which still holds after the data has been sorted."""
    page, first = book.add_sheet(receipts.words["row_sources"]), sheet.columns[0]
    style = book.style(num_format=number_format(sheet.dataset, first), align="left")
    page.set_column(0, 1, 32)
    for n, heading in enumerate((sheet.headings()[0], receipts.words["sources"])):
        put(page, 0, n, typed(heading, is_date=False), book.heading())
    is_date = sheet.dataset.columns[first].type == "date"
    for at, (row, numbers) in enumerate(zip(sheet.rows, cited, strict=True), 1):
        put(page, at, 0, typed(sheet.dataset.rows[row][first], is_date=is_date), style)
        put(page, at, 1, f"[{numbers}]")
    page.freeze_panes(1, 0)
