"""Choosing columns and rows of a dataset. Every cell keeps its receipt."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from ...domain.datasets import Column, Dataset, DatasetOutline, Value
from ...domain.errors import ActionError
from ...prompts import compact_json
from ..data.sql.pinyin import pinyin

Library = Mapping[str, Dataset]
"""Datasets by id: those that a page shows, and those that they were computed from."""

Outlines = Mapping[str, Dataset | DatasetOutline]


class SpecError(ActionError, ValueError):
    """A spec cannot be drawn. The message tells its author what to change."""


class Sort(BaseModel):
    column: str
    descending: bool = False


class Selection(BaseModel):
    # In a chart, a row that sums up the others would dwarf them and count them twice.
    shows_totals: ClassVar[bool] = True

    dataset: str = Field(description="Its id, such as d1")
    sort: list[Sort] = Field(default=[], description="Omit to keep the dataset's order")
    limit: int | None = Field(default=None, ge=1, description="The first rows only, after sorting")


def find_dataset(datasets: Outlines, dataset_id: str) -> Dataset | DatasetOutline:
    if dataset_id not in datasets:
        known = ", ".join(datasets) or "none"
        raise SpecError(f"No dataset has the id {dataset_id!r}. The datasets are: {known}.")
    return datasets[dataset_id]


def column_index(dataset: Dataset | DatasetOutline, name: str) -> int:
    """Forgives case, spacing and an appended unit, as long as one column is meant."""
    names = [column.name for column in dataset.columns]
    if name in names:
        return names.index(name)
    close = [
        i
        for i, c in enumerate(dataset.columns)
        if _loose(name) in map(_loose, (c.name, heading(c)))
    ]
    if len(close) != 1:
        raise SpecError(
            f"{dataset.id} has no column {compact_json(name)}. Its columns: {compact_json(names)}."
        )
    return close[0]


def heading(column: Column) -> str:
    unit = unit_beside(column)
    return f"{column.name} ({unit})" if unit else column.name


def unit_beside(column: Column) -> str:
    """The unit, unless the name already ends with it."""
    unit = column.unit or ""
    return "" if re.search(rf"[(（/\[ ]{re.escape(unit)}[)）\]]?$", column.name) else unit


def check_selection(datasets: Outlines, selection: Selection, columns: Sequence[str]) -> None:
    dataset = find_dataset(datasets, selection.dataset)
    for name in [*columns, *(sort.column for sort in selection.sort)]:
        column_index(dataset, name)


def chosen_rows(dataset: Dataset, selection: Selection) -> list[int]:
    """Row positions, in order. Empty cells sort last in both directions."""
    left_out = set() if selection.shows_totals else set(dataset.totals)
    rows = [row for row in range(len(dataset.rows)) if row not in left_out]
    for sort in reversed(selection.sort):
        column = column_index(dataset, sort.column)
        keys = {r: _key(v) for r in rows if (v := dataset.rows[r][column]) is not None}
        ordered = sorted(keys, key=keys.__getitem__, reverse=sort.descending)
        rows = ordered + [r for r in rows if r not in keys]
    return rows[: selection.limit]


def _key(value: Value) -> tuple[Any, ...]:
    """Numbers by size; text by pinyin, with "item 2" before "item 10"."""
    if not isinstance(value, str):
        return (0, value)
    return (1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), pinyin(value)), value)


def _loose(name: str) -> str:
    return "".join(name.casefold().split())
