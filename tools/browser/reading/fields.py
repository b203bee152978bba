"""Which slots of a list of cards become which columns: the one question that `collect` asks."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pydantic import BaseModel

from ....domain.errors import ModelError
from ....domain.language import Language
from ....llm.question import Grammar, Message, Question, shape_of
from ....llm.schema import Schema
from ....prompts import prompt
from ...scope import Scope
from .slots import Slot
from .wording import say

_SAMPLES = 4
_MOST_OFFERED = 30


class CardField(BaseModel):
    name: str
    slots: list[str]


class CardFields(BaseModel):
    fields: list[CardField]


@dataclass(frozen=True)
class FieldsQuestion(Question[CardFields]):
    usual_slots: Sequence[str] = ()
    """Those that most cards fill, by which a recipe tells whether its mapping still holds."""


async def choose_fields(scope: Scope, title: str, slots: list[Slot]) -> list[CardField]:
    """The model's mapping, or code's own if the model has no usable one."""
    fullest = sorted(slots, key=lambda slot: -slot.share)[:_MOST_OFFERED]
    offered = [slot for slot in slots if slot in fullest]
    names = [slot.name for slot in slots]

    def check(reply: CardFields) -> None:
        for field in reply.fields:
            if not (field.name.strip() and field.slots):
                raise ValueError("Every field needs a name and at least one slot.")
            # A remembered mapping may name a badge or an old price that no card has today.
            unknown = [s for s in field.slots if s not in names and not _is_occasional(s)]
            if unknown:
                raise ValueError(f"There is no slot {unknown[0]!r}. Use: {', '.join(names)}.")

    mask = scope.secrets.mask
    listing = [
        {"name": slot.name, "percent": round(100 * slot.share), "samples": _samples(slot, mask)}
        for slot in offered
    ]
    messages = [
        Message("system", prompt("card_fields", language=scope.language)),
        Message("user", mask(prompt("card_slots", goal=scope.goal, title=title, slots=listing))),
    ]
    usual = [slot.name for slot in slots if slot.share >= 0.5]
    shape = replace(shape_of(CardFields, check), grammar=partial(_grammar, offered))
    question = FieldsQuestion("extractor", messages, shape, usual_slots=usual)
    try:
        reply = await scope.decider.decide(question)
    except ModelError:  # The pages have been turned, and their rows must not be lost over names.
        return _plain_fields(offered, scope.language)
    if not any(name in names for field in reply.fields for name in field.slots):
        return _plain_fields(offered, scope.language)
    chosen = {name for field in reply.fields for name in field.slots}
    # The main link and picture are what a later step opens or shows, so they always come along.
    return reply.fields + [
        CardField(name=say(scope.language, slot.kind), slots=[slot.name])
        for slot in offered
        if slot.name in ("link", "image")
        and _says_something(slot)
        and not any(name.startswith(slot.kind) for name in chosen)
    ]


async def _grammar(offered: list[Slot]) -> Grammar:
    """A model that is held to a schema can name only the slots that it was shown."""

    def some(item: Schema) -> Schema:
        return {"type": "array", "items": item, "minItems": 1, "maxItems": max(len(offered), 1)}

    keys = {
        "name": {"type": "string", "minLength": 1, "maxLength": 60},
        "slots": some({"enum": [slot.name for slot in offered] or [""]}),
    }
    fields = some({"type": "object", "properties": keys, "required": [*keys]})
    schema = {"type": "object", "properties": {"fields": fields}, "required": ["fields"]}
    return Grammar(prompt("card_fields_guide"), schema)


def _is_occasional(name: str) -> bool:
    return name.startswith(("tag", "old_price", "alt"))


def _samples(slot: Slot, mask: Callable[[str], str]) -> list[str]:
    """From the same few cards in every slot, so that they read across; rare slots show theirs."""
    step = max(1, min(len(slot.pieces), 20) // _SAMPLES)
    texts = [piece.text if piece else "" for piece in slot.pieces[::step][:_SAMPLES]]
    if slot.share < 0.5:
        texts = list(dict.fromkeys(slot.texts))[:_SAMPLES]
    if slot.kind in ("link", "image"):
        texts = [text for text in texts if text][:2] or slot.texts[:2]
    return [mask(text)[:60] for text in texts]


def _says_something(slot: Slot) -> bool:
    """A button's label, a caption or an icon is the same in every card that has it."""
    pieces = [piece for piece in slot.pieces if piece]
    if len(pieces) < 2 or len(set(slot.texts)) > 1:
        return True
    control = slot.share > 0.9 and re.search(r"button|>a$", pieces[0].path)
    return not (control or pieces[0].kind != "text" or pieces[0].text.endswith((":", "：")))


def _plain_fields(slots: list[Slot], language: Language) -> list[CardField]:
    """A column for each slot that says something, named for its kind; links and images last."""
    taken = Counter[str]()
    fields: list[CardField] = []
    for slot in sorted(slots, key=lambda slot: (slot.kind == "image", slot.kind == "link")):
        if _says_something(slot) and (slot.kind not in ("link", "image") or slot.name == slot.kind):
            label = slot.name.removeprefix(slot.kind).lstrip("_").rstrip("0123456789")
            name = label or say(language, slot.kind)
            taken[name] += 1
            name += f" {taken[name]}" if taken[name] > 1 else ""
            fields.append(CardField(name=name, slots=[slot.name]))
    return fields
