"""`AgentOutput`: the reply of one ReAct step, with a schema made from the actions on offer."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from pydantic import ValidationError

from ..domain.actions import Call
from ..domain.deliverables import Deliverable
from ..domain.journal import Decision, Thought
from ..llm.question import Grammar, Shape
from ..llm.schema import Schema
from ..prompts import compact_json, prompt
from ..tools.action import Action
from .offer import usual_moves
from .records import PastStep

MAX_ACTIONS = 10

_DECLARED = {"deliverables": {"type": "array", "items": {"enum": [*get_args(Deliverable)]}}}
_THOUGHT = {
    "evaluation_previous_goal": {"type": "string"},
    "memory": {"type": "string", "description": "Facts to keep: old observations are dropped."},
    "thinking": {"type": "string", "description": "Brief."},
}
_BRIEF_THOUGHT = {
    "type": "object",
    "properties": {"thinking": {"type": "string", "maxLength": 240}, "memory": {"type": "string"}},
    "required": ["thinking"],
}


@dataclass(frozen=True)
class Moment:
    """What a small model's prompt and schema are fitted to."""

    speaker: str
    """The planner or an agent, whose examples are shown."""
    task: str
    steps: Sequence[PastStep]
    possible: Callable[[], Awaitable[Sequence[Action]]]
    """It gives the actions that can work now."""


def output_shape(
    actions: Sequence[Action],
    *,
    leading: bool = False,
    withheld: Collection[str] = (),
    moment: Moment | None = None,
) -> Shape[Decision]:
    """Describe a step's reply. Whoever is `leading` the errand also declares its deliverables.

    The schema leaves out the actions that are `withheld`. An enforced one holds only those that
    are possible. A reply that names another is still read, and that action says why it fails.
    """
    # One object with optional keys takes half the tokens of an `anyOf` with one object per action.
    listed = {each.name: each.schema for each in actions if each.name not in withheld}
    properties = {
        "current_state": _object(_THOUGHT),
        **(_DECLARED if leading else {}),
        "action": _calls({"type": "object", "properties": listed}),
    }
    schema = {"type": "object", "properties": properties, "required": ["current_state", "action"]}
    offered = {each.name: each for each in actions}
    grammar = moment and partial(_grammar, actions, listed, moment, leading)
    return Shape("AgentOutput", schema, lambda reply: _parse(reply, offered), grammar)


async def _grammar(
    actions: Sequence[Action], listed: Collection[str], moment: Moment, leading: bool
) -> Grammar:
    possible = [action for action in await moment.possible() if action.name in listed]
    one_of = [_object({action.name: action.schema}) for action in possible]
    # Left to itself, a small model never declares anything, and then forgets the chart.
    must_declare = leading and moment.speaker == "planner" and not moment.steps
    properties = {
        **({"deliverables": _DECLARED["deliverables"] | {"maxItems": 3}} if must_declare else {}),
        "current_state": _BRIEF_THOUGHT,
        "action": _calls({"anyOf": one_of}) | {"maxItems": MAX_ACTIONS},
    }
    schema = _object(properties)
    if leading and not must_declare:
        schema["properties"] = properties | _DECLARED
    guide = prompt("reply_guide", actions=[*map(_signature, actions)], speaker=moment.speaker)
    made = [call for step in moment.steps for call, result in step.results if not result.error]
    closing = prompt(
        "reply_next",
        task=moment.task,
        has_begun=bool(moment.steps),
        saved=[name for step in moment.steps[-1:] for _, r in step.results for name in r.datasets],
        moves=usual_moves(possible, made),
        may_end=any(action.traits.effect == "ends" for action in possible),
    )
    return Grammar(guide, schema, closing)


def _calls(each: Schema) -> Schema:
    return {"type": "array", "items": each, "minItems": 1}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": [*properties]}


def _signature(action: Action) -> dict[str, Any]:
    """Name an action's arguments. Shown a schema, a small model fills in every optional one."""
    arguments, required = action.schema.get("properties", {}), action.schema.get("required", ())
    shown = {name: _argument(name, schema) for name, schema in arguments.items()}
    return {
        "name": action.name,
        "required": [text for name, text in shown.items() if name in required],
        "optional": [text for name, text in shown.items() if name not in required],
        "description": action.schema.get("description", ""),
    }


def _argument(name: str, schema: Any) -> str:
    if not isinstance(schema, dict):
        return name
    if "enum" in schema:
        return f"{name}: {'|'.join(map(str, schema['enum']))}"
    if "properties" in schema:
        return f"{name}: {compact_json(schema['properties'])}"
    return f"{name}: {schema['description']}" if "description" in schema else name


def _parse(reply: Any, offered: dict[str, Action]) -> Decision:
    items = reply.get("action") if isinstance(reply, dict) else None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError('"action" must be a list such as [{"action_name": {"argument": …}}].')
    calls = [_call(name, arguments, offered) for item in items for name, arguments in item.items()]
    if not calls:
        raise ValueError('"action" is empty. Give at least one; "done" ends the task.')
    thought = Thought.model_validate(reply.get("current_state") or {})
    return Decision(thought=thought, calls=calls, deliverables=reply.get("deliverables"))


def _call(name: str, arguments: Any, offered: dict[str, Action]) -> Call:
    if name not in offered:
        raise ValueError(f"There is no action {name!r}. The actions are: {', '.join(offered)}.")
    arguments = {} if arguments is None else arguments
    try:
        offered[name].validate(arguments)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise ValueError(f"{name}: {'; '.join(problems)}") from None
    return Call(name=name, arguments=arguments)
