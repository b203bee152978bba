"""A procedure is typed steps with bindings. A recipe stores one, and `for_each` learns one.

Recipe files hold these types, so a value that fitted them once must always fit.
"""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from .actions import split_row_prefix

BLANK = re.compile(r"\$\$|\$\{([^{}]*)\}")
"""`${name}` stands for a value, `${name|format}` for it reformatted, and `$$` for a dollar sign."""
TODAY = re.compile(r"today([+-]\d{1,4})?")
READ = "read"
"""What a step that reads fields has in the place of an action's name."""

Variable = Annotated[str, Field(pattern=r"^\w{1,40}$")]
Part = Literal["element", "next", "to", "focus", "point", "dialog"]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )


class Element(Strict):
    role: str
    name: str = ""
    context: str = Field(default="", description="Its row, form or heading.")
    in_row: bool = Field(default=False, description="Whether `context` identifies its row.")
    frame: str = ""
    origin: str = ""
    form: list[str] = Field(default=[], description="Filled fields that its form must have.")

    _converted = model_validator(mode="before")(split_row_prefix)


class Expected(Strict):
    """A dataset that a step makes."""

    columns: dict[str, str] = Field(description="Each one's type, such as `number (mm)`, or `any`.")
    rows: int | None = Field(default=None, ge=0, description="How many it had when recorded.")
    page_rows: int | None = Field(default=None, ge=0, description="How many filled its first page.")
    partial: bool = Field(default=False, description="Whether it may lack rows.")


class Outputs(Strict):
    makes: dict[Variable, Expected] = {}
    gives: list[Variable] = Field(default=[], description="Names for its files, or for an answer.")


class Step(Outputs):
    do: str = Field(min_length=1, max_length=200, description="An action's name, or `render`.")
    arguments: dict[str, JsonValue] = Field(default={}, alias="with")
    find: dict[Part, Element] = {}
    title_has: list[str] = Field(default=[], description="Words of the page's title.")
    fields: dict[str, list[str]] = Field(default={}, description="For cards: each column's slots.")
    slots: list[str] = Field(default=[], description="For cards: the slots that most of them had.")
    risk: str | None = Field(default=None, description="Why it needed approval when recorded.")
    optional: bool = Field(default=False, description="Skipped if its element is not there.")
    assumes: dict[Variable, str] = Field(default={}, description="It holds for these values only.")
    needs_model: Literal["to read", "to write", "to choose"] | None = None


class Binding(Strict):
    """One explanation of where a step's value comes from."""

    text: str | None = Field(default=None, description="With blanks for the row's cells.")
    within: bool = Field(default=False, description="An element need only contain the text.")
    column: str | None = Field(default=None, description="The cell that `cases` go by.")
    cases: dict[str, str | None] = Field(
        default={}, description="These come before `text`. Null leaves the step out."
    )


class RowStep(Step):
    """A step that is done for each row."""

    binds: dict[str, list[Binding]] = Field(
        default={},
        description="For an argument, or for `element.name`, `element.context` or `ticked`: every "
        "explanation that fits the rows seen. A row on which they part goes to the model.",
    )
    enters: bool = Field(default=False, description="It gives a field of a form its value.")
    holds: list[Binding] | None = Field(
        default=None, description="What the field then shows, if that is not what was entered."
    )
    seen: list[Binding] = Field(
        default=[], description="What a page must have shown, as the value may be copied from it."
    )
    sends: bool = Field(default=False, description="It may change something, so it is done once.")
    form: str | None = Field(default=None, description="The form that it sends.")
    others: dict[str, str | None] = Field(
        default={}, description="What its form's other fields hold. Null stands for anything."
    )
    controls: list[str] | None = Field(
        default=None, description="The fields that its page may have, unless they vary."
    )
    reads: list[str] = Field(default=[], description="The fields that a `read` step finds.")


class Way(Strict):
    """The steps by which rows of one kind are done."""

    steps: list[RowStep] = Field(min_length=1, max_length=500)
    only: dict[str, list[str]] = Field(
        default={}, description="It holds only for rows that have one of these in each column."
    )
    patient: bool = Field(default=False, description="Its pages are slow to fill themselves in.")

    @property
    def sends(self) -> bool:
        return any(step.sends for step in self.steps)


class Spot(Strict):
    """Where a value stands on a page. It must fit in every respect, and in one place only."""

    tag: str
    label: str = Field(default="", description="Its term, header cell or form label.")
    marks: list[str] = Field(default=[], description="Its classes, surroundings, row and heading.")
    before: str = Field(default="", description="How the text before its element ends.")
    after: str = Field(default="", description="How the text after its element begins.")
    lead: str = Field(default="\n", description="The words in its element that lead up to it.")
    tail: str = Field(default="\n", description="Those that follow. A line break is the edge.")
    shape: str = Field(default="", description="Such as `# kg`. `*#*` is any text with a digit.")


class Layout(Strict):
    """Where a field stands on pages of one kind."""

    spots: list[Spot] = Field(min_length=1, description="All of them must give the same value.")
    needs: list[str] = Field(default=[], description="Lines that such a page has.")
    unless: list[str] = Field(default=[], description="Lines that such a page lacks.")
    trusted: bool = Field(default=True, description="If not, it can only object to another.")


class FieldMap(Strict):
    """How one field is read."""

    layouts: list[Layout] = []
    lacking: list[str] | None = Field(
        default=None, description="If some pages do not have it, the lines that all of those have."
    )
    empty: list[str] = Field(default=[], description="Texts that stand for no value.")
    pending: list[str] = Field(default=[], description="Texts that stand until the value comes.")
    known: list[str] = Field(default=[], description="The labels of look-alikes that were seen.")


class RowEnding(Strict):
    """The evidence on which a row is called done or failed. `#` stands for any number or code."""

    success: bool
    sent: bool = Field(default=False, description="It follows a step that sends.")
    status: int | None = Field(default=200, description="The HTTP status; 0 if nothing loaded.")
    url: str | None = None
    writes: list[str] = Field(default=[], description="The requests that were accepted.")
    fetches: int = Field(default=0, description="The answers that its page must have fetched.")
    says: list[str] = Field(default=[], description="Sentences that must have appeared.")
    shows: list[str] = Field(default=[], description="Columns whose cells the page must show.")
    varying: list[str] = Field(default=[], description="Elements in which other text may appear.")
    empty: list[str] = Field(default=[], description="The empty cells of a row that is not tried.")


class Learnt(Strict):
    """What code may do for a row without the model."""

    ways: list[Way] = []
    fields: dict[str, FieldMap] = {}
    endings: list[RowEnding] = []


class Loop(Strict):
    """What makes a task one that is done for every row of a dataset."""

    dataset: str
    fields: list[str] = Field(default=[], max_length=50, description="What to find for each row.")
    max_step: int = Field(default=8, ge=1, le=100, description="For a row that the model does.")
    learnt: Learnt = Learnt()
