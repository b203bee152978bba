"""A job does one sub-task for every row of a dataset. These are its entries in the journal."""

import time
from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from .datasets import Receipt, Source
from .journal import Entry
from .language import Language
from .procedures import Loop

MAX_ROWS = 50_000
STATUS, NOTE = "Status", "Note"
"""These are the last two columns of a job's result."""

RowStatus = Literal["done", "failed", "unknown", "skipped"]
StopReason = Literal["refused", "stopped", "corrected"]
JobKey = tuple[str, str]
"""A run's id and a sub-task's."""


class Job(Entry):
    """A job has been set up. The entry stands at its sub-task."""

    kind = "job"
    agent: str
    goal: str
    """The sub-task, with a blank for each column that it names."""
    loop: Loop
    title: str
    rows: int
    language: Language
    values: dict[str, str] = Field(default={})
    """A replay's parameters."""
    is_replay: bool = False
    has_model: bool = True
    retries: list[JobKey] = Field(default=[])
    """The earlier jobs whose rows it takes over, oldest first. It does only what they left."""
    heard: int = 0
    """How many corrections the user had sent. A later one takes the job back to the planner."""


class RowSent(Entry):
    """Something is about to be sent for the row. From here on, code never starts it afresh."""

    kind = "row sent"


class RowSettled(Entry):
    """A row's outcome. It stands at the job's sub-task and the row."""

    kind = "row"
    status: RowStatus
    note: str = ""
    cells: list[Receipt] = Field(default=[])
    """One for each field, or none. Each points into `sources`."""
    sources: list[Source] = Field(default=[])
    by_code: bool = False
    task: str = ""
    """The sub-task in which the model did it."""
    sent: bool = False
    alarming: bool = False
    """It is a failure of the kind that makes the job ask, if three come in a row."""
    round: int = 0
    """How many ways had been withdrawn by then."""
    at: int = Field(default_factory=time.time_ns)

    @property
    def label(self) -> str:
        return f"{self.round:03}"

    def stands(self, withdrawals: int) -> bool:
        """What code read by a way that was later withdrawn must be read again."""
        return self.round == withdrawals or self.sent or not self.by_code


class Withdrawn(Entry):
    """The model disagreed with a way that code had been using."""

    kind = "withdrawn"
    number: int
    row: int

    @property
    def label(self) -> str:
        return f"{self.number:03}"


class FailuresTold(Entry):
    """The user has been told of several failures in a row, and asked whether to carry on."""

    kind = "failures told"
    question: str

    @property
    def label(self) -> str:
        return self.question


class JobStopped(Entry):
    """The job is to end although rows are left."""

    kind = "job stopped"
    why: StopReason


class Tally(BaseModel):
    done: int = 0
    failed: int = 0
    unknown: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, counts: Counter[RowStatus]) -> "Tally":
        return cls(**{str(status): count for status, count in counts.items()})

    @property
    def all_done(self) -> bool:
        return not (self.failed or self.unknown or self.skipped)


class JobEnded(Entry):
    """A job's rows have been gathered into a dataset."""

    kind = "job ended"
    job: JobKey
    """It names another run if that one stopped before it could gather its rows."""
    result: str
    tally: Tally
    loop: Loop
    """The job's loop, with what was learnt."""
