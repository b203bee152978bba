"""Whether the model did a row otherwise than a way would have."""

from collections.abc import Sequence
from datetime import date

from ...domain.procedures import Way
from .copies import stood_on
from .forms import new_fields
from .lessons import TODAY, Unsure
from .plans import Planned, plan
from .text import is_same_entry
from .traces import Trace, is_entry
from .ways import CHECKED


def contradicts(trace: Trace, way: Way) -> bool:
    """Say whether the way would have gone through for this row, and have done something else."""
    row = trace.lesson.row
    try:
        steps = plan(way, row, date.fromisoformat(row[TODAY].text)).steps
    except Unsure:
        return False
    if not _would_go_through(steps, trace):
        return False
    return (
        trace.lesson.disputes or _enters_otherwise(steps, trace) or _sends_otherwise(steps, trace)
    )


def _would_go_through(steps: Sequence[Planned], trace: Trace) -> bool:
    """On a page of another layout the way stops by itself, which is no disagreement."""
    used = {taken.target.name for taken in trace.lesson.actions}
    if not all(s.name.text in used or trace.showed(s.name.text) for s in steps if s.name):
        return False
    shown = [page.text for page in trace.lesson.pages]
    if not all(stood_on(shown, text) for each in steps for text in each.seen):
        return False
    pairs = zip([each.step for each in steps if each.step.sends], trace.sends, strict=False)
    return not any(new_fields(step, trace.page_before(taken)) for step, taken in pairs)


def _enters_otherwise(steps: Sequence[Planned], trace: Trace) -> bool:
    stretches = [stretch for stretch in trace.stretches if not stretch.is_login]
    entered = {
        taken.target.name: str(taken.call.arguments.get("text", CHECKED))
        for stretch in stretches
        for taken in stretch.entries.values()
    }
    forms = [stretch.form for stretch in stretches if stretch.form]
    held = {label: text for form in forms for label, text in form.items()} if forms else entered
    foretold = {each.name.text: each for each in steps if each.step.enters and each.name}
    usual = {label: text for each in steps for label, text in each.step.others.items()}
    return any(
        not _is_foretold(each, entered.get(name), held.get(name, ""))
        for name, each in foretold.items()
    ) or any(held.get(name, "") != usual.get(name, "") for name in entered.keys() - foretold.keys())


def _is_foretold(planned: Planned, typed: str | None, held: str) -> bool:
    if "text" not in planned.arguments:
        return (held == CHECKED) == (planned.ticked is not False)
    wanted = planned.arguments["text"]
    return is_same_entry(held if typed is None else typed, wanted) or is_same_entry(
        held, planned.holds or wanted
    )


def _sends_otherwise(steps: Sequence[Planned], trace: Trace) -> bool:
    """Another button is another thing to do. The Enter key in the place of a button is not."""
    pressed = [s.name for s in steps if s.step.sends and "element" in s.step.find and s.name]
    sent = [t.target.name for t in trace.sends if t.traits.elements and not is_entry(t)]
    return bool(pressed and sent) and not any(name.fits(each) for name in pressed for each in sent)
