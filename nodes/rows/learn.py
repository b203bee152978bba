"""The `learn` node: settle the rows that the model has done, and learn from them."""

from bisect import bisect_right
from contextlib import suppress
from typing import Any

from ...domain.actions import Traits
from ...domain.jobs import RowSent, RowSettled, RowStatus, Withdrawn
from ...domain.journal import Answered, ApprovalAsked, Decision, Performed, Place, Report, Started
from ...domain.pages import Page
from ...domain.state import RowsState, SubTask
from ...domain.writes import still_failed
from ...tools.net.busy import BUSY
from ...tools.procedures.following import Found
from ...tools.procedures.formats import Cell
from ...tools.procedures.grants import Grant
from ...tools.procedures.learning import first_way
from ...tools.procedures.lessons import TODAY, Lesson, TakenAction
from ...tools.procedures.text import is_same_value, places_of
from ...tools.procedures.traces import may_send, trace_of
from ..context import RunContext
from ..control import COMMON_ACTIONS, done
from ..limits import reached_limit
from ..records import place_of
from .acting import PageSeen
from .approving import RestOffered
from .knowledge import Taught
from .receipts import receipts_for
from .running import RunningJob, running_job
from .teaching import HandedOver, done_with, lost_reply
from .words import say


async def learn(state: RowsState, context: RunContext) -> dict[str, Any]:
    running, journal = await running_job(context, state["task"]), context.journal
    for task in state.get("turns", []):
        row = task.get("row", 0)
        await journal.open_row(row)
        await _take_in(context, running, task)
        for owner in (task["id"], running.task["id"]):
            journal.close_row(owner, row)
        running.in_doubt.pop(task["id"], None)
        context.pages.pop(task["id"], None)
    return {"turns": []}


async def _take_in(context: RunContext, running: RunningJob, task: SubTask) -> None:
    journal, place = context.journal, place_of(task)
    row, at_job = place.row, Place(running.task["id"], row=place.row)
    if any(each.task == task["id"] for each in journal.all(RowSettled, at_job.task, row)):
        return  # This node had got that far before a crash.
    handed, report = journal.require(HandedOver, place), journal.require(Report, place)
    ending = _ending(context, running, task)
    lesson = _lesson(context, running, task, handed, report.success, ending)
    sent = journal.has(RowSent, at_job) or any(map(may_send, lesson.actions))
    is_lost = lost_reply(context, running, task)
    if ending is None and (is_lost or reached_limit(journal, context.scope.settings)):
        if is_lost:
            await journal.record(at_job, RowSent())
        running.tracker.give_back(row, sent=sent or is_lost)
        return
    results = journal.all(Performed, place.task, row)
    in_doubt = handed.cut_off or any(result.outcome_unknown for result in results)
    # A connection that broke after the request had left says nothing of what the site did with it.
    in_doubt |= sent and bool(lesson.pages[-1].url) and not lesson.pages[-1].status
    outcome = await _outcome(
        context, running, lesson, report, sent=sent, in_doubt=in_doubt or (sent and not ending)
    )
    outcome.task = task["id"]
    if handed.after_advice and not (lesson.success or lesson.actions):
        await running.stop(context, "stopped")
        outcome.status, outcome.alarming = "skipped", False
    await _heed_approvals(context, running, place, lesson, outcome)
    if ending and not in_doubt and outcome.status != "skipped":
        lesson.success = outcome.status == "done"
        await _study(context, running, lesson, at_job)
    if any(
        not taken.traits.reads_only or taken.traits.effect == "asks" for taken in lesson.actions
    ):
        _begin_waiting_rows_again(context, running)
    await running.share_login(context, running.lane_of(task))
    await running.settle(context, row, outcome)


def _begin_waiting_rows_again(context: RunContext, running: RunningJob) -> None:
    """The model may have signed in, and the other tabs' pages are from before that."""
    for lane in running.lanes:
        if (hand := lane.in_hand) and hand.stuck and not hand.following.sent_from:
            running.tracker.give_back(hand.row, sent=False)
            context.journal.close_row(hand.task, hand.row)
            lane.in_hand = None


def _ending(context: RunContext, running: RunningJob, task: SubTask) -> dict[str, Any] | None:
    """Return the arguments of the model's `done`, unless its loop ended in another way."""
    decisions = context.journal.all(Decision, task["id"], task.get("row", 0))
    fields = tuple(running.job.loop.fields)
    for call in decisions[-1].calls if decisions else ():
        if call.name == done.name:
            with suppress(ValueError):
                return (done_with(fields) if fields else done).validate(call.arguments)
    return None


