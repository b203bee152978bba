"""A run: what was asked, where it stands, and what came of it."""

import uuid
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from .errors import InvalidInput

Status = Literal[
    "queued", "running", "waiting", "interrupted", "completed", "incomplete", "failed", "cancelled"
]
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("waiting", "interrupted", "failed")
Signal = Literal["cancel", "pause"]

MAX_MESSAGE_CHARACTERS = 100_000


class Wire(BaseModel):
    """A type that callers send or receive, with camelCase names in JSON."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


W = TypeVar("W", bound=Wire)


def checked(kind: type[W], /, **fields: Any) -> W:
    """From a caller's values, of which None was not given. Raises InvalidInput."""
    try:
        return kind(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(".".join(map(str, first["loc"])), first["msg"]) from None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def known_zone(zone: str) -> str:
    try:
        return ZoneInfo(zone).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{zone!r} is not a time zone such as Asia/Shanghai") from None


Text = Annotated[str, Field(max_length=MAX_MESSAGE_CHARACTERS), AfterValidator(_not_blank)]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]


class RunRequest(Wire):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    message: Text = Field(description="The errand, in Chinese or English.")
    ai_agent_id: Name = Field(default="auto", description="A stored agent profile.")
    session_id: Name = Field(
        default_factory=lambda: f"session_{uuid.uuid4().hex}",
        description="Runs of one session share memory, datasets and files.",
    )
    max_step: int | None = Field(
        default=None, ge=1, le=100, description="Bounds the profile's outermost loop."
    )
    files: list[Name] = Field(default=[], max_length=50, description="Ids of uploaded files.")
    browser_profile: Name | None = Field(
        default=None, description="Whose logins to use. `clean` has none and keeps none."
    )
    result_schema: dict[str, Any] | None = Field(
        default=None, description="A JSON Schema that the run's `result` will fit."
    )
    recipe: Name | None = Field(
        default=None, description="A stored recipe to replay. Its errand replaces `message`."
    )
    parameters: dict[Name, Annotated[str, Field(max_length=2000)]] = Field(
        default={}, max_length=50, description="Values for the recipe's parameters."
    )
    time_zone: Annotated[str, AfterValidator(known_zone)] | None = Field(
        default=None, description="The IANA time zone by which the run tells the date."
    )
    called_by: list[Name] = Field(
        default=[], max_length=8, description="The runs, on other servers, that led to this one."
    )


class Prompt(Wire):
    """Something that a run needs from a person before it can go on."""

    id: str
    kind: Literal["question", "approval"]
    text: str
    task: str = Field(default="", description="The sub-task that is asking.")
    details: dict[str, Any] = {}


class Answer(Wire):
    answer: str | None = Field(default=None, max_length=MAX_MESSAGE_CHARACTERS)
    approve: bool | None = None
    allow_form: bool = False
    """With `approve`, the same form is sent unasked for the rest of the run."""


class Outcome(Wire):
    """How the latest attempt ended."""

    answer: str | None = None
    result: Any = None
    error: str | None = None
    questions: list[Prompt] = []


class Run(BaseModel):
    id: str
    status: Status
    request: RunRequest
    outcome: Outcome
    attempt: int
    signal: Signal | None = None
    """What a person has asked of the present attempt, from whichever process."""
    last_seq: int
    created_ms: int
    updated_ms: int


class ResumeRequest(Wire):
    answer: str | None = Field(
        default=None, max_length=MAX_MESSAGE_CHARACTERS, description="For the only open question."
    )
    answers: dict[str, Answer] = Field(default={}, description="By question id.")
