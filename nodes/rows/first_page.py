"""Code opens the page on which a row of the model's begins, which saves the model a step."""

from contextlib import suppress
from datetime import date

from ...domain.actions import Call
from ...domain.errors import ActionError
from ...domain.journal import Performed, Place, Started
from ...domain.links import only_address
from ...tools.procedures.blanks import fill
from ...tools.procedures.endings import empty_cells
from ...tools.procedures.formats import Row
from ...tools.procedures.lessons import TakenAction
from ...tools.procedures.surface import Surface
from ..context import RunContext
from ..perform import perform
from .acting import for_row
from .running import RunningJob


async def open_first_page(
    context: RunContext, running: RunningJob, surface: Surface, at: Place
) -> list[TakenAction]:
    """Return the action that opened the page, or nothing if that is left to the model."""
    if not (surface.may_change and (call := await _opening(context, running, surface, at.row))):
        return []
    own = running.actions[call.name]
    action = for_row(own, context, running, surface, sends=False, by_code=True)
    place = Place(f"{at.task}-opening", 1, row=at.row)
    result = await perform(context, surface.environment, action, call, place, None)
    started = context.journal.get(Started, place)
    context.journal.close_row(place.task, place.row)
    if not (started and isinstance(result, Performed)) or result.error:
        return []
    return [TakenAction(call=call, traits=own.traits, intent=started.intent, page=-1)]


async def _opening(
    context: RunContext, running: RunningJob, surface: Surface, number: int
) -> Call | None:
    row, lessons = running.sheet.row(number), running.knowledge.lessons.values()
    # Code learns that a gap makes a row useless only if the model says so with nothing opened.
    if empty_cells(row) and any(empty_cells(each.row) and not each.success for each in lessons):
        return None
    if usual := running.knowledge.usual_opening():
        return usual.call
    job = running.job
    address = only_address(job.goal)
    # In a job that reads nothing, an address of the row's own may itself be the write.
    if not address and job.loop.fields and not empty_cells(row):
        address = address_of_row(job.goal, row, context.scope.now().date())
    return await surface.environment.opening(address) if address else None


def address_of_row(goal: str, row: Row, today: date) -> str | None:
    """Return the one address that the filled-in sub-task names, unless a cell may cut it short."""
    with suppress(ActionError):
        address = only_address(fill(goal, row, today))
        is_a_cell = any(address == cell.text for cell in row.values())
        if is_a_cell or address == only_address(fill(goal, row, today, "url")):
            return address
    return None
