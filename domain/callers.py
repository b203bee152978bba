"""A run as another program, often with a model reading along, is told of it."""

from pydantic import Field

from .datasets import Column, Value
from .figures import Figure
from .runs import Status, Wire
from .views import FileView, SourceView

CALLED_BY = "handiwork/calledBy"
"""Under this key a call's metadata lists the runs that have led to it, which shows a loop."""


class OpenQuestion(Wire):
    id: str
    text: str


class DatasetPage(Wire):
    id: str
    title: str
    columns: list[Column]
    row_count: int
    complete: bool = Field(description="False if it is known to lack rows. `notes` says why.")
    notes: list[str]
    offset: int
    rows: list[list[Value]]
    next_offset: int | None = Field(description="Where the next page starts. Null on the last.")
    unverified: list[list[int]] = Field(
        description="The [row, column] in this page of each cell that code found in no source."
    )
    sources: list[SourceView] = Field(description="Where this page's cells came from.")


class DeliveredFile(FileView):
    path: str | None = Field(default=None, description="Only for a caller on the same machine.")


class RunReport(Wire):
    run_id: str
    session_id: str
    status: Status = Field(description="Only `completed` means that the errand was done in full.")
    advice: str | None = Field(description="What to do next, if the run has not ended.")
    answer: str | None
    error: str | None
    figures: list[Figure] = Field(description="Only a `confirmed` one was checked by code.")
    questions: list[OpenQuestion]
    approvals: list[OpenQuestion] = Field(description="Only a person can grant these, at `url`.")
    datasets: list[DatasetPage] = Field(description="The newest three have their first rows.")
    files: list[DeliveredFile]
    url: str = Field(description="The run in the web UI.")
