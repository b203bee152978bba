"""The models of one configuration: one for each role, and a fallback."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args

from pydantic import BaseModel

from ..domain.errors import ConfigError, ContentRefused, ContextOverflow, ModelError
from ..domain.settings import Settings
from ..domain.usage import Role, Usage
from ..prompts import prompt
from .dialect import MODES, best_mode
from .endpoint import MAIN, resolve
from .exchange import Exchange
from .model import Model
from .question import Message, Question, shape_of
from .thinking import TextFeed

# After a model has failed, the fallback answers in its place for this long.
_REST_SECONDS = 60


class Check(BaseModel):
    ok: bool


def _ignore(_: object) -> None:
    pass


class Models:
    """Cheap to make, and meant to be shared: it remembers what each endpoint takes."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: dict[str, Model] = {}
        self._resting: dict[Model, tuple[float, ModelError]] = {}

    def require(self) -> None:
        """Raises a ConfigError that says what to set, unless every role has a model."""
        self._all()

    async def warm_up(self) -> None:
        """Spares the first question the seconds that importing the SDK takes. Sends nothing."""
        with suppress(ConfigError, ModelError):  # the first question reports these
            await self._for("worker").line.warm_up()

    def room(self, role: Role) -> int:
        """How many tokens a question's messages and schema may take together."""
        model, fallback = self._for(role), self._fallback()
        return (fallback if fallback and self._failure_of(model) else model).window.room()

    async def answer(
        self,
        question: Question[Any],
        spend: Callable[[Usage], None],
        *,
        warn: Callable[[str], None] = _ignore,
    ) -> Any:
        """The reply's JSON or text, which `question.shape.parse` accepts. Raises a ModelError.

        `spend` hears of every request that used tokens. `warn` may repeat itself.
        """
        model, fallback = self._for(question.role), self._fallback()
        feed = TextFeed(question.on_text)
        failure = self._failure_of(model)
        if not (fallback and failure):
            try:
                return await Exchange(model, question, feed, spend, warn).run()
            except ModelError as error:
                if not fallback or isinstance(error, ContextOverflow | ContentRefused):
                    raise
                failure = error
                self._resting[model] = (time.monotonic() + _REST_SECONDS, error)
        warn(f"Switched to the fallback, {fallback}. {failure}")
        try:
            return await Exchange(fallback, question, feed, spend, warn).run()
        except (ContextOverflow, ContentRefused):
            raise
        except ModelError as error:
            self._resting.pop(model, None)
            raise type(error)(f"{failure} The fallback failed too: {error}") from None

    async def check(self) -> str:
        """Ask every configured model a tiny question, and say how each one answers."""
        question = Question("worker", [Message("user", prompt("reply_check"))], shape_of(Check))
        findings = []
        for model in self._all():
            await Exchange(model, question, TextFeed(None), _ignore, _ignore).run()
            findings.append(f"{model} answers through {MODES[best_mode(model.avoid)]}")
        return "; ".join(findings)

    async def aclose(self) -> None:
        for model in self._models.values():
            await model.line.aclose()

    def _failure_of(self, model: Model) -> ModelError | None:
        until, error = self._resting.get(model, (0, None))
        return error if time.monotonic() < until else None

    def _all(self) -> list[Model]:
        models = [*map(self._for, get_args(Role)), self._fallback()]
        return list(dict.fromkeys(filter(None, models)))

    def _for(self, role: Role) -> Model:
        choice = self._settings.roles.get(role)
        return self._model(f"{MAIN}ROLES__{role.upper()}__" if choice else MAIN, choice)

    def _fallback(self) -> Model | None:
        choice = self._settings.fallback
        return self._model(f"{MAIN}FALLBACK__", choice) if choice else None

    def _model(self, prefix: str, choice: Any) -> Model:
        if prefix not in self._models:
            settings = self._settings
            endpoint = resolve(settings, choice, prefix)
            self._models[prefix] = Model(endpoint, endpoint.timeout, settings.model_retries)
        return self._models[prefix]
