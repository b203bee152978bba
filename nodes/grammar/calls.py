"""The schema of a reply's calls.

A model that has begun the wrong action is forced to finish it, on whatever element is allowed.
So it names the element first, by its label, and can then choose only what works on that element.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...domain.actions import ShownElement
from ...llm.schema import Schema
from ...prompts import compact_json
from ...tools.action import Action
from ..offer import subject_of
from ..records import element_name

_MOST_OPTIONS = 300
_POINT = ("x", "y")


def batch_schema(
    possible: Sequence[Action],
    actions: Sequence[Action],
    elements: Mapping[int, ShownElement],
    most_actions: int,
) -> Schema:
    """Describe the list of calls to the actions that are `possible`, out of all `actions`."""

    def one_of(among: Iterable[Action]) -> Schema:
        return {"anyOf": [each for action in among for each in _calls(action, elements)]}

    batch = {"type": "array", "items": one_of(possible), "minItems": 1, "maxItems": most_actions}
    gathering = [action for action in possible if action.traits.effect == "gathers"]
    if not gathering or any(action.traits.effect == "ends" for action in possible):
        return batch
    # The task may end only once it has its rows. Kept from saying so, a model gathers ten times.
    pair = [one_of(gathering), one_of(a for a in actions if a.traits.effect == "ends")]
    return {"anyOf": [batch, {"type": "array", "prefixItems": pair, "minItems": 2, "maxItems": 2}]}


def _calls(action: Action, elements: Mapping[int, ShownElement]) -> Iterator[Schema]:
    """Yield the forms of the action's calls: one for all elements that take the same arguments."""

    def named(indexes: Sequence[int]) -> Schema:
        labels = (elements[n].label or elements[n].looks if n in elements else "" for n in indexes)
        return {"enum": [*map(element_name, labels, indexes)]}

    given = action.schema.get("properties", {})
    is_by_point = action.traits.aims_at == "point"  # It takes an element, or else a point.
    subject = action.traits.elements[0] if is_by_point else subject_of(action)
    rest = {
        name: named(key["enum"]) if name in action.traits.elements else key
        for name, key in given.items()
        if name != subject
    }
    required = [name for name in action.schema.get("required", ()) if name != subject]

    def call_on(indexes: Sequence[int], arguments: Schema) -> Schema:
        head = {"on": named(indexes), "do": {"enum": [action.name]}}
        return {"type": "object", "properties": head | arguments, "required": [*head, *required]}

    if subject is None or is_by_point:
        plain = {action.name: action.schema | {"properties": rest}}
        yield {"type": "object", "properties": plain, "required": [action.name]}
    alike: dict[str, tuple[Schema, list[int]]] = {}
    for index in given.get(subject, {}).get("enum", ()):
        element = elements.get(index) or ShownElement()
        fitted = {k: key for k, key in rest.items() if element.is_placed or k not in _POINT}
        if element.is_plain and action.traits.effect == "presses":
            fitted = {name: rest[name] for name in required}
        if text := _text_for(action, element):
            fitted[required[0]] = text
        alike.setdefault(compact_json([[*fitted], text]), (fitted, []))[1].append(index)
    yield from (call_on(indexes, fitted) for fitted, indexes in alike.values())


def _text_for(action: Action, element: ShownElement) -> Schema | None:
    """Describe the only texts that this action can put into the element, if those are known."""
    if action.traits.effect == "chooses" and 0 < len(element.options) <= _MOST_OPTIONS:
        return {"enum": [*dict.fromkeys(element.options)]}
    if action.traits.effect == "types" and element.pattern:
        return {"type": "string", "pattern": element.pattern}
    return None
