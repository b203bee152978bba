"""What a job has been taught, and what code may do because of it."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote_plus

from pydantic import BaseModel

from ...domain.errors import ActionError
from ...domain.journal import Entry
from ...domain.procedures import FieldMap, Learnt, Loop
from ...domain.threads import in_thread
from ...tools.procedures.bindings import ADDRESS_ARGUMENT
from ...tools.procedures.contradictions import contradicts
from ...tools.procedures.fields import read_field
from ...tools.procedures.learning import learn
from ...tools.procedures.lessons import Lesson, TakenAction
from ...tools.procedures.text import contains, is_same_value
from ...tools.procedures.traces import trace_of

_FIRST_KEPT, _LAST_KEPT = 10, 30
_MOST_WITHDRAWALS = 3


class Taught(Entry):
    """The model did this row, and code may learn from it."""

    kind = "lesson"
    number: int
    lesson: Lesson


class Knowledge(BaseModel):
    loop: Loop
    """Its `learnt` is what a recipe or an earlier job brought along."""
    variety: Mapping[str, int]
    lessons: dict[int, Lesson] = {}
    withdrawals: int = 0
    learnt: Learnt = Learnt()
    sends: bool = False
    """Some row has had to send something, so the model does rows one at a time."""

    @property
    def code_sends(self) -> bool:
        """Whether the job writes. A notice that one row of a reading dismissed does not count."""
        return not self.loop.fields or any(way.sends for way in self.learnt.ways)

    def usual_opening(self) -> TakenAction | None:
        """Return the action that opened the same address for every row so far, if one did."""
        good = [lesson for lesson in self.lessons.values() if lesson.success]
        if not good or any(len(lesson.actions) < 2 for lesson in good):
            return None
        first, row = good[0].actions[0], good[0].row
        is_plain = first.traits.effect == "opens" and not (
            first.traits.uses_tabs or first.intent.risk
        )
        address = str(first.call.arguments.get(ADDRESS_ARGUMENT, ""))
        is_own = len(good) == 1 and any(
            contains(unquote_plus(address), cell.text) for cell in row.values()
        )
        is_usual = all(lesson.actions[0].call == first.call for lesson in good)
        return first if is_plain and is_usual and not (is_own or first.failed) else None

    def keep(self, taught: Taught) -> None:
        self.lessons[taught.number] = taught.lesson
        self.sends |= bool(trace_of(taught.lesson, must_write=False).sends)
        for number in sorted(self.lessons)[_FIRST_KEPT:-_LAST_KEPT]:
            del self.lessons[number]

    async def relearn(self) -> None:
        lessons = [self.lessons[number] for number in sorted(self.lessons)]
        own = await in_thread(learn, lessons, self.variety, self.loop.fields, self._brought)
        self.learnt = own if self.withdrawals < _MOST_WITHDRAWALS else Learnt()
        self.sends |= not self.loop.fields or any(way.sends for way in own.ways)

    def is_disputed_by(self, lesson: Lesson) -> bool:
        """Say whether code would have done this row otherwise than the model did."""
        if lesson.disputes or not lesson.success:
            return lesson.disputes
        trace = trace_of(lesson, must_write=not self.loop.fields)
        if not trace.sent_again and any(contradicts(trace, way) for way in self.learnt.ways):
            return True
        last_read = {name for way in self.learnt.ways for name in way.steps[-1].reads}
        return any(_misreads(name, self.learnt.fields[name], lesson) for name in last_read)

    @property
    def _brought(self) -> Learnt:
        return Learnt() if self.withdrawals else self.loop.learnt


def _misreads(name: str, known: FieldMap, lesson: Lesson) -> bool:
    with suppress(ActionError):
        found = read_field(name, known, lesson.pages[-1], lesson.row)
        return not is_same_value(found, lesson.values.get(name))
    return False
