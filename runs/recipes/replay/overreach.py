"""A model that is asked to repair one step may carry on. What it did must not be done again."""

from collections.abc import Sequence

from ....domain.errors import ActionError
from ....domain.recipes import Step
from ..deeds import PASSIVE, Deed, argument_of
from .script import Script


def split_overreach(
    script: Script, deeds: list[Deed], step: Step, following: Sequence[Step]
) -> tuple[list[Deed], dict[int, Deed]]:
    """The deeds that belong to the repair, and those that were following steps, by position."""
    start = next((n + 1 for n, deed in enumerate(deeds) if deed.call.name == step.do), 0)
    if start and following and not _is(script, deeds[start - 1], step):
        # It may have found the step needless, and gone straight to the next.
        start -= _is(script, deeds[start - 1], following[0]) and bool(following[0].find)
    end, cursor = len(deeds), 0
    further: dict[int, Deed] = {}
    for number, deed in enumerate(deeds[start:], start):
        for offset, later in enumerate(following[cursor:], cursor):
            near = all(s.optional or s.do in PASSIVE for s in following[cursor:offset])
            if (near or deed.result.writes or deed.intent.risk) and _is(script, deed, later):
                end, cursor = min(end, number), offset + 1
                further[offset] = deed
                break
    return deeds[:end], further


def _is(script: Script, deed: Deed, written: Step) -> bool:
    if deed.call.name != written.do or written.do in PASSIVE:
        return False
    try:
        step = script.filled(written)
    except ActionError:
        return False
    targets = {
        name: (t.role, t.name) for name, t in deed.intent.targets.items() if t.role != "body"
    }
    wanted = {argument_of(part): (e.role, e.name) for part, e in step.find.items()}
    rows = {argument_of(part): e.context for part, e in step.find.items() if e.in_row}
    return (
        targets == wanted
        and all(deed.intent.targets[name].context == row for name, row in rows.items())
        and all(
            str(deed.call.arguments.get(name)) == str(value)
            for name, value in step.arguments.items()
        )
    )
