"""The one narrow protocol through which nodes and tools get a decision."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from ..domain.journal import ReplyKey
from ..domain.usage import Role
from .schema import Schema, schema_of

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    image: str | None = None
    """A data: URL."""
    retold: str = ""
    """An earlier reply in words. A small model is told this, as it would copy the reply itself."""


@dataclass(frozen=True)
class Grammar:
    """A shape's form for an endpoint that holds its decoder to a schema."""

    guide: str
    """It stands in the prompt in the schema's place, and is the same from step to step."""
    schema: Schema
    """It allows only what can work now. No prompt holds it, so it may change at no cost."""
    closing: str = ""
    """It ends the prompt."""
    restore: Callable[[Any], Any] = lambda reply: reply
    """It turns a reply to this schema into one to the shape's own."""


@dataclass(frozen=True)
class Shape(Generic[T]):
    """The form of a reply."""

    name: str
    schema: Schema | None
    """None for plain text."""
    parse: Callable[[Any], T]
    """Raises ValueError, whose message the model is shown, if the reply will not do."""
    grammar: Callable[[], Awaitable[Grammar]] | None = None


TEXT: Shape[str] = Shape("Text", None, str)


def shape_of(model: type[M], check: Callable[[M], object] | None = None) -> Shape[M]:
    """A reply that fits a pydantic model and passes `check`, which raises ValueError if not."""

    def parse(data: Any) -> M:
        reply = model.model_validate(data)
        if check:
            check(reply)
        return reply

    return Shape(model.__name__, schema_of(model), parse)


@dataclass(frozen=True)
class Question(Generic[T]):
    role: Role
    messages: Sequence[Message]
    """One system message, first."""
    shape: Shape[T]
    key: ReplyKey | None = None
    """Its place in the run's journal. Without one, equal questions share one answer."""
    on_text: Callable[[str], Awaitable[None]] | None = None
    """Receives a plain-text reply piece by piece, as it is written."""


class Decider(Protocol):
    async def decide(self, question: Question[T]) -> T:
        """Raises a ModelError, or LimitReached."""
        ...

    def room(self, role: Role) -> int:
        """How many tokens a question's messages and schema may take together."""
        ...
