"""A recipe with one run's values in it."""

from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ....domain.errors import ModelError
from ....domain.recipes import Outputs, Recipe, ReplayRequest, ReplayStopped, Step
from ....llm.question import Decider, Question, T
from ....nodes.context import RunContext
from ....prompts import compact_json
from ..blanks import fill, fill_all
from .ledger import Ledger
from .words import WORDS

O = TypeVar("O", bound=Outputs)  # noqa: E741

_AS_THEY_ARE = {"assumes", "slots", "risk"}


@dataclass
class Script:
    order: ReplayRequest
    context: RunContext
    model: Decider | None

    def __post_init__(self) -> None:
        self.ledger = Ledger(self.context.journal)

    @property
    def recipe(self) -> Recipe:
        return self.order.saved.recipe

    @property
    def values(self) -> dict[str, str]:
        today = self.context.scope.now().date().isoformat()
        return {**self.order.values, **self.ledger.bound(), "today": today}

    def say(self, phrase: str, **values: Any) -> str:
        return WORDS[phrase][self.context.scope.language == "zh"].format(**values)

    def text(self, template: str) -> str:
        """For people and models, who can do without a value that is missing."""
        return fill(template, _Lenient(self.values), self.context.scope.now().date())

    def filled(self, step: O) -> O:
        """Raises ActionError."""
        data = step.model_dump(exclude=_AS_THEY_ARE)
        data = fill_all(data, self.values, self.context.scope.now().date())
        filled = type(step).model_validate(step.model_dump(include=_AS_THEY_ARE) | data)
        if isinstance(filled, Step):
            for element in filled.find.values():
                element.origin = self._moved(element.origin)
                element.frame = self._moved(element.frame)
                element.form = [self.ledger.labels().get(old, old) for old in element.form]
        return filled

    def label(self, task: int, step: int) -> str:
        """Names a step by its place and by what it does. Both positions count from 0."""
        found = self.recipe.tasks[task].steps[step]
        targets = [f'{e.role} "{self.text(e.name)}"' for e in found.find.values()]
        action = self.recipe.tasks[task].agent if found.do == "render" else found.do
        about = ", ".join(targets) or (
            found.do != "render"
            and found.arguments
            and self.text(compact_json(found.arguments))[:120]
        )
        what = f"{action} {about}" if about else action
        return self.say("step", task=task + 1, step=step + 1, what=what)

    def stopped(self, where: str, problem: str, advice: str = "") -> ReplayStopped:
        text = self.say("stopped", name=self.recipe.name, where=where, problem=problem)
        return ReplayStopped(self.context.clean(f"{text} {advice}".strip()))

    async def ask(self, question: Question[T], where: str, problem: str) -> T:
        """Asks the model. Without one that works, the run stops and can be resumed."""
        if self.model is None:
            raise self.stopped(where, problem, self.say("no_model"))
        try:
            return await self.model.decide(question)
        except ModelError as error:
            if type(error) is not ModelError:  # The asker knows what to do about these.
                raise
            raise self.stopped(where, problem, self.say("model_failed", cause=error)) from None

    def _moved(self, address: str) -> str:
        """A site that was given as a parameter may be another one this time."""
        for name, default in self.recipe.parameters.items():
            old, new = _origin(default), _origin(self.order.values[name])
            if old and new and _origin(address) == old:
                return new + address[len(old) :]
        return address


class _Lenient(dict[str, str]):
    def __contains__(self, key: object) -> bool:
        return True

    def __missing__(self, key: str) -> str:
        return key


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc}".lower() if parts.netloc else ""
