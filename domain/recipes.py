"""The recipe file. Once released, a file that fits these types must always open."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from .errors import HandiworkError
from .procedures import BLANK, TODAY, Loop, Outputs, Step, Strict, Variable
from .runs import Text

FORMAT = 2
RENDER, EVERY_ROW = "render", "for_each"
"""Neither is an action. Each is the only step of its task: a renderer's, or a loop's."""
MAX_RECIPE_BYTES = 1_000_000

RecipeName = Annotated[str, Field(pattern=r"^\w[\w-]{0,63}$")]


class ReplayStopped(HandiworkError):
    """A step cannot be done as it was recorded. The run fails, and can be resumed."""


class Task(Strict):
    agent: str = Field(min_length=1, max_length=64)
    goal: Text
    together: bool = Field(default=False, description="Runs at the same time as the one before.")
    continues: int | None = Field(default=None, ge=1, description="The task whose tabs it takes.")
    assumes: dict[str, str] = Field(
        default={}, description="What the cells of its record that no step enters must hold."
    )
    steps: list[Step] = Field(min_length=1, max_length=500)
    loop: Loop | None = Field(default=None, description="Its goal is done for every row.")


class Recipe(Strict):
    format: Literal[1, 2]
    name: RecipeName
    version: int = Field(default=1, ge=1, le=10**9)
    errand: Text
    parameters: dict[Variable, str] = Field(default={}, max_length=50, description="With defaults.")
    attachments: list[Outputs] = Field(default=[], max_length=50)
    tasks: list[Task] = Field(min_length=1, max_length=99)

    def stages(self) -> list[list[int]]:
        """Return the positions of the tasks that run together, in order."""
        stages: list[list[int]] = []
        for position, task in enumerate(self.tasks):
            if not (task.together and stages):
                stages.append([])
            stages[-1].append(position)
        return stages

    def makers(self) -> list[Outputs]:
        """Return everything that may make a dataset or give a file, in order."""
        return [*self.attachments, *(step for task in self.tasks for step in task.steps)]

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        known: set[str] = set()
        _define(known, [*self.parameters], "parameters")
        _check_blanks(self.errand, known, "errand")
        for number, attachment in enumerate(self.attachments, 1):
            _define(known, [*attachment.makes, *attachment.gives], f"attachment {number}")
        for stage in self.stages():
            before = set(known)
            for position in stage:
                self._check_continuation(position, stage)
                _define(known, self._check_task(position, set(before)), f"task {position + 1}")
        return self

    def _check_task(self, position: int, known: set[str]) -> list[str]:
        """Check a task, and return the names that it defines."""
        task, defined = self.tasks[position], []
        if task.loop or any(step.do == EVERY_ROW for step in task.steps):
            self._check_loop(task, known, f"task {position + 1}")
        else:  # The blanks of a loop's goal name columns, which only its dataset knows.
            _check_blanks(task.goal, known, f"task {position + 1}, goal")
        for number, step in enumerate(task.steps, 1):
            place = f"task {position + 1}, step {number}"
            _check_blanks(step.model_dump(exclude={"assumes", "slots", "risk"}), known, place)
            if unknown := step.assumes.keys() - {*self.parameters, "today"}:
                raise ValueError(f"{place}: `assumes` names {min(unknown)}, which is no parameter")
            _define(known, [*step.makes, *step.gives], place)
            defined += [*step.makes, *step.gives]
        _check_blanks([f"${{{n}}}" for n in task.assumes], known, f"task {position + 1}, assumes")
        return defined

    def _check_loop(self, task: Task, known: set[str], place: str) -> None:
        if self.format < 2:
            raise ValueError(f"{place}: a loop needs `format: 2`")
        if not task.loop or [(s.do, len(s.makes)) for s in task.steps] != [(EVERY_ROW, 1)]:
            raise ValueError(
                f"{place}: a loop has `loop` and one step, `{EVERY_ROW}`, which makes one dataset"
            )
        if task.continues:
            raise ValueError(f"{place}: a loop has tabs of its own, so it continues no task")
        _check_blanks(task.loop.dataset, known, f"{place}, loop")

    def _check_continuation(self, position: int, stage: list[int]) -> None:
        task = self.tasks[position]
        if task.continues and (
            task.continues > stage[0]
            or (self.tasks[task.continues - 1].agent, self.tasks[task.continues - 1].loop)
            != (task.agent, None)
        ):
            raise ValueError(
                f"task {position + 1}: `continues` must name a finished task of the same agent"
            )


def texts_in(value: Any) -> Iterator[str]:
    """Yield every string of a JSON value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from texts_in(item)


def blanks_in(value: Any) -> set[str]:
    """Return the names that a JSON value's blanks use. `${d1.Start|dd}` uses `d1`."""
    return {re.split(r"[.|]", blank)[0] for blank in _blanks(value)}


def records_in(value: Any) -> set[str]:
    """Return the names of the datasets whose only row fills a blank, as in `${d1.Start}`."""
    return {cell[1] for blank in _blanks(value) if (cell := re.match(r"(\w+)\.", blank))}


def _blanks(value: Any) -> set[str]:
    return {m[1] for text in texts_in(value) for m in BLANK.finditer(text) if m[1] is not None}


def _check_blanks(value: Any, known: set[str], place: str) -> None:
    for name in sorted(blanks_in(value) - known):
        if not TODAY.fullmatch(name):
            raise ValueError(f"{place}: ${{{name}}} is no parameter, and no earlier step makes it")


def _define(known: set[str], names: list[str], place: str) -> None:
    for name in names:
        if name in known or name == "today":
            raise ValueError(f"{place}: the name {name} is already taken")
        known.add(name)


class Saved(BaseModel):
    """A recipe with what this installation knows about it, which no file can claim."""

    recipe: Recipe
    own: bool = False
    """Its errand is the user's own words, so the hosts that it names may be opened."""
    ai_agent_id: str = "auto"
    browser_profile: str | None = None
    saved_ms: int = 0
    demo: bool = False
    """Its site is the bundled one, which each run serves for itself."""


class Baseline(BaseModel):
    """The last run that made a recipe's datasets with certain parameters."""

    run_id: str
    session_id: str
    created_ms: int
    datasets: dict[str, str]
    """Each id, by the dataset's name in the recipe."""


class ReplayRequest(BaseModel):
    """A replay works from this request, which is fixed when its run starts."""

    saved: Saved
    values: dict[str, str]
    baseline: Baseline | None = None
    schedule_id: str | None = None
    """A schedule has a baseline of its own, which no other replay moves."""
