"""Follow-ups: changing what was rendered last, and nothing else about it."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from ...domain.errors import NotFound
from ...llm.question import Shape, shape_of
from ...prompts import prompt, untrusted
from ..scope import Scope
from .selection import SpecError

M = TypeVar("M", bound=BaseModel)
Json = dict[str, Any]

_CHANGE = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Only to alter the last one: the names of the fields that change",
}
_EDITS = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"old": {"type": "string"}, "new": {"type": "string"}},
        "required": ["old", "new"],
    },
    "description": "Only to alter the last one: replacements in its markdown or template",
}


async def remember(scope: Scope, kind: str, spec: BaseModel) -> None:
    """Keep a spec with the session's files, where a later run finds it."""
    text = scope.secrets.mask(spec.model_dump_json(exclude_defaults=True))
    await scope.workspace.save_file(_name(kind), text.encode(), "result")


async def revisable(
    scope: Scope, kind: str, model: type[M], check: Callable[[M], object]
) -> tuple[Shape[M], str]:
    """Return the shape of a reply that may alter the last spec, and the text that shows it."""
    shape = shape_of(model, check)
    try:
        text = (await scope.workspace.read(await scope.workspace.file(_name(kind)))).decode()
        last = model.model_validate_json(text).model_dump(exclude_defaults=True)
    except (NotFound, ValueError):
        return shape, ""
    has_text, schema = "markdown" in model.model_fields, shape.schema or {}
    added = {"change": _CHANGE} | ({"edits": _EDITS} if has_text else {})
    revising = Shape(
        shape.name,
        schema | {"properties": added | schema["properties"]},
        lambda reply: shape.parse(_revised(last, reply, set(model.model_fields))),
    )
    return revising, prompt("render_last", kind=kind, spec=untrusted(text), has_text=has_text)


def _revised(last: Json, reply: Any, fields: set[str]) -> Any:
    """Whatever else a reply says, only the fields that it names as changed are taken from it."""
    if not isinstance(reply, dict) or not (reply.get("change") or reply.get("edits")):
        return reply
    changed, edits = reply.get("change") or [], reply.get("edits") or []
    if not isinstance(changed, list) or not set(map(str, changed)) <= fields:
        raise SpecError(f"change is a list of these names: {', '.join(sorted(fields))}.")
    spec, body = dict(last), "template" if last.get("template") else "markdown"
    for name in (name for name in changed if not (edits and name == body)):
        old, new = spec.pop(name, None), reply.get(name)
        if new is not None:
            spec[name] = (
                old | new if isinstance(old, dict) and isinstance(new, dict) and new else new
            )
    for edit in edits if isinstance(edits, list) and body in spec else []:
        old = str(edit.get("old", "")) if isinstance(edit, dict) else ""
        if not old or spec[body].count(old) != 1:
            quoted = json.dumps(old[:80], ensure_ascii=False)
            raise SpecError(f"The old text {quoted} must occur exactly once in the last {body}.")
        spec[body] = spec[body].replace(old, str(edit.get("new") or ""))
    return spec


def _name(kind: str) -> str:
    return f"last-{kind}-spec.json"
