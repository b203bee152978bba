"""Reading the cell, row or column that an address such as d1["Beijing"].Price names."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ...domain.datasets import Dataset
from ...domain.figures import CellAddress
from ...prompts import compact_json
from ..render.selection import SpecError, column_index, heading
from .amounts import FormulaError
from .facts import Fact, Origin, cell_fact
from .passages import words_in

STRING = r""""[^"]*"|'[^']*'|“[^”]*”"""
_INDEX = re.compile(rf"\s*\[((?:{STRING}|[^\]])+)\]")
_RANGE = re.compile(r"(\d{1,9})?\s*:\s*(\d{1,9})?")


@dataclass(frozen=True)
class Series:
    """The cells of a column or of a row, each under its position."""

    facts: dict[int, Fact]
    name: str
    origins: tuple[Origin, ...]
    dataset: Dataset
    is_row: bool = False


def reference_to(dataset: Dataset, row: int, column: int) -> str:
    """A reference to a cell, by positions that count from 0, for an answer that code writes."""
    return f"{{{{{dataset.id}[{row + 1}][#{column + 1}]}}}}"


def read_address(dataset: Dataset, text: str, at: int) -> tuple[Fact | Series, int]:
    """What the address names, whose dataset's id ends at `at`, and where the address ends."""
    key = _INDEX.match(text, at)
    column, end = _column(dataset, text, key.end() if key else at)
    if key and column is None and key[1].strip("\"'“” ") in (c.name for c in dataset.columns):
        key, (column, end) = None, _column(dataset, text, at)
    if key and not _RANGE.fullmatch(key[1].strip()):
        row = _row(dataset, key[1].strip())
        return (_whole_row(dataset, row) if column is None else _cell(dataset, row, column)), end
    first, last = bounds.groups() if key and (bounds := _RANGE.search(key[1])) else (None, None)
    totals = set(dataset.totals)
    rows = [
        r
        for r in range(len(dataset.rows))[int(first or 1) - 1 : int(last or 0) or None]
        if r not in totals
    ]
    span = f" {key[1]}" if key else ""
    origin = CellAddress(dataset=dataset.id, row=None, column=column or 0)
    if column is None:
        return Series(
            dict.fromkeys(rows, Fact(True)), dataset.title + span, (origin,), dataset
        ), end
    facts = {row: fact for row in rows if (fact := cell_fact(dataset, row, column))}
    return Series(facts, dataset.columns[column].name + span, (origin,), dataset), end


def _column(dataset: Dataset, text: str, at: int) -> tuple[int | None, int]:
    if index := _INDEX.match(text, at):
        name, end = index[1].strip().strip("\"'“”"), index.end()
        number = re.fullmatch(r"#([1-9]\d{0,3})", index[1])  # as `reference_to` writes it
        if number and int(number[1]) <= len(dataset.columns):
            return int(number[1]) - 1, end
    elif text.startswith(".", at):
        rest = text[at + 1 :]
        spellings = (name for c in dataset.columns for name in (c.name, heading(c)))
        known = [n for n in spellings if re.match(rf"{re.escape(n)}(?!\w)", rest, re.IGNORECASE)]
        written = re.match(rf"{STRING}|[^-+*/,()<>=!]*", rest)
        name = max(known, key=len) if known else written[0] if written else ""
        name, end = name.strip("\"'“” "), at + 1 + len(name)
    else:
        return None, at
    try:
        return column_index(dataset, name), end
    except SpecError as error:
        raise FormulaError(str(error)) from None


def _row(dataset: Dataset, key: str) -> int:
    """By its number, from 1 or from the end, or by values that only it has."""
    count = len(dataset.rows)
    if re.fullmatch(r"-?\d{1,9}", key):
        number = int(key)
        found = [number - 1 if number > 0 else count + number] if 1 <= abs(number) <= count else []
    else:
        labels = [label[1:-1] for label in re.findall(STRING, key)] or [key]
        found = _rows_with(dataset, labels, str) or _rows_with(dataset, labels, _folded)
    if len(found) != 1:
        raise FormulaError(
            f"{dataset.id}[{key}] names {len(found)} rows, not exactly one row. Give a row number "
            f"from 1 to {count}, or in quotes what only one row has: {compact_json(['a', 'b'])}."
        )
    return found[0]


def _rows_with(dataset: Dataset, labels: list[str], spelling: Callable[[str], str]) -> list[int]:
    wanted = set(map(spelling, labels))
    return [
        row
        for row, (values, receipts) in enumerate(zip(dataset.rows, dataset.receipts, strict=True))
        if wanted <= {*map(spelling, map(str, values)), *(spelling(r.text) for r in receipts)}
    ]


def _folded(text: str) -> str:
    return " ".join(words_in(text)) or text


def _cell(dataset: Dataset, row: int, column: int) -> Fact:
    origin = CellAddress(dataset=dataset.id, row=row, column=column)
    return cell_fact(dataset, row, column) or Fact("–", (origin,), name="An empty cell")


def _whole_row(dataset: Dataset, row: int) -> Series:
    """Its figures, for a table whose columns are the things that it compares."""
    cells = {c: cell_fact(dataset, row, c) for c in range(1, len(dataset.columns))}
    facts = {column: fact for column, fact in cells.items() if fact and len(fact.stated()) == 1}
    origins = tuple(origin for fact in facts.values() for origin in fact.origins)
    return Series(facts, str(dataset.rows[row][0]), origins, dataset, is_row=True)
