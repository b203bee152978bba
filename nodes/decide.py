"""Asking for one ReAct step, as the planner and every agent do."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ..domain.actions import Observation
from ..domain.errors import ContextOverflow
from ..domain.journal import Decision, Place, ReplyKey
from ..domain.usage import Role
from ..llm.question import Message, Question
from ..prompts import compact_json
from ..tools.action import Action
from .budget import tokens
from .context import RunContext
from .grammar.step import Moment
from .history import conversation
from .offer import possible_actions
from .output import output_shape
from .records import PastStep

_OVERFLOWS = 3
_NOTHING = Observation("")


@dataclass(frozen=True)
class Situation:
    role: Role
    system: str
    task: str
    steps: Sequence[PastStep]
    now: Message
    actions: Sequence[Action]
    heard: int
    """How many of the user's inputs had come before the prompt was put together."""
    agent: str = "planner"
    goal: str = ""
    """The sub-task, or nothing for whoever has the whole errand."""
    withheld: Collection[str] = ()
    """These are left out of every schema. That costs a provider's cache, so it is seldom done."""
    possible: Callable[[], Awaitable[Sequence[Action]]] | None = None
    """It gives the actions that an enforced schema holds in place of `actions`."""
    seen: Observation = _NOTHING
    """An enforced schema is narrowed to what it shows."""
    mend: Callable[[Any], Any] | None = None
    """It puts right a reply to an enforced schema."""


async def decide(context: RunContext, place: Place, situation: Situation) -> Decision:
    decider = context.scope.decider

    async def possible() -> list[Action]:
        sensible = await situation.possible() if situation.possible else situation.actions
        return await possible_actions(context, sensible, situation.seen.present, situation.goal)

    shape = output_shape(
        situation.actions,
        leading=place.task == context.leading_task,
        withheld=situation.withheld,
        moment=Moment(
            situation.agent,
            situation.goal or context.clean(context.scope.goal),
            situation.steps,
            possible,
            situation.seen,
            situation.mend,
        ),
    )
    # A reply that was stored before the user's latest input is not used again.
    key = ReplyKey(place, f"step after input {situation.heard}" if situation.heard else "step")

    async def ask() -> Decision:
        room = decider.room(situation.role) - tokens(compact_json(shape.schema))
        messages = conversation(
            situation.system, situation.task, situation.steps, situation.now, room
        )
        decision = await decider.decide(Question(situation.role, messages, shape, key))
        decision.heard = situation.heard
        return decision

    for _ in range(_OVERFLOWS):
        try:
            return await ask()
        except ContextOverflow:
            continue  # the decider has less room now, so the history is condensed further
    return await ask()
