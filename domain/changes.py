"""How a dataset differs from the one that was made last time."""

from typing import Any

from pydantic import Field

from .runs import Wire


class CellChange(Wire):
    row: str
    column: str
    before: Any
    after: Any


class Changes(Wire):
    dataset: str
    title: str
    rows: int
    added: int
    removed: int
    changed: int = Field(description="Rows that are still there, with other values.")
    added_rows: list[str] = Field(
        description="The first few, each by its key. So are the next two."
    )
    removed_rows: list[str]
    cells: list[CellChange]

    @property
    def differs(self) -> bool:
        return bool(self.added or self.removed or self.changed)
