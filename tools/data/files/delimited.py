"""CSV and TSV."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ....domain.collector import collector_paused
from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import stoppable
from ..values.quantities import read_quantity
from .grid import Row, Sharing, Table, check_size, tables_in

_DELIMITERS = "\t;,|，"
_STATED = re.compile(r'"?sep=(.)"?[ ,;]*(?:\r\n|\r|\n)', re.IGNORECASE)
_CONTENT = re.compile(rf'[^{_DELIMITERS} "\r\n]')
_LONGEST_CELL = 1_000_000


@collector_paused()
def read_delimited(text: str, language: Language) -> list[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if not _CONTENT.search(text):
        return []
    if stated := _STATED.match(text):
        text = text[stated.end() :]
    delimiter = stated[1] if stated else _delimiter(text[:100_000])
    lines, grid = _rows(text, delimiter)
    tables = tables_in(grid, language)
    for table in tables:
        _check_widths(table, lines, grid, delimiter)
        # Spreadsheets write semicolons where the comma is the decimal separator; so do others.
        table.marks = (".", ",") if delimiter == ";" else ()
    return tables


def _delimiter(sample: str) -> str:
    def score(delimiter: str) -> tuple[float, bool]:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
        rows = [row for row in islice(reader, 200) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, False
        width, count = widths.most_common(1)[0]
        if len(rows[0]) == 1 and all(read_quantity(delimiter.join(row)) for row in rows[1:]):
            return 0, False  # One column, of numbers such as 1,5.
        share = count / len(rows)
        split = sum(widths.values()) / len(rows)
        return (share if share > 0.3 or split > 0.6 else 0), width > 2

    best = max(_DELIMITERS, key=score)
    return best if score(best)[0] else "\x1f"


def _rows(text: str, delimiter: str) -> tuple[Sequence[int], list[Row]]:
    """Return the lines on which the rows start, and the rows."""
    try:
        return _parse(text, delimiter, strict=True)
    except ActionError:
        # Text after a closing quote is harmless, unless the quotes have swallowed lines.
        lines, rows = _parse(text, delimiter, strict=False)
        if text.count('"') % 2 and any("\n" in c or "\r" in c for row in rows for c in row):
            raise
        return lines, rows


def _parse(text: str, delimiter: str, *, strict: bool) -> tuple[Sequence[int], list[Row]]:
    # StringIO would take four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, starts, share = [], array("l"), Sharing()
    line, cells, guarded = 1, 0, '="' in text
    try:
        for row in stoppable(reader):
            check_size(cells := cells + (len(row) or 1), 1)
            unusual = guarded or reader.line_num > line
            rows.append(share([_unwrapped(cell) for cell in row] if unusual else row))
            starts.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ActionError(f"a quote on line {line} is not closed properly ({error})") from None
    return starts, rows


def _unwrapped(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from dropping the zeros."""
    wrapped = cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2
    return cell[2:-1] if wrapped else cell.replace("\r\n", "\n").replace("\r", "\n")


def _check_widths(table: Table, lines: Sequence[int], grid: list[Row], delimiter: str) -> None:
    """A row that is longer than the header has an unquoted delimiter, and its cells are shifted."""
    if not any(table.headers) or table.headers[-1].strip():
        return
    named = [cell for cell in table.headers if cell]
    header = next(row for row in grid if [cell for cell in row if cell] == named)
    longer = next((row for row in table.rows if row[-1].strip()), None)
    wanted = [cell for cell in longer or () if cell.strip()]
    for line, row in zip(lines, grid, strict=True):
        if len(row) > len(header) and [cell for cell in row if cell.strip()] == wanted:
            raise ActionError(
                f"line {line} has {len(row)} cells but the header has {len(header)}; "
                f"put quotes round values that contain {delimiter!r}"
            )
