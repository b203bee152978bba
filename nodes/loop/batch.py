"""Decide whether a reply's next action may run on a page that the model has not seen."""

from collections.abc import Mapping

from ...domain.actions import Call
from ...domain.journal import Decision, Performed, Place
from ...domain.state import Turn
from ...store.journal import Journal
from ...tools.action import Action
from ..output import MAX_ACTIONS


def turn_after(
    journal: Journal, place: Place, result: Performed, offered: Mapping[str, Action]
) -> Turn:
    if result.error or not all(write.ok for write in result.writes):
        return "failed"
    earlier = (
        journal.require(Performed, place._replace(position=n)) for n in range(place.position)
    )
    results = [*earlier, result]
    changed = any(each.changed for each in results)
    call, *rest = journal.require(Decision, place.of_step).calls[place.position : MAX_ACTIONS]
    if not rest:
        return "changed" if changed else "finished"
    if not (action := offered.get(rest[0].name)):
        return "steady"
    if action.traits.effect == "ends":
        may_follow = _may_end(results, of_a_row=place.row > 0)
    else:
        may_follow = not changed or _may_read_on(results, offered[call.name], action, rest[0])
    return "steady" if may_follow else "changed"


def _may_end(results: list[Performed], *, of_a_row: bool) -> bool:
    """After a change, `done` needs a last action that code saw succeed.

    A site may refuse with status 200, so a page that follows a write is for the model to read.
    """
    wrote = any(each.writes for each in results)
    if not any(each.changed for each in results):
        return not (of_a_row and wrote)
    return results[-1].confirmed and not wrote and not of_a_row


def _may_read_on(results: list[Performed], last: Action, action: Action, call: Call) -> bool:
    """After a page has loaded, an action that only reads and names no element may still run."""
    needs_index = any(call.arguments.get(name) for name in action.traits.elements)
    only_loaded = all(each.navigated or each.confirmed for each in results if each.changed)
    # To leave the reply to a click at once would hide a refusal from the model.
    leaves = action.traits.effect in ("opens", "returns") and (
        not last.reads_only or any(each.writes for each in results)
    )
    reads = action.reads_only and action.traits.effect != "asks" and not action.traits.uses_tabs
    return only_loaded and reads and not needs_index and not leaves
