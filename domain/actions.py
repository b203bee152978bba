"""What an agent sees, asks to do, and is told afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, model_validator

from .deliverables import Deliverable

REGIONS = ("table", "list", "scrollable")
"""The roles of targets that are read or scrolled, not pressed."""

Wall = Literal["login", "verification"]
Sends = Literal["nothing", "query", "unknown", "data"]
"""What a call sends to its site. A query is a search, a filter, a turn of the page or a login."""
Aim = Literal["focus", "point", "dialog", "command"]
ReadEffect = Literal["reads", "waits", "opens", "returns", "queries", "asks", "delegates", "ends"]
WriteEffect = Literal["writes", "presses", "types", "chooses", "gathers", "edits"]
Effect = ReadEffect | WriteEffect
"""What an action does. One with a `ReadEffect` is safe to run again after a crash.

reads      It looks something up.
waits      It only scrolls or lets time pass, so leaving it out loses nothing.
opens      It opens an address, whatever page was open before.
returns    It goes back to the page before.
queries    It computes a dataset from datasets.
asks       It puts a question to the user.
delegates  It starts sub-tasks.
ends       It ends the task.

writes     It may change anything, anywhere.
presses    It presses an element, which may only follow a link.
types      It replaces the text of a field, and sends nothing.
chooses    It chooses an option of a field.
gathers    It is there to make data, though it presses a pager or runs code on the way.
edits      It changes only what Handiwork itself stores, such as the session's files.
"""
Kind = Literal[
    "tab",
    "page",
    "dialog",
    "element",
    "pressable",
    "pointable",
    "field",
    "chooser",
    "records",
    "dataset",
    "file",
    "number",
]
"""A kind of thing that an action needs, or that one of its arguments names.

A `page` is a tab's page that answers. Of its elements, a `field` takes text, a `chooser` has
options, a `pointable` one may answer to hovering or dragging, and `records` are a table, a list or
data. A `number` is one that the errand states.
"""
Present = Mapping[Kind, Sequence[int | str]]
"""The things of each kind that exist now."""


class Traits(BaseModel):
    """What an action declares about itself, so that no other code needs to know its name."""

    model_config = ConfigDict(frozen=True)

    effect: Effect = "writes"
    elements: tuple[str, ...] = ()
    """The arguments that hold an element's index."""
    aims_at: Aim | None = None
    """What a call acts on when it names no element. This is also that target's key."""
    uses_tabs: bool = False
    """It makes or names a tab, whose number depends on the actions before it."""
    needs_model: Literal["to read", "to write"] | None = None
    """Whether it asks a model itself, or its arguments are text that a model composed."""

    @property
    def reads_only(self) -> bool:
        return self.effect in get_args(ReadEffect)


def split_row_prefix(stored: Any) -> Any:
    """Convert a target of the first release, which marked a row by a prefix in `context`."""
    context = stored.get("context") if isinstance(stored, dict) else None
    if isinstance(context, str) and context.startswith("row: ") and "in_row" not in stored:
        return stored | {"context": context.removeprefix("row: "), "in_row": True}
    return stored


@dataclass(frozen=True)
class ShownElement:
    """An element as an observation shows it."""

    label: str = ""
    looks: str = ""
    """Its tag, and a word that may tell it from others where it has no label."""
    options: Sequence[str] = ()
    """The only texts that can be chosen in it, where those are known."""
    pattern: str = ""
    """A regular expression for the text of a field that takes only a date or a time."""
    is_set: bool = False
    """It shows a valid value, a tick, or that it is open, and takes no second one beside that."""
    is_plain: bool = False
    """It is an ordinary button or field, for which a second click or another button is a slip."""
    is_placed: bool = False
    """Its size is shown, so a point within it can be aimed at."""


@dataclass(frozen=True)
class Observation:
    text: str
    """Ready for the prompt: anything in it that only looks like an index is already escaped."""
    url: str = ""
    title: str = ""
    image: str | None = None
    """A data: URL, when the model is to see a screenshot."""
    wall: Wall | None = None
    """What the page demands that only a person can give."""
    present: Present = field(default_factory=dict)
    elements: Mapping[int, ShownElement] = field(default_factory=dict)
    passages: Sequence[str] = ()
    """The words of each line that it shows, without the markup of elements."""


class Call(BaseModel):
    """One action as the model asked for it. Secrets in it are still placeholders."""

    name: str
    arguments: dict[str, Any] = {}


class Target(BaseModel):
    """The thing that a call acts on, described so that it can be found again without an index."""

    role: str = ""
    name: str = ""
    context: str = ""
    """The nearby text that tells it from its look-alikes: its row, card, form or heading."""
    in_row: bool = False
    """It stands in a row or card, and `context` is the text that identifies that row."""
    frame: str = ""
    """The URL of its frame; empty in the top document."""
    origin: str = ""
    form: dict[str, str] = {}
    """What its form holds now, by label. Passwords are masked."""

    _converted = model_validator(mode="before")(split_row_prefix)


class Intent(BaseModel):
    """What code knows about a call before it runs."""

    targets: dict[str, Target] = {}
    """By the name of the argument that points at each."""
    risk: str | None = None
    """Why a person should approve it first, such as "pays"; None if nothing suggests so."""
    always_ask: bool = False
    """Approval is needed even where the user has turned approvals off."""
    sends: Sends = "nothing"
    form: str | None = None
    """The form that it sends, named alike for every record. None for a search or a login."""


class Write(BaseModel):
    """A change that an action tried to make somewhere, and whether it was accepted."""

    what: str
    """Where it went, such as "POST https://shop.example/cart"."""
    ok: bool
    detail: str = ""
    sent: dict[str, str] | None = None
    """A digest of each value that tells it from other writes. Without any, `what` alone does."""
    subject: str = ""
    """The key in `sent` of the value that names the record, if that is known."""
    rejected: bool = False
    """It was turned down for what it held, so a corrected one may take its place."""


class ActionResult(BaseModel):
    text: str
    """For the model. The loop masks, fences and shortens it, and describes new datasets."""
    error: bool = False
    changed: bool = False
    """A significant change: the rest of the batch is dropped and the agent looks again."""
    navigated: bool = False
    """That change is a page that loaded well, so actions that need no index may follow."""
    confirmed: bool = False
    """Code saw it do all that was asked, so `done` may follow even after a change."""
    datasets: list[str] = []
    files: list[str] = []
    delivers: list[Deliverable] = []
    """The kinds of page that its files hold, such as the chart within a document."""
    writes: list[Write] = []
    warnings: list[str] = []
    """For the person, shown with the final answer: a source left out, a figure not found."""
