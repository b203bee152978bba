"""A table's rows and columns, ready for a template."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from ...domain.datasets import Dataset
from ...domain.threads import stoppable
from .receipts import PageReceipts, ShownCell
from .selection import (
    Library,
    Outlines,
    Selection,
    check_selection,
    chosen_rows,
    column_index,
    find_dataset,
)

PAGE_ROWS = 200
_READ = ("page", "file", "tool")


class TableSpec(Selection):
    title: str
    columns: list[str] = Field(default=[], description="In order. Omit for all")
    group_by: str | None = Field(default=None, description="A column whose equal values group rows")
    formats: list[Literal["html", "xlsx", "csv"]] = Field(
        default=[], description="Omit unless the user names formats"
    )
    sheets: list[str] = Field(default=[], description="Ids of more datasets for the workbook")
    into: str | None = Field(default=None, description="An attached workbook to add columns to")


@dataclass(frozen=True)
class Grid:
    id: int
    spec: TableSpec
    columns: list[dict[str, Any]]
    rows: list[list[ShownCell]]
    group: int | None
    """The position of the column that groups the rows."""
    notes: list[str]

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def cites(self) -> list[int]:
        return sorted({cell.source for row in self.rows for cell in row})

    @property
    def long(self) -> bool:
        return len(self.rows) > PAGE_ROWS

    def groups(self) -> dict[str | None, list[list[ShownCell]]]:
        groups: dict[str | None, list[list[ShownCell]]] = {}
        for row in self.rows:
            label = None if self.group is None else row[self.group].shown
            groups.setdefault(label, []).append(row)
        return groups

    def first_page(self) -> list[tuple[str | None, list[list[ShownCell]]]]:
        """What shows before, or without, the page's script."""
        room, page = PAGE_ROWS, []
        for label, rows in self.groups().items():
            if room > 0:
                page.append((label, rows[:room]))
            room -= len(rows)
        return page


def check_table(datasets: Outlines, spec: TableSpec) -> None:
    check_selection(datasets, spec, [*spec.columns, *filter(None, [spec.group_by])])
    for name in spec.sheets:
        find_dataset(datasets, name)


def chosen_columns(dataset: Dataset, spec: TableSpec) -> list[int]:
    named = [column_index(dataset, name) for name in spec.columns]
    indexes = list(dict.fromkeys(named or range(len(dataset.columns))))
    if spec.group_by and (grouping := column_index(dataset, spec.group_by)) not in indexes:
        return [grouping, *indexes]
    return indexes


def notes_for_reports(library: Library, notes: list[str]) -> list[str]:
    """Leave out how complete data was read, which only a table's own page tells."""
    routine = {
        note
        for dataset in library.values()
        if dataset.complete and dataset.sources and dataset.sources[0].kind in _READ
        for note in dataset.notes
    }
    routine -= {
        note for dataset in library.values() if not dataset.complete for note in dataset.notes
    }
    return [note for note in notes if note not in routine]


def add_grid(receipts: PageReceipts, spec: TableSpec, *, embedded: bool = True) -> Grid:
    check_table(receipts.library, spec)
    dataset = receipts.library[spec.dataset]
    indexes = chosen_columns(dataset, spec)
    group = indexes.index(column_index(dataset, spec.group_by)) if spec.group_by else None
    columns = [receipts.column(dataset, index) for index in indexes]
    rows = [
        [receipts.cell(dataset, r, i) for i in indexes]
        for r in stoppable(chosen_rows(dataset, spec))
    ]
    receipts.grids.append(
        {
            "title": spec.title,
            "columns": columns,
            "rows": [[cell.id for cell in row] for row in rows],
            "group": group,
            "pageRows": PAGE_ROWS,
        }
    )
    notes = receipts.notes(dataset, indexes, len(rows))
    return Grid(
        id=len(receipts.grids) - 1,
        spec=spec,
        columns=[receipts.columns[column] for column in columns],
        rows=rows,
        group=group,
        notes=notes_for_reports(receipts.library, notes) if embedded else notes,
    )
