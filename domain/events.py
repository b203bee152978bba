"""What a run tells those who follow it: one tagged union, and the form in which it is sent."""

from contextvars import ContextVar
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from .figures import Figure
from .runs import Prompt, Status, Wire

EventType = Literal["analysis", "execution", "supervision", "summary", "error", "complete"]

CURRENT_NODE = ContextVar[str | None]("node", default=None)
"""The graph's node that is running. None is, when an attempt's end is told."""


class _Note(Wire):
    """An event before the log has numbered it. The fields that a subclass adds are its `data`."""

    type: ClassVar[EventType] = "execution"
    completed: ClassVar[bool] = False
    step: int = 0
    content: str = ""
    node: str | None = Field(default_factory=CURRENT_NODE.get)

    def data(self) -> dict[str, Any]:
        given = self.model_fields_set - {"sub_type", "step", "content"}
        given |= {"node"} if self.node else set()
        return self.model_dump(mode="json", by_alias=True, include=given)


class Analysis(_Note):
    type = "analysis"
    sub_type: Literal[
        "analysis_status", "analysis_history", "analysis_strategy", "analysis_task_status"
    ]


class PlanProgress(_Note):
    type = "analysis"
    sub_type: Literal["analysis_progress"] = "analysis_progress"
    percent: int


class UserMessage(_Note):
    type = "analysis"
    sub_type: Literal["user_message"] = "user_message"
    node: str | None = "human"
    text: str


class TaskStarted(_Note):
    sub_type: Literal["execution_target"] = "execution_target"
    task: str
    agent: str
    max_step: int


class _OfStep(_Note):
    task: str
    task_step: int = Field(serialization_alias="step")
    """The sub-task's own step. `step` is that of the outermost loop."""


class StepDecided(_OfStep):
    sub_type: Literal["execution_process"] = "execution_process"
    actions: list[dict[str, str]]
    url: str = ""
    screenshot: str | None = None
    targets: list[Any] = Field(default_factory=list)


class ActionEnded(_OfStep):
    sub_type: Literal["execution_result"] = "execution_result"
    position: int
    action: str
    error: bool


class TaskEnded(_Note):
    sub_type: Literal["execution_quality"] = "execution_quality"
    task: str
    success: bool
    steps: int


class RowsProgress(_Note):
    sub_type: Literal["rows_progress"] = "rows_progress"
    task: str
    dataset: str
    """The id under which the rows so far can be read."""
    total: int
    done: int
    failed: int
    unknown: int
    seconds_left: int | None


class DatasetMade(_Note):
    sub_type: Literal["dataset"] = "dataset"
    task: str
    id: str
    rows: int


class FileMade(_Note):
    sub_type: Literal["artifact"] = "artifact"
    task: str
    id: str
    name: str
    title: str
    media_type: str
    url: str


class PersonAsked(_Note, Prompt):
    sub_type: Literal["question", "approval"]
    node: str | None = "human"


class PersonAnswered(_Note):
    sub_type: Literal["answered"] = "answered"
    id: str
    approve: bool | None


class WarningGiven(_Note):
    sub_type: Literal["warning"] = "warning"


class AnswerDelta(_Note):
    sub_type: Literal["answer_delta"] = "answer_delta"
    offset: int


class _Supervision(_Note):
    type = "supervision"
    tasks: list[str]


class Review(_Supervision):
    sub_type: Literal["assessment", "issues", "suggestions"]


class ReviewScore(_Supervision):
    sub_type: Literal["score"] = "score"
    score: int


class ReviewOutcome(_Supervision):
    sub_type: Literal["pass"] = "pass"
    passed: bool


class SummaryPart(_Note):
    type = "summary"
    sub_type: Literal["completed_work", "incomplete_reasons", "evaluation"]


class FinalAnswer(_Note):
    type = "summary"
    completed = True
    sub_type: Literal["summary_overview"] = "summary_overview"
    status: Status
    figures: list[Figure] = Field(default_factory=list)
    flagged: list[str]
    result: Any
    replay: dict[str, Any] | None = None


class Failure(_Note):
    type = "error"
    completed = True
    sub_type: ClassVar[None] = None


class AttemptEnded(_Note):
    type = "complete"
    completed = True
    sub_type: ClassVar[None] = None
    status: Status


Note = (
    Annotated[
        Analysis
        | PlanProgress
        | UserMessage
        | TaskStarted
        | StepDecided
        | ActionEnded
        | TaskEnded
        | RowsProgress
        | DatasetMade
        | FileMade
        | PersonAsked
        | PersonAnswered
        | WarningGiven
        | AnswerDelta
        | Review
        | ReviewScore
        | ReviewOutcome
        | SummaryPart
        | FinalAnswer,
        Field(discriminator="sub_type"),
    ]
    | Failure
    | AttemptEnded
)


class Event(Wire):
    type: EventType
    sub_type: str | None
    step: int
    content: str = Field(description="Markdown.")
    completed: bool
    timestamp: int = Field(description="Milliseconds since 1970.")
    session_id: str
    run_id: str
    seq: int = Field(description="Counts from 1 without gaps. Also the SSE id.")
    data: dict[str, Any]


class Logged(NamedTuple):
    """An event as it is stored and sent: one line of JSON."""

    seq: int
    json: str

    def parse(self) -> Event:
        return Event.model_validate_json(self.json)
