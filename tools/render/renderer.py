"""What every renderer is given, and what it is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ...domain.actions import ActionResult
from ...domain.datasets import DatasetOutline
from ...domain.journal import Place
from ..scope import Scope


@dataclass(frozen=True)
class Brief:
    place: Place
    """Where the model's replies are kept in the journal."""
    sub_task: str
    findings: str
    """Earlier sub-tasks' results and the conversation so far, fenced and ready for a prompt."""
    datasets: list[DatasetOutline]
    """The session's, oldest first."""
    spec: dict[str, Any] | None = None
    """With a recipe's spec no model is asked, and one that does not fit raises SpecError."""


Printer = Callable[[str], Awaitable[bytes]]
"""Turns HTML into PDF."""

Renderer = Callable[[Scope, Brief, Printer], Awaitable[ActionResult]]
