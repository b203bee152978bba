"""A list of cards becomes columns by a mapping, which the journal keeps and a recipe reuses."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import cast

from ..domain.errors import ActionError, UnusableReply
from ..domain.journal import CardColumns
from ..domain.usage import Role
from ..llm.question import Decider, Question, T
from ..store.journal import Journal
from ..tools.browser.reading.fields import CardFields, FieldsQuestion
from .records import ACTING

KNOWN_COLUMNS = ContextVar[CardColumns | None]("known columns", default=None)
"""While a recipe's step runs, this holds the mapping that was recorded for it."""


class CardKeeper:
    """This passes questions on to a model, except for a mapping that is known already."""

    def __init__(self, decider: Decider, journal: Journal) -> None:
        self._decider = decider
        self._journal = journal

    def room(self, role: Role) -> int:
        return self._decider.room(role)

    async def decide(self, question: Question[T]) -> T:
        if (known := KNOWN_COLUMNS.get()) and isinstance(question, FieldsQuestion):
            _check_slots(known, question.usual_slots)
            return cast(T, _as_reply(known, question))
        reply = await self._decider.decide(question)
        if isinstance(question, FieldsQuestion) and isinstance(reply, CardFields):
            fields = {field.name.strip(): field.slots for field in reply.fields}
            entry = CardColumns(fields=fields, slots=list(question.usual_slots))
            await self._journal.record(ACTING.get(), entry)
        return reply


def _as_reply(known: CardColumns, question: Question[T]) -> T:
    if not known.fields:
        raise UnusableReply("Code names the fields, as it did when this was recorded.")
    fields = [{"name": name, "slots": slots} for name, slots in known.fields.items()]
    try:
        return question.shape.parse({"fields": fields})
    except ValueError as error:
        raise ActionError(f"The cards have changed. {error}") from None


def _check_slots(known: CardColumns, usual: Sequence[str]) -> None:
    """Slots of one kind are numbered, so one more or fewer changes what each name stands for."""

    def family(slot: str, slots: Sequence[str]) -> int:
        return sum(each.rstrip("0123456789") == slot.rstrip("0123456789") for each in slots)

    for slot in (slot for slots in known.fields.values() for slot in slots if slot in known.slots):
        if (now := family(slot, usual)) != (then := family(slot, known.slots)):
            raise ActionError(
                f"The cards now hold {now} values like {slot}, where they held {then}."
            )
