"""Giving a row to the model: what it is told, and the context in which its ReAct loop runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ...domain.actions import ActionResult
from ...domain.journal import Briefing, Entry, Performed, Place, Started
from ...domain.pages import Page
from ...domain.state import SubTask
from ...prompts import prompt
from ...tools.action import Action, action
from ...tools.environment import Environment, Toolkit
from ...tools.procedures.blanks import fill
from ...tools.procedures.endings import empty_cells
from ...tools.procedures.formats import Cell, formatted
from ...tools.procedures.lessons import TakenAction
from ...tools.procedures.surface import Surface
from ...tools.procedures.traces import would_send
from ..context import RunContext
from ..records import place_of
from .acting import for_row, keep_page
from .approving import covers
from .first_page import open_first_page
from .running import Lane, RunningJob, running_job
from .words import say


class HandedOver(Entry):
    """What had happened to a row before the model got it."""

    kind = "handed over"
    actions: list[TakenAction] = Field(default=[])
    pages: list[Page] = Field(default=[])
    foretold: dict[str, str | None] | None = None
    """What code read, in a spot check."""
    sent: bool = False
    cut_off: bool = False
    after_advice: bool = False
    """It is the first row after the user has answered a question in words."""


async def assign_row(
    context: RunContext,
    running: RunningJob,
    lane: Lane,
    row: int,
    *,
    cut_off: bool = False,
    after_advice: bool = False,
) -> SubTask:
    """Brief the model on a row, which goes on from where code left it in this lane, if it did."""
    journal, job, hand = context.journal, running.job, lane.in_hand
    own = running.sheet.row(row)
    goal = fill(job.goal, {**job.values, **own}, context.scope.now().date())
    task = SubTask(**running.task)
    task.update(id=running.new_task_id(journal, lane), goal=goal, continues=lane.id, row=row)
    task.update(job=running.task["id"], max_step=job.loop.max_step, loop=False)
    handed = HandedOver(cut_off=cut_off, after_advice=after_advice)
    surface = await running.surface(context, lane)
    if hand and hand.following.actions:
        following = hand.following
        handed.actions, handed.pages = following.actions, following.pages
        handed.foretold = hand.foretold
        handed.sent = any(each.step.sends for each in following.done)
        # A second click would undo a tick, so the model gets such a form unfilled.
        if not handed.sent and any(each.ticked is not None for each in following.done):
            handed.actions, handed.pages = [], []
    if hand:
        journal.close_row(hand.task, row)
    await (surface.hand_over() if handed.actions else surface.begin(blank=True))
    problem = hand.stuck if hand and handed.actions else None
    if not (handed.actions or cut_off or after_advice):
        handed.actions = await open_first_page(context, running, surface, place_of(task))
    await surface.environment.save()
    told = prompt(
        "row",
        fields=job.loop.fields,
        empty=empty_cells(own),
        dates={name: day for name, cell in own.items() if (day := _respelt(cell))},
        handed=handed,
        problem=problem,
        result=None if surface.may_change else (await surface.page()).text[:6000],
        advice=running.advice(journal),
    )
    findings = journal.require(Briefing, Place(running.task["id"])).findings
    await journal.record(place_of(task), handed)
    await journal.record(place_of(task), Briefing(sub_task=task, findings=findings, datasets=told))
    running.tracker.take(row)
    running.in_doubt[task["id"]] = False
    lane.in_hand = None
    return task


def _respelt(cell: Cell) -> str:
    """Return a date in ISO form if its source spells it otherwise, as in 03/04/2026."""
    day = formatted(cell, "date")
    return "" if cell.text.startswith(day) else day


async def row_context(context: RunContext, task: SubTask) -> RunContext:
    """Return the run's context as the model's loop is to have it for this row."""
    running, place = await running_job(context, task), place_of(task)
    if not context.journal.has(Briefing, place):
        await context.journal.open_row(place.row)
    surface = await running.surface(context, running.lane_of(task))
    return replace(
        context,
        toolkits={**context.toolkits, task["agent"]: _RowToolkit(context, running, surface)},
        covers=partial(covers, context, running),
        after_look=partial(keep_page, context, surface, place),
        ends_because=say(running.job.language, "cut off") * lost_reply(context, running, task),
    )


def lost_reply(context: RunContext, running: RunningJob, task: SubTask) -> bool:
    """Say whether a restart came after the row was sent, and before the model had judged it.

    The tab is then back on the form, which invites a second send. So the row starts afresh,
    as one whose outcome is unknown.
    """
    if task["id"] not in running.in_doubt:
        journal, place = context.journal, place_of(task)
        sent = any(would_send(each.intent) for each in journal.all(Started, place.task, place.row))
        wrote = any(result.writes for result in journal.all(Performed, place.task, place.row))
        is_write = running.knowledge.code_sends
        running.in_doubt[task["id"]] = (
            sent or (wrote and is_write) or journal.require(HandedOver, place).sent
        )
    return running.in_doubt[task["id"]]


async def lane_context(context: RunContext, task: SubTask) -> RunContext:
    """Return the run's context as code is to have it for the rows of this lane."""
    return replace(context, covers=partial(covers, context, await running_job(context, task)))


@dataclass(frozen=True)
class _RowToolkit:
    context: RunContext
    running: RunningJob
    surface: Surface

    @property
    def _own(self) -> Toolkit:
        return self.context.toolkits[self.running.job.agent]

    async def actions(self) -> Sequence[Action]:
        wrapped = (
            for_row(each, self.context, self.running, self.surface, sends=False, by_code=False)
            for each in await self._own.actions()
        )
        fields = tuple(self.running.job.loop.fields)
        return [*wrapped, *([done_with(fields)] if fields else [])]

    async def open(self, task_id: str) -> Environment:
        return await self._own.open(task_id)

    async def close(self) -> None:
        """The run closes the real one."""


@lru_cache(maxsize=16)
def done_with(fields: tuple[str, ...]) -> Action:
    """Make the `done` of a row that has these fields."""
    spelt = {name.strip().casefold(): name for name in fields}

    def named(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if unknown := [key for key in given if key.strip().casefold() not in spelt]:
            raise ValueError(
                f"there is no field {unknown[0]!r}. The fields are: {', '.join(fields)}"
            )
        return {spelt[key.strip().casefold()]: value for key, value in given.items()}

    @action(effect="ends")
    async def done(
        _: Environment,
        success: bool,
        text: str,
        values: Annotated[dict[str, str | None] | None, BeforeValidator(named)] = None,
    ) -> ActionResult:
        """`values` has each field's text exactly as it stands on the page, or null."""
        return Performed(text=text, success=success)

    def validate(given: Any) -> dict[str, Any]:
        arguments = done.validate(given)
        if arguments["success"] and arguments["values"] is None:
            raise ValueError(f"done: `values` is missing. Give {', '.join(fields)}.")
        return arguments

    each = {name: {"type": ["string", "null"]} for name in fields}
    values = {"type": "object", "properties": each}
    schema = {**done.schema, "properties": {**done.schema["properties"], "values": values}}
    return replace(done, schema=schema, validate=validate)
