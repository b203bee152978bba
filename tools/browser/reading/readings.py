"""What the in-page scripts report of a table or a list of cards."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class GridCell:
    text: str = ""
    header: bool = False
    """Marked as a header, or drawn like one."""
    rows: int = 1
    """0 reaches to the end of the row group."""
    columns: int = 1
    link: str = ""
    scrambled: bool = False
    """Drawn in a font that shows other characters than the page holds."""
    state: str = ""
    """What it shows in place of words, such as a switch that is off."""
    icon: str = ""
    """What tells its unnamed picture from the others."""
    missing: bool = False
    """The grid has a place for it, but never drew it."""


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[GridCell]
    section: Literal["head", "body", "foot"] = "body"
    group: int = 0
    """Spans end where this changes."""
    advert: bool = False
    offset: int = 0
    """Pixels from the top of what scrolls, which tells equal rows of a virtual list apart."""
    pinned: Literal["top", "bottom"] | None = None
    """Where it stays while the other rows scroll."""
    opened: bool = False
    """It holds the details of the row above."""


@dataclass(frozen=True, slots=True)
class Piece:
    """One run of text, one link or one image in a card."""

    text: str
    kind: Literal["text", "link", "image"] = "text"
    path: str = ""
    """The tags from the card down to it."""
    classes: str = ""
    position: int = 0
    """Among its siblings, the empty ones included."""
    struck: bool = False
    scrambled: bool = False
    touches: bool = False
    """It follows the piece before it closely, on one line."""
    smaller: bool = False
    """Than the piece before it, as cents are."""


@dataclass(frozen=True, slots=True)
class Card:
    pieces: list[Piece]
    advert: bool = False
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Reading:
    """One look at the list. It holds rows, cards or records, as its kind says."""

    kind: Literal["table", "cards", "data"]
    title: str = ""
    url: str = ""
    page_title: str = ""
    rows: list[Row] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    records: list[list[str]] = field(default_factory=list)
    path: str = ""
    """Where the records stand in the data at `url`."""
    appended: bool = False
    """The list has only grown since the last look, and this holds just the additions."""
    virtual: bool = False
    """Its box has room for many rows that are not drawn."""
    grew: bool = False
    """More has been loaded, as opposed to drawn, since the last look."""
    at_end: bool = True
    """It scrolls no further."""
    passed_over: int = 0
    """About how many rows of a virtual list lie between the last look and this one."""
    below: int = 0
    """About how many rows its box has room for below the last one that is drawn."""


@dataclass(frozen=True, slots=True)
class Remark:
    """A short text with a figure in it, near the list."""

    text: str
    in_pager: bool = False


@dataclass(frozen=True, slots=True)
class Survey:
    """What the page says of a list. A count of 0 means that it does not say."""

    remarks: list[Remark] = field(default_factory=list)
    lead: str = ""
    """The short texts just above it, which may state its unit."""
    pager: dict[str, int] | None = None
    """The handle of an enabled control that seems to lead on."""
    sure: bool = False
    """That control can be nothing but the list's pager."""
    page: int = 0
    declared_rows: int = 0
    declared_columns: int = 0
    hidden_columns: list[str] = field(default_factory=list)
    goes_on: bool = False
    """The data itself says that there is a further page."""
