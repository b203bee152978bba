"""Datasets: typed rows in which every cell has a receipt."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from .runs import Wire

Value = str | int | float | None
"""A cell. Dates are ISO 8601 strings; an empty cell is None."""

ColumnType = Literal["text", "number", "date", "url", "image"]
SourceKind = Literal["page", "file", "tool", "query", "user", "model"]
_RESULTS_SHOWN = 5


class Source(BaseModel):
    """Where cells came from."""

    kind: SourceKind
    location: str = ""
    """The URL, the file's name, the tool's name, or for a query its SQL."""
    title: str = ""
    fetched_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    snapshot: str | None = None
    """The id of the stored text, as it stood when it was read."""
    inputs: list[str] = []
    """For a query or a judgement: the datasets that it read."""


class Receipt(NamedTuple):
    """One cell's origin. A tuple, because a dataset holds as many of these as it has cells."""

    source: int
    """An index into `Dataset.sources`."""
    text: str
    """The text as it stood in the source."""
    verified: bool = True
    """False unless code read or found the value in the source, or computed it from such values."""


as_receipt: Callable[[Iterable[Any]], Receipt] = partial(tuple.__new__, Receipt)
"""Make a receipt from all three of its fields, several times faster than its constructor does."""


class Column(BaseModel):
    name: str
    type: ColumnType = "text"
    unit: str | None = None
    """What the values count, with any multiple: `%`, `亿元`, `million USD`."""
    origin: Literal["source", "computed", "user", "model"] = "source"
    note: str | None = None
    """What a reader should know, such as why the values stayed text."""


class Dataset(BaseModel):
    id: str = ""
    """`d1`, `d2`, … within a session, given by the store. Also the table's name in `query`."""
    title: str
    columns: list[Column]
    rows: list[list[Value]]
    receipts: list[list[Receipt]]
    """The same shape as `rows`."""
    sources: list[Source]
    notes: list[str] = []
    """What a reader should know about the whole: why collecting stopped, what was left out."""
    complete: bool = True
    """False if it is known to lack rows that were asked for; `notes` says why."""
    totals: list[int] = []
    """The rows that sum up or average other rows, by their place in `rows`."""

    def outline(self) -> "DatasetOutline":
        return DatasetOutline(
            id=self.id,
            title=self.title,
            columns=self.columns,
            row_count=len(self.rows),
            sample=self.rows if len(self.rows) <= 7 else self.rows[:3] + self.rows[-1:],
            unverified=sum(
                self.sources[receipt.source].kind not in ("model", "user")
                for row in self.receipts
                for receipt in row
                if not receipt.verified
            ),
            notes=self.notes,
            origin=self.sources[0].location[:300] if self.sources else "",
            complete=self.complete,
            inputs=[name for s in self.sources[:1] if s.kind == "query" for name in s.inputs],
        )


class DatasetOutline(BaseModel):
    """All that a prompt or a listing needs to know about a dataset."""

    id: str
    title: str
    columns: list[Column]
    row_count: int
    sample: list[list[Value]]
    """All of up to seven rows; otherwise the first three and the last."""
    unverified: int
    """Cells that claim a source in which code did not find them."""
    notes: list[str]
    complete: bool
    origin: str = ""
    """Of its first source: a URL, a file's name or a query."""
    inputs: list[str] = []
    """For the result of a query: the datasets that it read."""


def still_relevant(outlines: Sequence[DatasetOutline]) -> list[DatasetOutline]:
    """Leave out what a later dataset repeats, and the results of queries that have served.

    A result has served once a later query has read it, or five newer results stand beside it. An
    empty one has served as soon as any other dataset follows. The order stays oldest first.
    """
    kept: list[DatasetOutline] = []
    read: set[str] = set()
    seen: set[str] = set()
    for outline in reversed(outlines):
        content = outline.model_dump_json(exclude={"id"})
        newer = sum(bool(other.inputs) for other in kept)
        served = outline.id in read or newer >= _RESULTS_SHOWN or (kept and not outline.row_count)
        if content not in seen and not (outline.inputs and served):
            kept.append(outline)
        seen.add(content)
        read.update(outline.inputs)
    return kept[::-1]


class Snapshot(Wire):
    """Text that a run saw, with secrets masked."""

    id: str
    location: str
    title: str
    fetched_at: datetime
    text: str
