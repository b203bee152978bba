"""What tells one ReAct agent from another: its observer and its actions."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from ..domain.actions import Call, Intent, Observation, Target, Write
from .action import Action
from .scope import Scope

Offer = Callable[[], Awaitable[Sequence[Action]]]
"""A function that gives the actions which are on offer now."""

_UNDECLARED_RISK = "may change something outside Handiwork"


class Environment:
    """One sub-task's view of the world, and the first argument of each of its actions."""

    def __init__(self, scope: Scope, actions: Offer | None = None) -> None:
        self.scope = scope
        self._actions = actions

    async def action_of(self, call: Call) -> Action | None:
        """Find the call's action in this toolkit. Those that every agent has are not in it."""
        offered = await self._actions() if self._actions else []
        return next((action for action in offered if action.name == call.name), None)

    async def observe(self) -> Observation:
        return Observation("")

    async def opening(self, address: str) -> Call | None:
        """The call with which code may open this address before the first step, if there is one."""
        return None

    async def inspect(self, call: Call) -> Intent:
        """What the call would act on, and at what risk. Touches nothing; may raise ActionError."""
        if (action := await self.action_of(call)) is None:
            return Intent()
        risk = action.declared_risk(call.arguments, {})
        if action.risk is None and action.traits.effect == "writes":
            risk = _UNDECLARED_RISK
        intent = Intent(risk=risk, always_ask=action.always_ask)
        if (aim := action.traits.aims_at) and aim in call.arguments:
            intent.targets[aim] = Target(role=aim, name=str(call.arguments[aim]))
        return intent

    async def locate(self, call: Call, intent: Intent) -> Call:
        """The call, pointed at the one thing that now matches each of the intent's targets.

        Raises ActionError unless every target has exactly one match.
        """
        return call

    def begin(self, action: Action, intent: Intent) -> None:
        """Learn that this action is about to run, so that what follows is known as its doing."""

    def late_writes(self) -> list[Write]:
        """The writes whose outcome became known after their action had ended. Each comes once."""
        return []

    async def save(self) -> None:
        """Store what another process needs to carry on. Called before every write."""

    async def save_for_a_person(self) -> None:
        """Save before a wait for an answer, after which the very same state is needed."""
        await self.save()

    async def picture(self) -> bytes | None:
        """A JPEG of the present state, for people. Called while the model thinks."""
        return None


class Toolkit(Protocol):
    """One run's equipment for one agent. Making one is free; `open` starts what it needs."""

    async def actions(self) -> Sequence[Action]:
        """Beside `done`, `ask_human` and `query`, which every agent has."""
        ...

    async def open(self, task_id: str) -> Environment:
        """The sub-task's environment: the same one each time, or else restored from its `save`."""
        ...

    async def close(self) -> None:
        """Save, and release everything. Safe to call if nothing was opened."""
        ...
