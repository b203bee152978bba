"""The typed entries of a run's journal, and the places at which they stand."""

import hashlib
import time
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from .actions import ActionResult, Call, Intent
from .deliverables import Deliverable
from .runs import Answer
from .state import SubTask

PLANNER = "plan"
ATTACHMENTS = "attachments"
"""These two take the place of a sub-task's id, for work that belongs to no sub-task."""


class Place(NamedTuple):
    """Where an entry stands in a run. What does not apply to the entry keeps its default."""

    task: str = ""
    step: int = 0
    position: int = 0
    """The action's position among those of its step."""
    row: int = 0
    """The row of a job that is done for every row, counted from 1."""

    @property
    def id(self) -> str:
        """A name for questions and files. Nothing reads the place back from it."""
        return f"{self.task}{f'r{self.row}' * bool(self.row)}.{self.step}.{self.position}"

    @property
    def of_step(self) -> "Place":
        """The place of the decision that the action belongs to."""
        return self._replace(position=0)


RUN = Place()
"""The place of entries about the run as a whole."""


class Entry(BaseModel):
    """A fact about a run. It is recorded once, and never changed."""

    kind: ClassVar[str]
    """The name under which it is stored. Once released, it stays."""

    @property
    def label(self) -> str:
        """What tells it from other entries of its kind at the same place."""
        return ""


class Errand(Entry):
    """The user's message as prompts show it, with the earlier turns and the attachments."""

    kind = "errand"
    text: str


class Begun(Entry):
    """The user has been told that work has begun."""

    kind = "begun"


class UserInput(Entry):
    """The user sent a correction, or used the run's browser, while the run was under way."""

    kind = "input"
    message: str | None = None
    """The correction. It is None if the user acted in the browser."""


class Closed(Entry):
    """The run takes no more corrections."""

    kind = "closed"


class Trusted(Entry):
    """Words of the user's own, which open the hosts that they name."""

    kind = "trusted"
    text: str

    @property
    def label(self) -> str:
        return digest(self.text)


class Warned(Entry):
    """The user has been warned of something, and the answer will repeat it."""

    kind = "warning"
    text: str

    @property
    def label(self) -> str:
        return digest(self.text)


class ReplyKey(NamedTuple):
    """Where a model's reply is kept, so that it is paid for only once."""

    place: Place
    name: str


class Reply(Entry):
    """A model's reply, before it was parsed."""

    kind = "reply"
    name: str
    value: Any

    @property
    def label(self) -> str:
        return self.name


class Briefing(Entry):
    """A sub-task, and what its agent is told at the start."""

    kind = "briefing"
    sub_task: SubTask
    findings: str
    datasets: str


class Thought(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    evaluation_previous_goal: str = ""
    memory: str = ""
    thinking: str = ""


class Decision(Entry):
    """The actions that an agent chose at one step."""

    kind = "decision"
    thought: Thought
    calls: list[Call]
    deliverables: list[Deliverable] | None = None
    """What the agent declares that the errand must hand over."""
    seen: str = ""
    """A fingerprint of the observation that it answers."""
    walled: bool = False
    """That observation showed a login or a verification."""
    heard: int = 0
    """How many of the user's inputs came before it. A later one overrules it."""

    def as_reply(self) -> dict[str, Any]:
        actions = [{call.name: call.arguments} for call in self.calls]
        state = self.thought.model_dump(exclude_defaults=True)
        declared = {"deliverables": self.deliverables} if self.deliverables else {}
        return {"current_state": state, **declared, "action": actions}


class Withheld(Entry):
    """The provider's content filter refused the step's results, so prompts leave them out."""

    kind = "withheld"


class ApprovalAsked(Entry, Intent):
    """A person has been asked to approve an action with exactly this intent."""

    kind = "approval"


class Answered(Entry, Answer):
    """A person has answered a question or an approval."""

    kind = "answer"
    question: str
    """The id of the prompt."""
    heard: int = 0
    """How many of the user's inputs came before it."""

    @property
    def label(self) -> str:
        return self.question


class FormAllowed(Entry):
    """A person has allowed one form for the rest of the run, whatever it holds."""

    kind = "form allowed"
    form: str
    risk: str | None
    """They are as in the intent that was approved. A form that comes to risk more asks again."""

    @property
    def label(self) -> str:
        return digest(f"{self.form} {self.risk}")


class AnswerShown(Entry):
    """The event that repeats a person's answer has been sent."""

    kind = "answer shown"
    question: str

    @property
    def label(self) -> str:
        return self.question


class Started(Entry):
    """An action is about to run. One that may write is never started a second time."""

    kind = "start"
    call: Call
    intent: Intent
    may_write: bool
    url: str = ""
    title: str = ""
    """The address and the title are those of the page on which the action began."""


class Performed(Entry, ActionResult):
    """The result of an action."""

    kind = "result"
    shown: str = ""
    """The text as the model reads it: masked, cut to size and with new datasets described."""
    success: bool | None = None
    """Only `done` sets this."""
    outcome_unknown: bool = False
    """The action was cut off, and may or may not have taken effect."""
    overruled: bool = False
    """The action did not run, because the user spoke or acted after it was decided."""
    at: int = Field(default_factory=time.time_ns)


class CardColumns(Entry):
    """How an action turned a list of cards into columns."""

    kind = "cards"
    fields: dict[str, list[str]]
    """The slots that each column was read from."""
    slots: list[str]
    """The slots that most of the cards had."""


class SentBack(Entry):
    """An answer went back to its writer, because code objected to its figures."""

    kind = "sent back"


class Report(Entry):
    """What a sub-task hands back."""

    kind = "report"
    success: bool
    text: str
    steps: int
    datasets: list[str]
    files: list[str]


class Verdict(Entry):
    """The supervisor's judgement of a round. It stands at the round's first sub-task."""

    kind = "verdict"
    assessment: str
    issues: list[str]
    suggestions: list[str]
    score: int
    passed: bool


class Summary(Entry):
    """The run's checked answer and its status."""

    kind = "summary"
    status: Literal["completed", "incomplete"]
    answer: str
    result: Any = None


class PinnedRecipe(Entry):
    """A replay's own copy of its recipe and values, which no later edit can reach."""

    kind = "recipe"
    request: dict[str, Any]


class DemoPort(Entry):
    """The port of the demo's site, which the saved tabs point at."""

    kind = "demo port"
    port: int


class Bound(Entry):
    """What a name in a recipe stands for in this replay."""

    kind = "bound"
    name: str
    value: str

    @property
    def label(self) -> str:
        return self.name


class Repair(Entry):
    """The model did a step of a recipe that no longer worked as recorded."""

    kind = "repair"
    task: int
    step: int
    """The task and the step both count from 1."""
    problem: str
    actions: list[Place] = []
    """The actions that took its place."""
    places: list[tuple[int, int]] = []
    """The first release named them by their step and position within the recipe's own task."""
    labels: dict[str, str] = {}
    """A field's new label by its old one, which later steps know its form by."""

    @property
    def label(self) -> str:
        return f"{self.task}.{self.step}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
