"""Making datasets of what a model pointed at in a document. Code copies the values."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, model_validator

from ...domain.datasets import Dataset, Receipt, Source
from ..figures.passages import quotation, without_brackets
from ..scope import Scope
from .build import build_dataset
from .documents import PAGE_MARK, Document
from .notes import say
from .quoted import Locator
from .text_tables import TablePart, TextTable, select
from .values.captions import read_caption


class QuotedRow(BaseModel):
    passage: str = ""
    values: list[str | int | float | None]

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        return {"values": given} if isinstance(given, list | tuple) else given


class Extraction(BaseModel):
    relevant: bool
    text: str = ""
    tables: list[TablePart] = []
    columns: list[str] = []
    rows: list[QuotedRow] = []
    unit: str = Field(default="", description='Words such as "In millions", quoted')


def datasets_of(
    scope: Scope,
    document: Document,
    tables: list[TextTable],
    source: Source,
    replies: Sequence[Extraction],
) -> list[Dataset]:
    """One for each kind of table that was named, and one for the rows read from prose."""
    stated = next(filter(None, (_located(reply.unit, document.text) for reply in replies)), "")
    made = [
        (title, headers, rows, [source], above if read_caption(above) else stated)
        for title, headers, rows, above in _copied(document, tables, replies)
    ]
    if columns := next((reply.columns for reply in replies if reply.rows), None):
        rows, sources = _quoted(scope, document, tables, source, columns, replies)
        made += [("", columns, rows, sources, stated)] * bool(rows)
    today, language = scope.now().date(), scope.language
    return [
        build_dataset(
            title * (len(made) > 1),
            headers,
            rows,
            sources,
            today=today,
            language=language,
            stated_unit=unit,
            # Where code cannot tell which columns it is for, readers are at least told of it.
            notes=[say(language, "stated", unit)] if unit and not read_caption(unit) else [],
        )
        for title, headers, rows, sources, unit in made
    ]


def _located(quote: str, text: str) -> str:
    """The source's own sentence that holds the quote, with any exception that it makes."""
    pattern = quotation(without_brackets(quote))
    if not (match := pattern and pattern.search(text)):
        return ""
    start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - 20)
    return (
        text[start : match.end()] + re.split(r"\n|。|\. ", text[match.end() : match.end() + 200])[0]
    )


def _copied(
    document: Document, tables: list[TextTable], replies: Sequence[Extraction]
) -> Iterator[tuple[str, list[str], list[list[Receipt]], str]]:
    """Each table's title, headers and cells, and the lines above it."""
    named: dict[TextTable, tuple[set[int], set[int]]] = {}
    for part in (part for reply in replies for part in reply.tables):
        for table, rows, columns in select(part, tables, document.text):
            own_rows, own_columns = named.setdefault(table, (set(), set()))
            own_rows.update(rows)
            own_columns.update(columns)
    for table, (rows, columns) in sorted(named.items(), key=lambda item: item[0].start):
        places = sorted(columns)
        cells = [[Receipt(0, table.body[row][c]) for c in places] for row in sorted(rows)]
        title = table.above.rpartition("\n")[2].strip("# ")[:80]
        if cells:
            yield title, [table.headers[c] for c in places], cells, table.above


def _quoted(
    scope: Scope,
    document: Document,
    tables: list[TextTable],
    source: Source,
    columns: list[str],
    replies: Sequence[Extraction],
) -> tuple[list[list[Receipt]], list[Source]]:
    """The rows' receipts, and their sources: for a PDF, one for each page."""
    rows = [row for reply in replies for row in _aligned(reply, columns)]
    locator = Locator(document, tables, columns, [values for values, _ in rows])
    starts, at = [], 0
    for number in range(1, len(document.pages) + 1):
        starts.append(at := max(at, document.text.find(PAGE_MARK.format(number), at)))
    sources, places = [source], {0: 0}

    def receipt(text: str, at: int | None) -> Receipt:
        if (page := bisect_right(starts, at) if at else 0) not in places:
            places[page] = len(sources)
            location = f"{source.location.partition('#')[0]}#page={page}"
            title = say(scope.language, "page", source.title or source.location, page)
            sources.append(source.model_copy(update={"location": location, "title": title}))
        return Receipt(places[page], text, at is not None)

    return [[receipt(*found) for found in locator.locate(*row)] for row in rows], sources


def _aligned(reply: Extraction, columns: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """Each row's values and passage: by name where the names agree, or else by place."""
    places = [reply.columns.index(name) if name in reply.columns else None for name in columns]
    if None in places and len(reply.columns) == len(columns):
        places = list(range(len(columns)))
    for row in reply.rows:
        given = (None if place is None else row.values[place] for place in places)
        if any(values := ["" if value is None else str(value).strip() for value in given]):
            yield values, row.passage
