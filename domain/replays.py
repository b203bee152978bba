"""These are the journal entries by which another process can carry a replay on."""

from pydantic import BaseModel

from .journal import Decision, Entry
from .procedures import Outputs
from .recipes import ReplayRequest


class RoundBegun(Entry):
    """The user has been told that the replay's next tasks start, or that none is left."""

    kind = "round begun"


class ChosenStep(Decision):
    """A recipe's step has been pointed at the page. Its one call comes next."""

    at: int
    """The step's position in its task, counted from 0."""
    attempt: int
    without_pager: bool = False
    """The list's recorded pager was not on the page."""


class StepSettled(Entry):
    """The replay has judged an action that the first release chose."""

    kind = "step settled"


class HandedToModel(Entry):
    """The model stands in for a step. The entry stands at the sub-task in which it does."""

    kind = "handed to model"
    where: str
    problem: str
    wanted: Outputs
    """What the model must have made when it is done."""
    to_the_end: bool
    """The model does the rest of the task as well."""
    mending: bool
    """The step is broken, as opposed to being a model's by nature."""


class Offer(BaseModel):
    name: str
    version: int
    errand: str
    parameters: dict[str, str]
    agents: list[str]


class RecipesOffered(Entry):
    """The planner is told of these saved recipes."""

    kind = "recipes offered"
    offers: list[Offer]


class RecipeChosen(Entry):
    """The planner runs a recipe. This entry, and the next kind, stand at its call."""

    kind = "recipe chosen"
    request: ReplayRequest
    tasks_before: int
    """The recipe's sub-tasks are numbered on from the planner's."""
    heard: int


class RecipeEnded(Entry):
    kind = "recipe ended"
    stopped: bool
