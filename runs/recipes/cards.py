"""For each `collect` of cards, the journal keeps which slots became which columns."""

from ...domain.journal import CardColumns
from ...domain.usage import Role
from ...llm.question import Decider, Question, T
from ...nodes.records import ACTING
from ...store.journal import Journal
from ...tools.browser.reading.fields import CardFields, FieldsQuestion


class CardKeeper:
    def __init__(self, decider: Decider, journal: Journal) -> None:
        self._decider = decider
        self._journal = journal

    def room(self, role: Role) -> int:
        return self._decider.room(role)

    async def decide(self, question: Question[T]) -> T:
        reply = await self._decider.decide(question)
        if isinstance(question, FieldsQuestion) and isinstance(reply, CardFields):
            fields = {field.name.strip(): field.slots for field in reply.fields}
            entry = CardColumns(fields=fields, slots=list(question.usual_slots))
            await self._journal.record(ACTING.get(), entry)
        return reply
