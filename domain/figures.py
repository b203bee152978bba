"""The figures of an answer or a document, and how far code can vouch for each."""

from typing import Literal

from pydantic import ConfigDict, Field

from .runs import Wire

FigureState = Literal["confirmed", "flagged", "unchecked"]


class _Address(Wire):
    model_config = ConfigDict(frozen=True)  # Addresses are kept in sets.


class CellAddress(_Address):
    """A cell, by positions that count from 0. Without a row it is the whole column."""

    dataset: str
    row: int | None
    column: int


class PassageAddress(_Address):
    """A figure in a snapshot's text, by offsets that count Unicode code points."""

    snapshot: str
    start: int
    end: int


class FigureReceipt(Wire):
    """What code read to arrive at a figure."""

    value: str
    """What the sources give, with its unit."""
    formula: str = ""
    """The calculation in words. It is empty where the figure was only read."""
    cells: list[CellAddress] = Field(default_factory=list)
    passages: list[PassageAddress] = Field(default_factory=list)


class Figure(Wire):
    text: str
    state: FigureState
    start: int
    end: int
    """The figure stands at `start:end` of its text, counted in Unicode code points."""
    bound: bool = False
    """Code printed it, so the model never typed it."""
    reason: str = ""
    """Why it is not confirmed, in the user's language."""
    receipt: FigureReceipt | None = None
