"""These functions say how a recipe names a dataset's columns."""

from collections.abc import Sequence
from typing import Any

from ...domain.datasets import Dataset
from .formats import Cell

ANY = "any"


def kind_of(dataset: Dataset, position: int) -> str:
    column = dataset.columns[position]
    if all(row[position] is None for row in dataset.rows):
        return ANY
    return f"{column.type} ({column.unit})" if column.unit else column.type


def plain_title(spec: dict[str, Any], columns: Sequence[str], values: Sequence[str]) -> str:
    """Return a title that claims nothing: the shown columns and the parameters' values."""
    shown = spec.get("y") or spec.get("columns") or columns
    names = ", ".join(map(str, shown[:3] if isinstance(shown, list) else [shown]))
    return f"{names} ({', '.join(values)})" if values else names


def record_of(name: str, dataset: Dataset) -> dict[str, Cell]:
    """Return the cells of a dataset's first row by their blanks' names, such as `d1.Start`."""
    return {
        f"{name}.{column.name}": Cell("" if value is None else receipt.text or str(value), value)
        for column, value, receipt in zip(
            dataset.columns, dataset.rows[0], dataset.receipts[0], strict=True
        )
    }


def rows_on_first_page(dataset: Dataset) -> int | None:
    """Return how many rows came from the first page, or None if there was no other page."""
    first = sum(not any(receipt.source for receipt in row) for row in dataset.receipts)
    return first if first < len(dataset.rows) else None
