"""A page as text, with the elements that hold each part of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

CONTROL = "control"
ADDRESS = "url"
TITLE = "title"
"""These tags mark what a form's field holds, and the two lines that stand above a page's text."""
MENU = "~menu"
"""This is among the classes of a field that always holds one of its options."""


class Box(NamedTuple):
    """An element with text in it. A tuple, because a page has thousands."""

    start: int
    end: int
    tag: str
    classes: str = ""
    parent: int = -1
    label: str = ""
    """What the markup itself calls its text: a term, a header cell or a form's label."""
    row: str = ""
    """The first cell of its row, in a table whose columns have headers."""
    heading: int = -1
    """The box of the heading that it stands under."""


@dataclass
class Page:
    url: str = ""
    title: str = ""
    text: str = ""
    """It has a line for each block, and single spaces."""
    boxes: list[Box] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    """The labels of its form fields, empty ones too."""
    fetches: int = 0
    """How many answers its scripts have fetched from its own site."""
    status: int = 200
    """The HTTP status, or 0 if the page did not load."""

    def text_of(self, box: Box) -> str:
        return self.text[box.start : box.end]
