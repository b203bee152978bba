"""The rows and columns of a dataset that go into a spreadsheet, and the form that they take."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import datetime

from ....domain.datasets import Dataset, Value
from ....domain.threads import stoppable
from ...data.values.units import split_unit
from ..charts.numbers import sign_of
from ..figures import is_number, writer
from ..grid import TableSpec, check_table, chosen_columns
from ..selection import Library, chosen_rows, column_index, heading

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


@dataclass(frozen=True)
class Sheet:
    title: str
    dataset: Dataset
    rows: list[int]
    columns: list[int]

    def headings(self) -> list[str]:
        return [heading(self.dataset.columns[index]) for index in self.columns]


def sheet_of(library: Library, spec: TableSpec) -> Sheet:
    check_table(library, spec)
    dataset = library[spec.dataset]
    rows = chosen_rows(dataset, spec)
    if spec.group_by:
        index, groups = column_index(dataset, spec.group_by), {}
        for row in rows:
            groups.setdefault(dataset.rows[row][index], []).append(row)
        rows = [row for group in groups.values() for row in group]
    return Sheet(spec.title, dataset, rows, chosen_columns(dataset, spec))


def typed(value: Value, *, is_date: bool) -> str | float | datetime | None:
    """Return what a spreadsheet holds for a cell. What it would alter stays text."""
    if value is None or (is_number(value) and (isinstance(value, float) or abs(int(value)) < 1e15)):
        return value
    text = _SURROGATE.sub("\ufffd", str(value))
    # Spreadsheets disagree about days before March 1900.
    if is_date and _LOCAL_TIME.fullmatch(text) and text >= "1900-03":
        return datetime.fromisoformat(text)
    return text


def number_format(dataset: Dataset, index: int) -> str:
    """Return the format in which a spreadsheet shows the column as a page does."""
    column, values = dataset.columns[index], [row[index] for row in dataset.rows]
    if column.type == "date":
        longest = max((len(str(value)) for value in values), default=0)
        return "yyyy-mm-dd" + (" hh:mm" if longest > 10 else "") + (":ss" if longest > 16 else "")
    if not (numbers := [value for value in values if is_number(value)]):
        return "General"
    write = writer(dataset, index)
    largest = max(numbers, key=lambda number: abs(float(number or 0)))
    shown = [write(value) for value in (*numbers[:500], largest)]
    places = min(15, max(len(text.partition(".")[2]) for text in shown))
    digits = "#,##0" if column.unit or "," in shown[-1] else "0"
    return signed(digits + f".{'0' * places}" * bool(places), column.unit)


def signed(digits: str, unit: str | None) -> str:
    """Add a currency's or a percentage's sign as a literal, which leaves the value as it is."""
    sign = sign_of(unit) if split_unit(unit)[0] == 1 else ""
    if sign in ("%", "‰", "°"):
        return f'{digits}"{sign}"'
    return f'"{sign}"{digits}' if sign else digits


def csv_lines(sheet: Sheet) -> list[str]:
    """Return the header's record and then each row's, with their line ends."""

    def field(value: Value) -> Value:
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return int(value)
        # A spreadsheet would run these as formulas.
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    rows = ([sheet.dataset.rows[row][index] for index in sheet.columns] for row in sheet.rows)
    lines, out = [], io.StringIO()
    records = csv.writer(out)
    for row in stoppable((sheet.headings(), *rows)):
        # Where the list separator is a semicolon or a tab, a formula could start after one.
        risky = any(isinstance(value, str) and re.search("[;\t]", value) for value in row)
        (csv.writer(out, quoting=csv.QUOTE_ALL) if risky else records).writerow(map(field, row))
        lines.append(out.getvalue())
        out.seek(0)
        out.truncate()
    return lines


def csv_file(sheet: Sheet) -> bytes:
    """Without the byte order mark, Excel reads the file in the system's code page."""
    return "".join(csv_lines(sheet)).encode("utf-8-sig", errors="replace")
