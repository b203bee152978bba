"""What the suites, the runner and the judges hand to each other."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any, Protocol


class EvaluationError(Exception):
    """The evaluation itself cannot go on. It says nothing about the agent."""


class Missing(EvaluationError):
    def __init__(self, what: str, command: str) -> None:
        super().__init__(f"{what} is not installed. Install it with: {command}")


@dataclass(frozen=True)
class Outcome:
    """What a run handed back."""

    status: str
    answer: str = ""
    pages: list[str] = field(default_factory=list)
    """Its HTML artifacts."""
    tables: list[list[list[str]]] = field(default_factory=list)
    """The rows of each of its datasets, as text."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Its other artifacts, by name."""


@dataclass(frozen=True)
class Run:
    id: str | None
    outcome: Outcome
    error: str | None
    steps: int
    usage: dict[str, Any]
    stopped: str | None = None
    """Why the evaluation stopped it."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str
    reward: float | None = None


class Ending(Event):
    """This is set when an episode is over."""

    hold_seconds: float = 0
    """How long its page is then kept waiting."""


@dataclass(frozen=True)
class Trial:
    """A task whose sites are up."""

    message: str
    judge: Callable[[Outcome], Verdict]
    agent: str = "browser"
    max_step: int | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    replay: Callable[[], "Trial"] | None = None
    """This changes the data, and gives the trial that the run's recipe must then pass."""
    url: str | None = None
    """An episode's page."""
    over: Ending = field(default_factory=Ending)

    def then(self, replay: Callable[[], "Trial"]) -> "Trial":
        return replace(self, replay=replay)


class Player(Protocol):
    def run(self, trial: Trial) -> Run: ...


Task = Callable[[int], AbstractContextManager[Trial]]
"""From a seed."""