def _lesson(
    context: RunContext,
    running: RunningJob,
    task: SubTask,
    handed: HandedOver,
    success: bool,
    ending: dict[str, Any] | None,
) -> Lesson:
    journal, row = context.journal, task.get("row", 0)
    seen = journal.all(PageSeen, task["id"], row)
    times, actions = [each.at for each in seen], list(handed.actions)
    traits = running.traits | {action.name: action.traits for action in COMMON_ACTIONS}
    for place, result in journal.placed(Performed, task["id"], row):
        if (started := journal.get(Started, place)) and result.success is None:
            taken = TakenAction(
                call=started.call,
                traits=traits.get(started.call.name, Traits()),
                intent=started.intent,
                writes=result.writes,
                failed=result.error or not all(write.ok for write in result.writes),
                page=len(handed.pages) + bisect_right(times, result.at) - 1,
            )
            actions.append(taken)
        elif actions:  # The answer to a write may come while the model is already saying `done`.
            actions[-1].writes += result.writes
    given = (ending or {}).get("values") or {}
    values = {name: (given.get(name) or "").strip() or None for name in running.job.loop.fields}
    disputes = (
        handed.foretold is not None
        and ending is not None
        and not (
            success
            and all(is_same_value(values[name], text) for name, text in handed.foretold.items())
        )
    )
    return Lesson(
        row={TODAY: Cell(context.scope.now().date().isoformat()), **running.sheet.row(row)},
        goal=task["goal"],
        actions=actions,
        pages=[*handed.pages, *(each.page for each in seen)] or [Page(status=0)],
        success=success,
        values={name: value and context.clean(value) for name, value in values.items()},
        disputes=disputes,
    )


async def _outcome(
    context: RunContext,
    running: RunningJob,
    lesson: Lesson,
    report: Report,
    *,
    sent: bool,
    in_doubt: bool,
) -> RowSettled:
    """The model's word that it worked does not outweigh a request that failed."""
    refused = still_failed(
        write for taken in lesson.actions if may_send(taken) for write in taken.writes
    )
    status: RowStatus = (
        "done" if report.success and not refused else "unknown" if in_doubt else "failed"
    )
    outcome = RowSettled(status=status, sent=sent)
    if status == "done":
        fields = running.job.loop.fields
        outcome.cells, outcome.sources = await receipts_for(context, fields, _found(lesson))
        return outcome
    said = [context.say("failed_write", what=each.what, detail=each.detail) for each in refused]
    outcome.note = " ".join(said if report.success else [report.text, *said])
    writes = running.knowledge.code_sends or sent
    outcome.alarming = (writes and bool(lesson.actions)) or lesson.pages[-1].status in BUSY
    return outcome


def _found(lesson: Lesson) -> Found:
    """A value belongs to the last page that showed it."""

    def page_with(value: str | None) -> Page:
        showing = (
            page for page in reversed(lesson.pages) if any(places_of(value or "", page.text))
        )
        return next(showing, lesson.pages[-1])

    return {name: (value, page_with(value)) for name, value in lesson.values.items()}


async def _heed_approvals(
    context: RunContext, running: RunningJob, place: Place, lesson: Lesson, outcome: RowSettled
) -> None:
    """A yes to the first row leads to one card for the rest. A no ends the job."""
    journal, at_job = context.journal, Place(running.task["id"])
    asked = journal.placed(ApprovalAsked, place.task, place.row)
    answers = [answer for at, _ in asked if (answer := journal.get(Answered, label=at.id))]
    if not answers or answers[-1].allow_form:
        return
    if not answers[-1].approve and not outcome.sent:
        outcome.status, outcome.alarming, outcome.cells = "skipped", False, []
        if not journal.has(RestOffered, at_job):
            await running.stop(context, "refused")
    elif way := first_way(lesson, running.job.loop.fields):
        await journal.record(at_job, RestOffered(grant=Grant.of_lesson(lesson, way)))


async def _study(context: RunContext, running: RunningJob, lesson: Lesson, at: Place) -> None:
    journal, knowledge = context.journal, running.knowledge
    running.unhelpful += 1
    knowledge.sends |= bool(trace_of(lesson, must_write=False).sends)
    if not running.still_learns:
        return
    if knowledge.is_disputed_by(lesson) and not any(
        w.row == at.row for w in journal.all(Withdrawn, at.task)
    ):
        knowledge.withdrawals += 1
        await journal.record(Place(at.task), Withdrawn(number=knowledge.withdrawals, row=at.row))
        running.tracker.reopen_what_code_read()
        if running.tracker.sent_by_code:
            await context.warn(
                say(running.job.language, "doubted", row=at.row), running.task["round"]
            )
    taught = journal.get(Taught, at) or Taught(
        number=max(knowledge.lessons, default=0) + 1, lesson=lesson
    )
    await journal.record(at, taught)
    knowledge.keep(taught)
    await knowledge.relearn()
    running.version += 1
