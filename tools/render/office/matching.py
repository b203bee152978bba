"""Finding where the rows of a dataset stand in the workbook that they came from."""

import io
import warnings
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import openpyxl

from ....domain.datasets import Dataset
from ....prompts import compact_json
from ..selection import SpecError
from .sheet import Sheet


@dataclass(frozen=True)
class Placement:
    sheet: str
    header: int
    """Rows of a sheet count from 1, and 0 stands for no header."""
    rows: dict[int, int]
    """This maps each row of the new dataset to its row in the sheet."""
    added: list[int]
    """The file lacks these columns of the new dataset."""


def place_rows(data: bytes, originals: list[Dataset], sheet: Sheet) -> Placement:
    names = {column.name for column in sheet.dataset.columns}
    original = max(originals, key=lambda each: len(names & {c.name for c in each.columns}))
    had = {column.name for column in original.columns}
    added = [index for index in sheet.columns if sheet.dataset.columns[index].name not in had]
    if not added:
        raise SpecError(f"{sheet.dataset.id} has no column that the workbook lacks.")
    pairs, grids = _pair_rows(original, sheet), _grids(data)
    # The source's title ends in the sheet's name. Two sheets can hold the same rows.
    for name in sorted(grids, key=lambda name: not original.sources[0].title.endswith(f" {name}")):
        if found := _find(original, grids[name]):
            above = range(found[0] - 1, 0, -1)
            header = next((n for n in above if len(grids[name][n - 1]) >= min(2, len(had))), 0)
            return Placement(name, header, {row: found[old] for row, old in pairs.items()}, added)
    raise SpecError("The rows were not found in the workbook. Leave `into` out, for a new one.")


def _pair_rows(original: Dataset, sheet: Sheet) -> dict[int, int]:
    """Pair rows by the columns that both have. Equal rows pair in order, if none is missing."""
    dataset = sheet.dataset
    old = {column.name: n for n, column in enumerate(original.columns)}
    shared = [
        (n, old[column.name]) for n, column in enumerate(dataset.columns) if column.name in old
    ]
    before: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    after: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for n, row in enumerate(original.rows):
        before[tuple(row[index] for _, index in shared)].append(n)
    for n in sorted(sheet.rows):
        after[tuple(dataset.rows[n][index] for index, _ in shared)].append(n)
    for key, rows in after.items():
        if not shared or len(before[key]) != len(rows):
            raise SpecError(
                f"The row {compact_json(key)[:200]} of {dataset.id} is not exactly one row of "
                f"{original.id}. Use a dataset that keeps the workbook's columns unchanged."
            )
    return {
        new: old for key, rows in after.items() for new, old in zip(rows, before[key], strict=True)
    }


def _grids(data: bytes) -> dict[str, list[set[str]]]:
    """Return the values of each row of each sheet."""
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            grids = {}
            for page in book.worksheets:
                page.reset_dimensions()  # pyright: ignore[reportAttributeAccessIssue]
                rows = page.iter_rows(values_only=True)
                grids[page.title] = [{_plain(value) for value in row} - {""} for row in rows]
            return grids
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise SpecError(f"Only an XLSX workbook can be added to ({error}).") from None


def _find(original: Dataset, grid: list[set[str]]) -> list[int]:
    """Return the sheet's row for each row of the dataset, or nothing if one is missing.

    Headings and totals may lie between them. A column counts if all of its cells can be told in
    the sheet, and a cell that repeats the one above it does not, since it may be a merged one.
    """
    anywhere = set().union(*grid)
    forms = [
        [{_plain(value), _plain(receipt.text)} - {""} for value, receipt in zip(*both, strict=True)]
        for both in zip(original.rows, original.receipts, strict=True)
    ]
    telling = [
        n
        for n in range(len(original.columns))
        if all(row[n] & anywhere for row in forms if row[n]) and any(row[n] for row in forms)
    ]
    found: list[int] = []
    lines = iter(enumerate(grid, 1))
    for at, row in enumerate(forms if telling else []):
        filled = [n for n in telling if row[n]]
        changed = [n for n in filled if not at or forms[at - 1][n] != row[n]] or filled
        hit = next((n for n, line in lines if line and all(row[c] & line for c in changed)), None)
        if hit is None:
            return []
        found.append(hit)
    return found


def _plain(value: Any) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, int | float):
        return f"{value:.15g}"
    return "" if value is None else " ".join(str(value).split())
