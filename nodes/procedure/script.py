"""What the interpreter asks of a procedure that is being run."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple, Protocol

from ...domain.actions import Call
from ...domain.journal import Performed, Place
from ...domain.state import Assignment, SubTask
from ...tools.action import Action
from ...tools.environment import Environment
from ..context import RunContext


class ProcedureState(Assignment, total=False):
    at: int
    """The step that is in hand, counted from 0."""
    step: int
    """How many actions have been chosen. It gives each a place of its own in the journal."""
    turn: Literal["act", "holds", "fails", "needs_person", "repair", "ended"]
    call: dict[str, Any] | None
    problem: str | None
    """Why the step that is in hand cannot be done, or did not hold."""
    repair: SubTask | None
    prompt: dict[str, Any] | None


class Act(NamedTuple):
    """The step `at` is this call, pointed at the present page."""

    at: int
    call: Call
    step: int | None = None
    """The action's number within its task, if the script keeps that count itself."""


class AimAgain(Exception):
    """The action touched nothing, so the same step is to be chosen afresh."""


class Misfit(NamedTuple):
    """Code cannot do the step `at` for certain."""

    at: int
    problem: str


class Stage(NamedTuple):
    """Everything that `perform` needs besides the call."""

    environment: Environment
    action: Action
    place: Place
    event_step: int | None
    """None keeps the action out of the event stream."""


class Script(Protocol):
    """A procedure with its values filled in. After a crash, any method may be called again."""

    async def choose(self, at: int) -> Act | Misfit | None:
        """Return the first action from the step `at` on, or None when there is no more to do.

        Steps that only read, or that are to be skipped, are dealt with on the way.
        """
        ...

    async def stage(self, call: Call, step: int) -> Stage: ...

    async def check(self, at: int, place: Place, result: Performed) -> None:
        """Raise ActionError or AimAgain, unless the action did what the step is for."""
        ...

    async def brief(self, at: int, problem: str) -> SubTask | None:
        """Return the sub-task in which the model repairs the step, or None to end here."""
        ...

    async def review(self, at: int, repair: SubTask) -> int | None:
        """Judge a finished repair, and return the step to go on from, or None to end here."""
        ...


ScriptSource = Callable[[SubTask, RunContext], Awaitable[Script]]
