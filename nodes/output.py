"""`AgentOutput`: the reply of one ReAct step, with a schema made from the actions on offer."""

from collections.abc import Sequence
from typing import Any, get_args

from pydantic import ValidationError

from ..domain.actions import Call
from ..domain.deliverables import Deliverable
from ..domain.journal import Decision, Thought
from ..llm.question import Shape
from ..tools.action import Action

MAX_ACTIONS = 10


def output_shape(actions: Sequence[Action], *, leading: bool = False) -> Shape[Decision]:
    """Describe a step's reply. Whoever is `leading` the errand also declares its deliverables."""
    offered = {action.name: action for action in actions}
    thought = {name: {"type": "string"} for name in Thought.model_fields}
    # One object with optional keys takes half the tokens of an `anyOf` with one object per action.
    call = {"type": "object", "properties": {name: a.schema for name, a in offered.items()}}
    declared = {"deliverables": {"type": "array", "items": {"enum": [*get_args(Deliverable)]}}}
    schema = {
        "type": "object",
        "properties": {
            "current_state": {"type": "object", "properties": thought, "required": list(thought)},
            **(declared if leading else {}),
            "action": {"type": "array", "items": call, "minItems": 1},
        },
        "required": ["current_state", "action"],
    }
    return Shape("AgentOutput", schema, lambda reply: _parse(reply, offered))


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
