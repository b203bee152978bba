"""A lesson is what the model did for one row, and what it saw."""

from pydantic import BaseModel

from ...domain.actions import Call, Intent, Target, Traits, Write
from ...domain.errors import ActionError
from ...domain.pages import Page
from .formats import Cell

TODAY = "today"
"""A lesson's row also has the day on which it was done, under this name."""


class TakenAction(BaseModel):
    """An action that ran."""

    call: Call
    traits: Traits
    intent: Intent = Intent()
    writes: list[Write] = []
    failed: bool = False
    page: int = 0
    """The last of the lesson's pages that was seen before it."""

    @property
    def target(self) -> Target:
        return next(iter(self.intent.targets.values()), Target())


class Lesson(BaseModel):
    row: dict[str, Cell]
    """The cells that the sub-task names."""
    goal: str = ""
    """The sub-task, as the model was given it."""
    actions: list[TakenAction]
    pages: list[Page]
    success: bool
    values: dict[str, str | None] = {}
    """The text of each field, as the model gave it."""
    disputes: bool = False
    """Code had read the row first, and had got other values."""


class Unsure(ActionError):
    """Waiting will not help: only the model can say which reading is meant."""
