"""A replay that cannot get a model's help says at which step it needed it, and why."""

from dataclasses import dataclass, replace

from ...domain.errors import ModelError
from ...domain.usage import Role
from ...llm.question import Decider, Question, T
from ...tools.scope import Scope
from .replay import Replay


def scope_for(replay: Replay, where: str, problem: str) -> Scope:
    """Return the run's scope, with a model whose failure is told as the failure of this step."""
    scope = replay.context.scope
    return replace(scope, decider=_StandIn(scope.decider, replay, where, problem))


def model_failed(replay: Replay, where: str, problem: str, error: ModelError) -> Exception:
    """Return the error to raise. The asker knows what to do about the special kinds."""
    if type(error) is not ModelError:
        return error
    return replay.stopped(where, problem, replay.say("model_failed", cause=error))


@dataclass(frozen=True)
class _StandIn:
    model: Decider
    replay: Replay
    where: str
    problem: str

    def room(self, role: Role) -> int:
        return self.model.room(role)

    async def decide(self, question: Question[T]) -> T:
        self.replay.require_model(self.where, self.problem)
        try:
            return await self.model.decide(question)
        except ModelError as error:
            raise model_failed(self.replay, self.where, self.problem, error) from None
