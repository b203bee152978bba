"""`AgentOutput`: the reply of one ReAct step, with a schema made from the actions on offer."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, get_args

from pydantic import ValidationError

from ..domain.actions import Call
from ..domain.deliverables import Deliverable
from ..domain.journal import Decision, Thought
from ..llm.question import Shape
from ..tools.action import Action
from .grammar.step import Moment, step_grammar

MAX_ACTIONS = 10

_DECLARED = {"deliverables": {"type": "array", "items": {"enum": [*get_args(Deliverable)]}}}
_THOUGHT = {
    "evaluation_previous_goal": {"type": "string"},
    "memory": {"type": "string", "description": "Facts to keep: old observations are dropped."},
    "thinking": {"type": "string", "description": "Brief."},
}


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
    declared = _DECLARED if leading else {}
    call = {"type": "object", "properties": listed}
    properties = {
        "current_state": {"type": "object", "properties": _THOUGHT, "required": [*_THOUGHT]},
        **declared,
        "action": {"type": "array", "items": call, "minItems": 1},
    }
    schema = {"type": "object", "properties": properties, "required": ["current_state", "action"]}
    offered = {each.name: each for each in actions}
    grammar = moment and partial(step_grammar, actions, listed, moment, declared, MAX_ACTIONS)
    return Shape("AgentOutput", schema, lambda reply: _parse(reply, offered), grammar)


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
