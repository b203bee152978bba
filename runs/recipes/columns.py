"""These functions say how a recipe names a dataset's columns."""

from collections.abc import Sequence
from typing import Any

from ...domain.datasets import Dataset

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
