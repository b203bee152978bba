"""A model that is asked to repair one step may carry on. What it did must not be done again."""

from collections.abc import Sequence

from ...domain.procedures import Step
from ..recorded import RecordedAction, argument_of
from ..traits import traits_of


def split_overreach(
    agent: str, actions: list[RecordedAction], step: Step, following: Sequence[Step]
) -> tuple[list[RecordedAction], dict[int, RecordedAction]]:
    """Return the repair's own actions, and those that were following steps, by position."""
    start = next((n + 1 for n, action in enumerate(actions) if action.call.name == step.do), 0)
    if start and following and not _is(actions[start - 1], step):
        # It may have found the step needless, and gone straight to the next.
        start -= _is(actions[start - 1], following[0]) and bool(following[0].find)
    needless = [each.optional or traits_of(agent, each.do).effect == "waits" for each in following]
    end, cursor = len(actions), 0
    further: dict[int, RecordedAction] = {}
    for number, action in enumerate(actions[start:], start):
        for offset, later in enumerate(following[cursor:], cursor):
            is_near = all(needless[cursor:offset])
            if (is_near or action.result.writes or action.intent.risk) and _is(action, later):
                end, cursor = min(end, number), offset + 1
                further[offset] = action
                break
    return actions[:end], further


def _is(action: RecordedAction, step: Step) -> bool:
    if action.call.name != step.do or action.traits.effect == "waits":
        return False
    present = action.intent.targets
    targets = {name: (t.role, t.name.casefold()) for name, t in present.items() if t.role != "body"}
    wanted = {argument_of(part): (e.role, e.name.casefold()) for part, e in step.find.items()}
    rows = {argument_of(part): e.context for part, e in step.find.items() if e.in_row}
    return (
        targets == wanted
        and all(present[name].context.casefold() == row.casefold() for name, row in rows.items())
        and all(
            str(action.call.arguments.get(name)) == str(value)
            for name, value in step.arguments.items()
        )
    )
