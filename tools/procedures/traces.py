"""A lesson's actions, reduced to those that mattered and grouped so that two can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...domain.actions import Intent
from ...domain.pages import Page
from .lessons import Lesson, TakenAction
from .text import places_of, skeleton, with_blanks

_TICKED = ("checkbox", "switch")
_IDLE = ("waits", "queries", "asks", "ends")


class Slot(NamedTuple):
    """What tells a form's field from the others, from one row to the next."""

    kind: Literal["text", "tick", "choice"]
    name: str
    ordinal: int


@dataclass
class Stretch:
    """The fields that were filled in, and the action that followed."""

    entries: dict[Slot, TakenAction] = field(default_factory=dict)
    move: TakenAction | None = None
    pages: list[Page] = field(default_factory=list)
    """The pages that were seen after the move, and before the next action that counts."""

    @property
    def form(self) -> dict[str, str] | None:
        """What the fields held at the move, if its element belongs to their form."""
        form = self.move.target.form if self.move else {}
        names = {taken.target.name for taken in self.entries.values()}
        return form if form and (names & form.keys() or not names) else None

    @property
    def is_login(self) -> bool:
        """A form with a password and little else signs in, and is not the row's own write."""
        roles = [taken.target.role for slot, taken in self.entries.items() if slot.kind == "text"]
        return roles.count("password") == 1 and len(roles) <= 2 and not self.has_cells

    has_cells: bool = False


@dataclass
class Trace:
    lesson: Lesson
    stretches: list[Stretch]
    sends: list[TakenAction]
    patient: bool
    """The model had to wait or scroll before a value was there."""

    @property
    def shape(self) -> list[tuple[str, str]]:
        moves = (stretch.move for stretch in self.stretches)
        return [(move.call.name, move.target.role) if move else ("", "") for move in moves]

    @property
    def first_page(self) -> int:
        """The first of the lesson's pages that the actions that counted led to."""
        first = self.stretches[0]
        return first.move.page + 1 if first.move else 0

    @property
    def sent_again(self) -> bool:
        """The form was refused and then mended, which is not a way to do other rows."""
        sent = [(taken.call.name, taken.target.name, taken.target.context) for taken in self.sends]
        forms = [{*taken.target.form} for taken in self.sends]
        return any(taken.failed for taken in self.sends) or any(
            sent[n] == sent[n - 1] and forms[n] & forms[n - 1] for n in range(1, len(sent))
        )

    def has_sent(self, taken: TakenAction) -> bool:
        return any(taken is each for each in self.sends)

    def page_before(self, taken: TakenAction) -> Page:
        return self.lesson.pages[taken.page] if taken.page >= 0 else Page()

    def showed(self, name: str) -> bool:
        return any(name in page.text or name in page.controls for page in self.lesson.pages)

    def stops_with(self, value: str) -> set[int]:
        """Return the stretches after which the value stood on the page."""
        return {
            number
            for number, stretch in enumerate(self.stretches)
            if stretch.pages and any(places_of(value, stretch.pages[-1].text))
        }


def trace_of(lesson: Lesson, *, must_write: bool) -> Trace:
    """`must_write` says that the job reads nothing, so that something in each row is a write."""
    actions = [taken for taken in lesson.actions if _counts(taken)]
    stretches = _stretches(lesson, actions[_real_start(lesson, actions) :])
    own = [
        taken
        for s in stretches
        if not s.is_login
        for taken in (*s.entries.values(), s.move)
        if taken
    ]
    sends = [taken for taken in own if may_send(taken)]
    if must_write and not sends:
        sends = [d for d in own if not d.traits.reads_only and not is_entry(d)][-1:] or own[-1:]
    values = [value for value in lesson.values.values() if value]
    patient = any(
        not any(places_of(value, stretch.pages[0].text))
        and any(places_of(value, stretch.pages[-1].text))
        for stretch in stretches
        for value in values * (len(stretch.pages) > 1)
    )
    waited = any(taken.traits.effect == "waits" for taken in lesson.actions)
    return Trace(lesson, stretches, sends, patient or (waited and bool(sends)))


def may_send(taken: TakenAction) -> bool:
    return would_send(taken.intent) or (bool(taken.writes) and taken.intent.sends != "query")


def would_send(intent: Intent) -> bool:
    return intent.sends == "data" or intent.risk is not None


def is_entry(taken: TakenAction) -> bool:
    effect = taken.traits.effect
    return effect in ("types", "chooses") or (
        effect == "presses" and taken.target.role in (*_TICKED, "radio")
    )


def _counts(taken: TakenAction) -> bool:
    traits = taken.traits
    if taken.failed and not taken.writes:
        return False
    only_looks = traits.effect == "reads" and not taken.call.arguments
    closes_tab = traits.uses_tabs and not traits.reads_only
    return not (
        traits.effect in _IDLE or traits.needs_model == "to read" or only_looks or closes_tab
    )


def _real_start(lesson: Lesson, actions: Sequence[TakenAction]) -> int:
    """Return where the last address was opened before which nothing was pressed or read."""
    start = 0
    for number, taken in enumerate(actions):
        if may_send(taken) or not (taken.traits.reads_only or is_entry(taken)):
            break
        later = lesson.pages[taken.page + 1 :]
        if taken.traits.effect == "opens" and all(
            any(any(places_of(value, page.text)) for page in later)
            for value in lesson.values.values()
            if value
        ):
            start = number
    return start


def _stretches(lesson: Lesson, actions: Sequence[TakenAction]) -> list[Stretch]:
    stretches, present = [], Stretch()
    for number, taken in enumerate(actions):
        following = actions[number + 1] if number + 1 < len(actions) else None
        if is_entry(taken):
            _enter(present, taken, lesson)
        elif not (following and is_entry(following) and following.target == taken.target):
            present.move = taken
            present.pages = lesson.pages[taken.page + 1 : following.page + 1 if following else None]
            stretches.append(present)
            present = Stretch()
    if present.entries:
        present.pages = lesson.pages[-1:]
        stretches.append(present)
    return stretches


def _enter(stretch: Stretch, taken: TakenAction, lesson: Lesson) -> None:
    target = taken.target
    cells = {cell.text.casefold() for cell in lesson.row.values()}
    if taken.traits.effect != "presses":
        kind, name = "text", with_blanks(target.name, lesson.row) if target.in_row else target.name
        typed = str(taken.call.arguments.get("text", ""))
        stretch.has_cells |= with_blanks(typed, lesson.row) != typed
    elif target.role in _TICKED and target.name.casefold() not in cells:
        kind, name = "tick", target.name
    else:
        kind, name = (
            "choice",
            "" if target.in_row else skeleton(with_blanks(target.context, lesson.row)),
        )
    alike = [slot for slot in stretch.entries if slot[:2] == (kind, name)]
    same = (
        slot
        for slot in alike
        if (stretch.entries[slot].target.name, stretch.entries[slot].target.context)
        == (target.name, target.context)
    )
    stretch.entries[next(same, Slot(kind, name, len(alike)))] = taken
