"""Before a form is sent, every field of it must hold this row's value."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...domain.actions import Call, Intent, Traits
from ...domain.errors import ActionError
from ...domain.pages import Page
from ...domain.procedures import RowStep
from .lessons import Unsure
from .plans import Planned
from .surface import Surface
from .text import contains, is_same_entry, skeleton
from .traces import would_send
from .ways import CHECKED

_NUMBERED = re.compile(r" \(\d+\)$")


class Entered(NamedTuple):
    planned: Planned
    call: Call
    traits: Traits


def check_target(planned: Planned, intent: Intent) -> None:
    """The step must act on what it was learnt on, and do no more than it did then."""
    step, targets = planned.step, intent.targets.values()
    if len(targets) < len(step.find):
        raise ActionError("What the step acts on is not there.")
    for (part, element), target in zip(step.find.items(), targets, strict=False):
        is_named = part == "element" or not planned.name or planned.name.fits(target.name)
        if not (is_named and target.role == element.role and element.origin in ("", target.origin)):
            raise ActionError(
                f'The {target.role} "{target.name}" at {target.origin} is not the one meant.'
            )
    may_send = step.sends or step.form or step.risk
    if (intent.risk and not step.risk) or (would_send(intent) and not may_send):
        raise Unsure(
            f"It would now do more than for the rows seen: it {intent.risk or 'sends a form'}."
        )


def new_fields(step: RowStep, page: Page) -> list[str]:
    """Return the labels of the page's fields that the rows seen so far did not have."""
    known = step.controls
    return [] if known is None else [name for name in page.controls if skeleton(name) not in known]


async def check_fields(entered: Sequence[Entered], surface: Surface) -> None:
    """Read each field back. A later entry, or the page's own script, may have changed it."""
    for planned, call, traits in entered:
        try:
            shown = await surface.shown_by(call.arguments[traits.elements[0]])
        except ActionError:  # The page has drawn the field anew.
            element = planned.step.find["element"]
            try:
                index = await surface.find(element, planned.name, planned.context)
            except (
                ActionError
            ):  # It was on an earlier page of the same form, and was checked there.
                continue
            shown = await surface.shown_by(index)
        if shown is not None and not _holds(planned, shown, chosen=traits.effect == "chooses"):
            label = planned.name.text if planned.name else "A field"
            raise Unsure(f"{label} holds {shown[:100]!r}, which is not this row's value.")


def check_form(step: RowStep, entered: Collection[str], intent: Intent, page: Page) -> None:
    """A field that this row does not fill in must be a known one, and hold what it always did."""
    if new := new_fields(step, page):
        raise Unsure(f"The form has a field that no row seen so far had: {new[0]}")
    for target in intent.targets.values():
        for label in target.form.keys() | step.others.keys():
            held, usual = target.form.get(label, ""), step.others.get(label, "")
            is_own = label in entered or _NUMBERED.sub("", label) in entered
            # One choice of a group is off as soon as another is on.
            if not is_own and usual not in (None, held) and (held or usual != CHECKED):
                raise Unsure(f"{label} holds {held[:100]!r}, unlike in the rows seen so far.")


def _holds(planned: Planned, shown: str, *, chosen: bool) -> bool:
    if "text" not in planned.arguments:
        return (shown == CHECKED) == (planned.ticked is not False)
    if planned.holds is None:
        return bool(shown)
    # A menu that a script draws may show its label or an arrow beside the choice.
    return is_same_entry(shown, planned.holds[:5000]) or (
        chosen and contains(shown, planned.holds) and planned.step.find["element"].role != "select"
    )
