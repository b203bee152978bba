"""A `Replay` is a recipe with one run's values in it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ...domain.catalogue import Phrases, phrase_table
from ...domain.errors import ActionError
from ...domain.journal import PLANNER, RUN, Bound, Place, Repair
from ...domain.procedures import TODAY, Outputs, Step
from ...domain.recipes import EVERY_ROW, RENDER, ReplayStopped, blanks_in, records_in
from ...domain.replays import RecipeChosen
from ...domain.state import SubTask
from ...store.journal import Journal
from ...tools.procedures.blanks import fill, fill_all
from ...tools.procedures.columns import record_of
from ...tools.procedures.formats import Cell
from ..context import RunContext

O = TypeVar("O", bound=Outputs)  # noqa: E741

say_about_replay = Phrases("replay")
_AS_THEY_ARE = {"assumes", "slots", "risk"}


def task_id(position: int) -> str:
    """Name the sub-task of the recipe's task at this position, which counts from 0."""
    return f"t{position + 1}"


def bound_names(journal: Journal, place: Place = RUN) -> dict[str, str]:
    """Return what the names that steps make and give stand for in this run."""
    return {each.name: each.value for each in journal.all(Bound, place.task)}


def repairs_in(journal: Journal, place: Place = RUN) -> list[Repair]:
    return sorted(journal.all(Repair, place.task), key=lambda repair: (repair.task, repair.step))


def new_labels(journal: Journal, place: Place = RUN) -> dict[str, str]:
    """Return the present label of each field that a repair found renamed, by its old one."""
    return {old: new for repair in repairs_in(journal, place) for old, new in repair.labels.items()}


