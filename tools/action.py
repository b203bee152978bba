"""An action is a typed function. Its schema comes from its signature and its docstring."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import ConfigDict, Field, create_model

from ..domain.actions import ActionResult, Aim, Effect, Kind, Traits
from ..llm.schema import Schema, schema_of

Handler = Callable[..., Awaitable[ActionResult]]
Arguments = Mapping[str, Any]
Risk = str | Callable[[Arguments, Mapping[str, Any]], str | None]
"""Why a person should approve a call first, such as "pays".

A function gets the call's arguments, and what the environment knows of each of its targets.
"""


@dataclass(frozen=True)
class Action:
    name: str
    schema: Schema
    """Of its arguments, with the description that the model reads."""
    validate: Callable[[Any], dict[str, Any]]
    """Checks the model's arguments and returns them typed. Raises ValueError."""
    run: Handler
    """Takes the environment, then the typed arguments by name. May raise ActionError."""
    traits: Traits = field(default_factory=Traits)
    risk: Risk | None = None
    """If it declares none, its environment judges a call by the action's effect."""
    always_ask: bool = False
    """It needs approval even where the user has turned approvals off."""
    needs: Kind | None = None
    """It cannot work unless one of these exists."""
    among: Mapping[str, Kind] = field(default_factory=dict)
    """The arguments that must name something that exists, each with its kind."""
    lets_time_pass: bool = False
    """What was tried before it is worth trying again after it."""
    uses_a_service: bool = False
    """It fails when its service does, and other arguments will not help."""

    @property
    def reads_only(self) -> bool:
        """Whether it is safe to run again after a crash. Anything else counts as a write."""
        return self.traits.reads_only

    def declared_risk(self, arguments: Arguments, facts: Mapping[str, Any]) -> str | None:
        return self.risk(arguments, facts) if callable(self.risk) else self.risk


def harmless(_arguments: Arguments, _facts: Mapping[str, Any]) -> None:
    """Declare, as an action's `risk`, that no call of it gives a reason to ask."""


def action(
    *,
    reads_only: bool = False,
    effect: Effect | None = None,
    elements: tuple[str, ...] = (),
    aims_at: Aim | None = None,
    uses_tabs: bool = False,
    needs_model: Literal["to read", "to write"] | None = None,
    risk: Risk | None = None,
    always_ask: bool = False,
    needs: Kind | None = None,
    among: Mapping[str, Kind] | None = None,
    lets_time_pass: bool = False,
    uses_a_service: bool = False,
) -> Callable[[Handler], Action]:
    """Make an action of `async def name(environment, argument: type, …) -> ActionResult`.

    The docstring goes into every step's prompt, so it is short, or absent if the name says it all.
    `Traits` and `Action` explain the options. `reads_only=True` is short for `effect="reads"`.
    """
    traits = Traits(
        effect=effect or ("reads" if reads_only else "writes"),
        elements=elements,
        aims_at=aims_at,
        uses_tabs=uses_tabs,
        needs_model=needs_model,
    )
    if reads_only and not traits.reads_only:
        raise ValueError(f"reads_only=True contradicts effect={effect!r}.")

    named: dict[str, Kind] = dict.fromkeys(elements, "element")
    named.update(among or {})

    def build(function: Handler) -> Action:
        hints = get_type_hints(function, include_extras=True)
        _, *parameters = inspect.signature(function).parameters.values()
        if unknown := set(named) - {p.name for p in parameters}:
            raise ValueError(f"{function.__name__} has no argument {min(unknown)!r}.")
        # The real names are only aliases: `json`, `copy` or `_x` would clash with a model's own.
        names = {f"argument_{n}": p.name for n, p in enumerate(parameters)}
        fields: dict[str, Any] = {
            alias: (
                Annotated[hints[p.name], Field(alias=p.name)],
                ... if p.default is p.empty else p.default,
            )
            for alias, p in zip(names, parameters, strict=True)
        }
        model = create_model(
            function.__name__,
            __doc__=" ".join((function.__doc__ or "").split()),
            __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True),
            **fields,
        )
        return Action(
            name=function.__name__,
            schema=schema_of(model),
            validate=lambda given: {names[k]: value for k, value in model.model_validate(given)},
            run=function,
            traits=traits,
            risk=risk,
            always_ask=always_ask,
            needs=needs,
            among=named,
            lets_time_pass=lets_time_pass,
            uses_a_service=uses_a_service,
        )

    return build


def actions_in(*modules: ModuleType) -> list[Action]:
    """List the actions that these modules hold, in order, so that none needs registering."""
    found = (value for module in modules for value in vars(module).values())
    return list({each.name: each for each in found if isinstance(each, Action)}.values())
