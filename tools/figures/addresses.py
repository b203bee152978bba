"""Asking a model which cell, expression or passage each typed figure speaks of."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ...domain.errors import LimitReached, ModelError
from ...domain.threads import in_thread
from ...llm.question import Message, Question, shape_of
from ...llm.tokens import count_tokens
from ...prompts import compact_json, prompt
from ..scope import Scope
from .agreement import Relation
from .blind import BlindView, blind_view
from .passages import sentences_in
from .sources import Sources
from .written import Written

MOST_FIGURES = 120
_MOST_SOURCE_TOKENS, _LEAST_SOURCE_TOKENS = 8000, 300


class Address(BaseModel):
    n: int
    source: str = Field(description='A formula, or "none", "name" or "own"')
    relation: Relation = "exact"
    unit: str = ""
    claims: list[str] = []


class Addresses(BaseModel):
    figures: list[Address]


_SHAPE = shape_of(Addresses)


async def ask_addresses(
    scope: Scope, text: str, figures: Sequence[Written], sources: Sources
) -> tuple[dict[int, Address], BlindView]:
    """The addresses by their figure's start. There are none if no model can be asked."""
    if await is_replay(scope):
        return {}, BlindView()
    figures, system = figures[:MOST_FIGURES], prompt("figure_addresses")
    numbered = text
    for number, figure in reversed(list(enumerate(figures, 1))):
        marked = f"⟦{number}: {text[figure.start : figure.end]}⟧"
        numbered = numbered[: figure.start] + marked + numbered[figure.end :]
    sentences = [text[a:b] for a, b in sentences_in(text) if any(a <= f.start < b for f in figures)]
    try:
        fixed = system + numbered + scope.goal[:500] + compact_json(_SHAPE.schema)
        room = (scope.decider.room("supervisor") - count_tokens(fixed)) * 3 // 4
        if room < _LEAST_SOURCE_TOKENS:
            return {}, BlindView()
        view = await in_thread(blind_view, sources, sentences, min(room, _MOST_SOURCE_TOKENS))
        request = prompt(
            "figure_addresses_request",
            view=view,
            goal=scope.goal[:500],
            text=numbered,
            today=scope.now().date(),
        )
        messages = [Message("system", system), Message("user", scope.secrets.mask(request))]
        reply = await scope.decider.decide(Question("supervisor", messages, _SHAPE))
    except (ModelError, LimitReached):
        return {}, BlindView()
    return {figures[a.n - 1].start: a for a in reply.figures if 1 <= a.n <= len(figures)}, view


async def is_replay(scope: Scope) -> bool:
    """A replay is checked by code alone, so that it needs no model."""
    run = await scope.workspace.store.runs.get(scope.workspace.run_id)
    return run.request.recipe is not None
