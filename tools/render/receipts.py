"""The receipts of one page: every cell that it shows, and their numbered sources."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import UTC
from typing import Any, Literal, NamedTuple

from ...domain.datasets import Column, Dataset, Source, Value
from ...domain.language import Language
from .figures import is_number, writer
from .selection import Library, heading, unit_beside
from .words import words

Mark = Literal["", "unverified", "model", "user"]


class ShownCell(NamedTuple):
    id: int
    column: int
    """An index into `PageReceipts.columns`."""
    value: Value
    shown: str
    source: int
    """Its number in the list of sources, from 1."""
    original: str
    mark: Mark


@dataclass
class Entry:
    """One numbered source."""

    number: int
    kind: str
    title: str
    location: str
    link: str
    time: str
    inputs: list[dict[str, Any]] = field(default_factory=list)
    """For a query or a judgement: each dataset's title, and the numbers of its sources."""


class PageReceipts:
    def __init__(self, library: Library, language: Language) -> None:
        self.library = library
        self.language: Language = language
        self.words = words(language)
        self.cells: list[ShownCell] = []
        self.columns: list[dict[str, Any]] = []
        self.sources: list[Entry] = []
        self.grids: list[dict[str, Any]] = []
        self.charts: list[dict[str, Any]] = []
        self._columns: dict[tuple[str, int], tuple[int, Callable[[Value], str]]] = {}
        self._cells: dict[tuple[str, int, int], ShownCell] = {}
        self._numbers: dict[tuple[object, ...], int] = {}

    def column(self, dataset: Dataset, index: int) -> int:
        if (dataset.id, index) not in self._columns:
            column = dataset.columns[index]
            self._columns[dataset.id, index] = len(self.columns), writer(dataset, index)
            extra = {"heading": heading(column), "beside": unit_beside(column)}
            self.columns.append(column.model_dump() | extra)
        return self._columns[dataset.id, index][0]

    def cell(self, dataset: Dataset, row: int, index: int) -> ShownCell:
        if (dataset.id, row, index) in self._cells:
            return self._cells[dataset.id, row, index]
        column = self.column(dataset, index)
        value, receipt = dataset.rows[row][index], dataset.receipts[row][index]
        source = dataset.sources[receipt.source]
        mark: Mark = "" if receipt.verified or value is None else "unverified"
        if source.kind == "model" or source.kind == "user":
            mark = source.kind
        shown = self._columns[dataset.id, index][1](value)
        cell = ShownCell(
            len(self.cells), column, _portable(value), shown, self.cite(source), receipt.text, mark
        )
        self.cells.append(cell)
        self._cells[dataset.id, row, index] = cell
        return cell

    def lone_value(self, text: str, source: Source) -> ShownCell:
        """A cell for a value that is in no dataset, because it was quoted or calculated."""
        self.columns.append(Column(name="").model_dump() | {"heading": "", "beside": ""})
        cell = ShownCell(
            len(self.cells), len(self.columns) - 1, text, text, self.cite(source), text, ""
        )
        self.cells.append(cell)
        return cell

    def cite(self, source: Source) -> int:
        """The source's number. What it was computed from gets numbers too."""
        key = (source.kind, source.location, source.snapshot, *source.inputs)
        if key not in self._numbers:
            # A page that a picture came from keeps its number, and gains its time.
            pictured = [
                e for e in self.sources if e.kind == "image" and e.link == source.location != ""
            ]
            entry = Entry(
                number=pictured[0].number if pictured else len(self.sources) + 1,
                kind=source.kind,
                title=source.title,
                location=source.location,
                link=web_link(source.location),
                time=source.fetched_at.astimezone(UTC).isoformat(timespec="seconds"),
            )
            self._numbers[key] = entry.number
            self.sources[entry.number - 1 : entry.number] = [entry]
            for dataset in (self.library[i] for i in source.inputs if i in self.library):
                numbers = sorted({self.cite(s) for s in dataset.sources})
                entry.inputs.append({"title": f"{dataset.title} ({dataset.id})", "cites": numbers})
        return self._numbers[key]

    def cite_image(self, title: str, origin: str) -> int:
        if cited := [entry for entry in self.sources if origin and entry.link == origin]:
            return cited[0].number
        if (key := ("image", title, origin)) not in self._numbers:
            self._numbers[key] = number = len(self.sources) + 1
            self.sources.append(Entry(number, "image", title, origin, web_link(origin), time=""))
        return self._numbers[key]

    def notes(self, dataset: Dataset, columns: list[int], rows: int) -> list[str]:
        """What a reader should know about `rows` rows of these columns."""
        notes = [] if dataset.complete else [self.words["incomplete"]]
        if rows < len(dataset.rows):
            notes.append(
                self.words["limited"].format(n=f"{rows:,}", total=f"{len(dataset.rows):,}")
            )
        shown = [dataset.columns[index] for index in columns]
        return [*notes, *dataset.notes, *(f"{c.name}: {c.note}" for c in shown if c.note)]

    def marks(self) -> list[Mark]:
        """The kinds of mark that the page has to explain."""
        return sorted({cell.mark for cell in self.cells if cell.mark}, reverse=True)

    def payload(self) -> dict[str, Any]:
        """What the page's script reads. Its types are in assets/data.js."""
        return {
            "words": self.words,
            "columns": self.columns,
            "cells": [cell[1:] for cell in self.cells],
            "sources": [asdict(entry) for entry in self.sources],
            "grids": self.grids,
            "charts": self.charts,
        }


def web_link(value: Value) -> str:
    """The value if a page may link to it, or else nothing."""
    return value if isinstance(value, str) and re.fullmatch(r"(?i)https?://\S+", value) else ""


def spans(numbers: list[int]) -> str:
    """1, 2, 3, 7 as "1–3, 7"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _portable(value: Value) -> Value:
    """Numbers that JavaScript and spreadsheets would alter travel as text."""
    if value is None or isinstance(value, str):
        return value
    exact = is_number(value) and (isinstance(value, float) or abs(value) < 10**15)
    return value if exact else str(value)
