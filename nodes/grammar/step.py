"""One step's schema, and the parts of the prompt that stand in for it."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ...domain.actions import Observation
from ...llm.question import Grammar
from ...llm.schema import Schema
from ...prompts import compact_json, prompt
from ...tools.action import Action
from ..offer import just_set, subject_of, without_elements
from ..records import PastStep
from .calls import batch_schema
from .restoring import restored

_QUOTABLE_LINES, _QUOTED_CHARACTERS = 300, 200
_SHORT_PAGE = 3000
_THINKING = {"thinking": {"type": "string", "maxLength": 240}}
_MEMORY = {"memory": {"type": "string", "maxLength": 600}}


@dataclass(frozen=True)
class Moment:
    """What the prompt and the schema are fitted to."""

    speaker: str
    """The planner or an agent, whose examples are shown."""
    task: str
    steps: Sequence[PastStep]
    possible: Callable[[], Awaitable[Sequence[Action]]]
    """It gives the actions that can work now."""
    seen: Observation
    mend: Callable[[Any], Any] | None = None
    """It puts right what this speaker is known to get wrong in a reply."""


async def step_grammar(
    actions: Sequence[Action],
    listed: Collection[str],
    moment: Moment,
    declared: Schema,
    most_actions: int,
) -> Grammar:
    """`declared` holds the key in which this speaker may declare deliverables, if it may."""
    sees_pages = any(action.traits.elements for action in actions)
    settled = just_set(actions, moment.steps, moment.seen)
    possible = (without_elements(a, settled) for a in await moment.possible() if a.name in listed)
    quotation = _quotation(moment.seen) if sees_pages else {}
    reply = {
        "current_state": _object(quotation | _THINKING, _MEMORY),
        "action": batch_schema(
            [*filter(None, possible)], actions, moment.seen.elements, most_actions
        ),
    }
    declared = {name: key | {"maxItems": 3} for name, key in declared.items()}
    if moment.speaker == "planner" and not moment.steps:
        # Left to itself, a small model never declares anything, and then forgets the chart.
        schema = _object(declared | reply, {})
    else:
        # In the browser, one that has closed its list too early would go on with deliverables.
        schema = _object(reply, {} if sees_pages else declared)
    signatures = [*map(_signature, actions)]
    guide = prompt("reply_guide", actions=signatures, speaker=moment.speaker, sees_pages=sees_pages)

    def restore(written: Any) -> Any:
        usual = restored({action.name: action for action in actions}, written)
        return moment.mend(usual) if moment.mend else usual

    return Grammar(guide, schema, _closing(moment, sees_pages, has_set=bool(settled)), restore)


def _object(required: Schema, optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": [*required]}


def _quotation(seen: Observation) -> Schema:
    """A small model that has not copied the words that matter acts as if it had not read them."""
    lines = [*dict.fromkeys(each[:_QUOTED_CHARACTERS] for each in seen.passages if each)]
    return {"page_says": {"enum": lines[:_QUOTABLE_LINES] or [""]}}


def _closing(moment: Moment, sees_pages: bool, *, has_set: bool) -> str:
    seen = moment.seen
    fields = (each for n, each in seen.elements.items() if n in seen.present.get("field", ()))
    return prompt(
        "reply_next",
        task="" if sees_pages and len(seen.text) < _SHORT_PAGE else moment.task,
        has_begun=bool(moment.steps),
        saved=[name for step in moment.steps[-1:] for _, r in step.results for name in r.datasets],
        has_set=has_set,
        has_empty_field=any(not field.is_set for field in fields),
        has_page=bool(seen.passages),
    )


def _signature(action: Action) -> dict[str, Any]:
    """Name an action's arguments. Shown a schema, a small model fills in every optional one."""
    arguments, required = action.schema.get("properties", {}), action.schema.get("required", ())
    subject = subject_of(action)
    shown = {name: _argument(name, key) for name, key in arguments.items() if name != subject}
    return {
        "name": action.name,
        "is_on_element": subject is not None,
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
