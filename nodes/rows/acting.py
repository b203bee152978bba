"""What wraps every action of a row, whoever chose it: the site's pace, and the mark of a send."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from ...domain.actions import ActionResult, Call
from ...domain.errors import ActionError
from ...domain.jobs import RowSent
from ...domain.journal import Entry, Place, Started
from ...domain.pages import Page
from ...tools.action import Action
from ...tools.environment import Environment
from ...tools.net.busy import SiteRefused
from ...tools.procedures.bindings import ADDRESS_ARGUMENT
from ...tools.procedures.pacing import Pacer
from ...tools.procedures.surface import Surface
from ...tools.procedures.traces import would_send
from ..context import RunContext
from ..records import ACTING
from .running import RunningJob

_TRIES_WHILE_BUSY = 6


class PageSeen(Entry):
    """A page as it stood when the model was shown it."""

    kind = "page seen"
    page: Page
    at: int

    @property
    def label(self) -> str:
        return str(self.at)


async def keep_page(context: RunContext, surface: Surface, place: Place) -> None:
    try:
        page = await surface.page()
    except ActionError:
        page = Page(status=0)
    await context.journal.record(
        Place(place.task, row=place.row), PageSeen(page=page, at=time.time_ns())
    )


def for_row(
    action: Action,
    context: RunContext,
    running: RunningJob,
    surface: Surface,
    *,
    sends: bool,
    by_code: bool,
) -> Action:
    """`sends` says that the action is known to send the row, whatever its intent shows."""

    async def run(environment: Environment, **arguments: Any) -> ActionResult:
        place = ACTING.get()
        started = context.journal.require(Started, place)

        async def attempt() -> ActionResult:
            if sends or would_send(started.intent):
                await context.journal.record(Place(running.task["id"], row=place.row), RowSent())
            try:
                result = await action.run(environment, **arguments)
            except SiteRefused as refusal:
                surface.note_refusal(started.call, refusal)
                return ActionResult(text=str(refusal), error=True)
            surface.note(started.call, result)
            return result

        may_repeat = not (started.may_write or sends)
        result = await _paced(running.pacer, surface, action, started.call, attempt, may_repeat)
        # Nobody reads it, and a long one would be kept as a file for each row.
        return result.model_copy(update={"text": result.text[:400]}) if by_code else result

    return replace(action, run=run)


async def _paced(
    pacer: Pacer,
    surface: Surface,
    action: Action,
    call: Call,
    attempt: Callable[[], Awaitable[ActionResult]],
    may_repeat: bool,
) -> ActionResult:
    named = str(call.arguments.get(ADDRESS_ARGUMENT, ""))
    address = named or surface.address
    await surface.watch()
    if not address or action.traits.effect in ("types", "chooses", "waits"):
        return await attempt()
    tries = _TRIES_WHILE_BUSY if named and may_repeat and not action.traits.uses_tabs else 1
    while True:
        tries -= 1
        async with pacer.turn(address) as site:
            began = time.monotonic()
            await surface.watch()
            result = await attempt()
            if surface.busy is None:
                site.speed_up()
                return result
            site.slow_down(surface.busy.retry_after, began)
        if not tries:
            return result
