"""A lesson's actions, reduced to those that mattered and grouped so that two can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...domain.actions import Intent
from ...domain.pages import Page
from .lessons import Deed, Lesson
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

    entries: dict[Slot, Deed] = field(default_factory=dict)
    move: Deed | None = None
    pages: list[Page] = field(default_factory=list)
    """The pages that were seen after the move, and before the next action that counts."""

    @property
    def form(self) -> dict[str, str] | None:
        """What the fields held at the move, if its element belongs to their form."""
        form = self.move.target.form if self.move else {}
        names = {deed.target.name for deed in self.entries.values()}
        return form if form and (names & form.keys() or not names) else None

    @property
    def is_login(self) -> bool:
        """A form with a password and little else signs in, and is not the row's own write."""
        roles = [deed.target.role for slot, deed in self.entries.items() if slot.kind == "text"]
        return roles.count("password") == 1 and len(roles) <= 2 and not self.has_cells

    has_cells: bool = False


@dataclass
class Trace:
    lesson: Lesson
    stretches: list[Stretch]
    sends: list[Deed]
    patient: bool
    """The model had to wait or scroll before a value was there."""

    @property
    def shape(self) -> list[tuple[str, str]]:
        moves = (stretch.move for stretch in self.stretches)
        return [(move.call.name, move.target.role) if move else ("", "") for move in moves]

    @property
    def sent_again(self) -> bool:
        """The form was refused and then mended, which is not a way to do other rows."""
        sent = [(deed.call.name, deed.target.name, deed.target.context) for deed in self.sends]
        forms = [{*deed.target.form} for deed in self.sends]
        return any(deed.failed for deed in self.sends) or any(
            sent[n] == sent[n - 1] and forms[n] & forms[n - 1] for n in range(1, len(sent))
        )

    def has_sent(self, deed: Deed) -> bool:
        return any(deed is each for each in self.sends)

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
    deeds = [deed for deed in lesson.deeds if _counts(deed)]
    stretches = _stretches(lesson, deeds[_real_start(lesson, deeds) :])
    own = [
        deed for s in stretches if not s.is_login for deed in (*s.entries.values(), s.move) if deed
    ]
    sends = [deed for deed in own if may_send(deed)]
    if must_write and not sends:
        sends = [d for d in own if not d.traits.reads_only and not is_entry(d)][-1:] or own[-1:]
    values = [value for value in lesson.values.values() if value]
    patient = any(
        not any(places_of(value, stretch.pages[0].text))
        and any(places_of(value, stretch.pages[-1].text))
        for stretch in stretches
        for value in values * (len(stretch.pages) > 1)
    )
    waited = any(deed.traits.effect == "waits" for deed in lesson.deeds)
    return Trace(lesson, stretches, sends, patient or (waited and bool(sends)))


def may_send(deed: Deed) -> bool:
    return would_send(deed.intent) or (bool(deed.writes) and deed.intent.sends != "query")


def would_send(intent: Intent) -> bool:
    return intent.sends == "data" or intent.risk is not None


def is_entry(deed: Deed) -> bool:
    effect = deed.traits.effect
    return effect in ("types", "chooses") or (
        effect == "presses" and deed.target.role in (*_TICKED, "radio")
    )


def _counts(deed: Deed) -> bool:
    traits = deed.traits
    if deed.failed and not deed.writes:
        return False
    only_looks = traits.effect == "reads" and not deed.call.arguments
    closes_tab = traits.uses_tabs and not traits.reads_only
    return not (
        traits.effect in _IDLE or traits.needs_model == "to read" or only_looks or closes_tab
    )


def _real_start(lesson: Lesson, deeds: Sequence[Deed]) -> int:
    """Return where the last address was opened before which nothing was pressed or read."""
    start = 0
    for number, deed in enumerate(deeds):
        if may_send(deed) or not (deed.traits.reads_only or is_entry(deed)):
            break
        later = lesson.pages[deed.page + 1 :]
        if deed.traits.effect == "opens" and all(
            any(any(places_of(value, page.text)) for page in later)
            for value in lesson.values.values()
            if value
        ):
            start = number
    return start


def _stretches(lesson: Lesson, deeds: Sequence[Deed]) -> list[Stretch]:
    stretches, present = [], Stretch()
    for number, deed in enumerate(deeds):
        following = deeds[number + 1] if number + 1 < len(deeds) else None
        if is_entry(deed):
            _enter(present, deed, lesson)
        elif not (following and is_entry(following) and following.target == deed.target):
            present.move = deed
            present.pages = lesson.pages[deed.page + 1 : following.page + 1 if following else None]
            stretches.append(present)
            present = Stretch()
    if present.entries:
        present.pages = lesson.pages[-1:]
        stretches.append(present)
    return stretches


def _enter(stretch: Stretch, deed: Deed, lesson: Lesson) -> None:
    target = deed.target
    cells = {cell.text.casefold() for cell in lesson.row.values()}
    if deed.traits.effect != "presses":
        kind, name = "text", with_blanks(target.name, lesson.row) if target.in_row else target.name
        typed = str(deed.call.arguments.get("text", ""))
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
    stretch.entries[next(same, Slot(kind, name, len(alike)))] = deed