class Replay:
    """This holds no state of its own, so each node makes one."""

    def __init__(self, context: RunContext) -> None:
        self.context = context
        self.called_at: Place | None = None
        """This is the planner's call that began the replay, unless the whole run is one."""
        self.place = RUN
        """Its names and repairs are recorded here, apart from those of another recipe."""
        self._tasks_before = 0
        if request := context.scope.replay:
            self.request = request
        else:
            self.called_at, chosen = context.journal.placed(RecipeChosen, PLANNER)[-1]
            self.request, self._tasks_before = chosen.request, chosen.tasks_before
            self.place = Place(f"recipe{self.called_at.step}")
        self.recipe = self.request.saved.recipe
        started = context.run.created_ms / 1000
        self.today = datetime.fromtimestamp(started, context.scope.now().tzinfo).date()

    @property
    def values(self) -> dict[str, str]:
        today = self.today.isoformat()
        return {
            **self.request.values,
            **bound_names(self.context.journal, self.place),
            "today": today,
        }

    def task_id(self, position: int) -> str:
        return task_id(self._tasks_before + position)

    def position_of(self, task: SubTask) -> int:
        return [*map(self.task_id, range(len(self.recipe.tasks)))].index(task["id"])

    def datasets(self) -> dict[str, str]:
        """Return the id of each dataset that has been made, by its name, in the recipe's order."""
        bound = bound_names(self.context.journal, self.place)
        made = (name for maker in self.recipe.makers() for name in maker.makes)
        return {name: bound[name] for name in made if name in bound}

    async def bind(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            await self.context.journal.record(self.place, Bound(name=name, value=value))

    def say(self, phrase: str, **values: Any) -> str:
        return say_about_replay(self.context.scope.language, phrase, **values)

    def text(self, template: str) -> str:
        """Fill in a text for people and models, who can do without a value that is missing."""
        try:
            return fill(template, _Lenient(self.values), self.today)
        except ActionError:
            return template

    async def cells(self, blanks: Any) -> dict[str, Cell]:
        """Return the cells of each record that these blanks name, or raise ActionError."""
        cells: dict[str, Cell] = {}
        for name in records_in(blanks) & (made := self.datasets()).keys():
            dataset = await self.context.scope.workspace.dataset(made[name])
            if len(dataset.rows) != 1:
                raise ActionError(self.say("record", dataset=dataset.id, rows=len(dataset.rows)))
            cells |= record_of(name, dataset)
        return cells

    async def filled(self, step: O) -> O:
        """Return the step with its blanks filled, or raise ActionError."""
        data = step.model_dump(exclude=_AS_THEY_ARE)
        values = {**self.values, **await self._as_spelt(data), **await self.cells(data)}
        data = fill_all(data, values, self.today)
        filled = type(step).model_validate(step.model_dump(include=_AS_THEY_ARE) | data)
        if isinstance(filled, Step):
            labels = new_labels(self.context.journal, self.place)
            for element in filled.find.values():
                element.origin = self._moved(element.origin)
                element.frame = self._moved(element.frame)
                element.form = [labels.get(old, old) for old in element.form]
        return filled

    def unmet_assumption(self, step: Step) -> str | None:
        for name, then in step.assumes.items():
            if not is_same(now := self.values[name], then):
                return self.say("assumes", name=name, then=then, now=now)
        return None

    def label(self, position: int, at: int) -> str:
        """Name a step by its place and by what it does. Both positions count from 0."""
        task = self.recipe.tasks[position]
        step = task.steps[at]
        if step.do in (RENDER, EVERY_ROW):
            what = self._verb(task.agent if step.do == RENDER else step.do)
        else:
            targets = ", ".join(f'{e.role} "{self.text(e.name)}"' for e in step.find.values())
            texts = ", ".join(text for text in step.arguments.values() if isinstance(text, str))
            what = f"{self._verb(step.do)} {targets or self.text(texts)[:120]}".strip()
        return self.say("step", task=position + 1, step=at + 1, what=what)

    def _verb(self, action: str) -> str:
        """An action's name is English already, and is what the recipe's file says."""
        both = phrase_table("ui").get(f"action.{action}")
        return both[1] if both and self.context.scope.language == "zh" else action

    def stopped(self, where: str, problem: str, advice: str = "") -> ReplayStopped:
        text = self.say("stopped", name=self.recipe.name, where=where, problem=problem)
        return ReplayStopped(self.context.clean(f"{text} {advice}".strip()))

    def require_model(self, where: str, problem: str) -> None:
        """Without a model the run stops here, and a resume tries the step again."""
        if not self.context.scope.has_model:
            raise self.stopped(where, problem, self.say("no_model"))

    async def _as_spelt(self, step: dict[str, Any]) -> dict[str, str]:
        """A step that computes from datasets takes each parameter in the letter case they have."""
        used, made = blanks_in(step.get("with")), self.datasets()
        given = {name: value for name, value in self.request.values.items() if name in used}
        spellings: dict[str, set[str]] = {value.casefold(): set() for value in given.values()}
        for name in (used - records_in(step)) & made.keys() if given else ():
            dataset = await self.context.scope.workspace.dataset(made[name])
            for row in ([column.name for column in dataset.columns], *dataset.rows):
                for value in row:
                    if isinstance(value, str) and value.casefold() in spellings:
                        spellings[value.casefold()].add(value)
        found = {name: spellings[value.casefold()] for name, value in given.items()}
        return {name: min(texts) for name, texts in found.items() if len(texts) == 1}

    def _moved(self, address: str) -> str:
        """A site that was given as a parameter may be another one this time."""
        for name, default in self.recipe.parameters.items():
            old, new = _origin(default), _origin(self.request.values[name])
            if old and new and _origin(address) == old:
                return new + address[len(old) :]
        return address


def is_same(one: str, other: str) -> bool:
    """Say whether two texts differ in letter case and spacing at most."""
    return one.casefold().split() == other.casefold().split()


class _Lenient(dict[str, str]):
    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or not TODAY.fullmatch(str(key))

    def __missing__(self, key: str) -> str:
        return key


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc}".lower() if parts.netloc else ""
