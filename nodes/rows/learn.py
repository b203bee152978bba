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
from ...tools.procedures.lessons import TODAY, Deed, Lesson
from ...tools.procedures.text import is_same_value, places_of
from ...tools.procedures.traces import may_send
from ..context import RunContext
from ..control import COMMON_ACTIONS, done
from ..limits import reached_limit
from ..records import place_of
from .acting import PageSeen
from .approving import RestOffered
from .knowledge import Taught
from .receipts import receipts_for
from .teaching import HandedOver, done_with
from .words import say
from .work import Work, work_of


async def learn(state: RowsState, context: RunContext) -> dict[str, Any]:
    work, journal = await work_of(context, state["task"]), context.journal
    for task in state.get("turns", []):
        row = task.get("row", 0)
        await journal.open_row(row)
        await _take_in(context, work, task)
        for owner in (task["id"], work.task["id"]):
            journal.close_row(owner, row)
        context.pages.pop(task["id"], None)
    return {"turns": []}


async def _take_in(context: RunContext, work: Work, task: SubTask) -> None:
    journal, place = context.journal, place_of(task)
    row, at_job = place.row, Place(work.task["id"], row=place.row)
    if any(each.task == task["id"] for each in journal.all(RowSettled, at_job.task, row)):
        return  # This node had got that far before a crash.
    handed, report = journal.require(HandedOver, place), journal.require(Report, place)
    ending = _ending(context, work, task)
    lesson = _lesson(context, work, task, handed, report.success, ending)
    sent = journal.has(RowSent, at_job) or any(map(may_send, lesson.deeds))
    if ending is None and reached_limit(journal, context.scope.settings):
        work.ledger.give_back(row, sent=sent)
        return
    results = journal.all(Performed, place.task, row)
    in_doubt = handed.cut_off or any(result.outcome_unknown for result in results)
    outcome = await _outcome(
        context, work, lesson, report, sent=sent, in_doubt=in_doubt or (sent and not ending)
    )
    outcome.task = task["id"]
    if handed.after_advice and not (lesson.success or lesson.deeds):
        await work.stop(context, "stopped")
        outcome.status, outcome.alarming = "skipped", False
    await _heed_approvals(context, work, place, lesson, outcome)
    if ending and not in_doubt and outcome.status != "skipped":
        lesson.success = outcome.status == "done"
        await _study(context, work, lesson, at_job)
    await work.share_login(context, work.lane_of(task))
    await work.settle(context, row, outcome)


def _ending(context: RunContext, work: Work, task: SubTask) -> dict[str, Any] | None:
    """Return the arguments of the model's `done`, unless its loop ended in another way."""
    decisions = context.journal.all(Decision, task["id"], task.get("row", 0))
    fields = tuple(work.job.loop.fields)
    for call in decisions[-1].calls if decisions else ():
        if call.name == done.name:
            with suppress(ValueError):
                return (done_with(fields) if fields else done).validate(call.arguments)
    return None


def _lesson(
    context: RunContext,
    work: Work,
    task: SubTask,
    handed: HandedOver,
    success: bool,
    ending: dict[str, Any] | None,
) -> Lesson:
    journal, row = context.journal, task.get("row", 0)
    seen = journal.all(PageSeen, task["id"], row)
    times, deeds = [each.at for each in seen], list(handed.deeds)
    traits = work.traits | {action.name: action.traits for action in COMMON_ACTIONS}
    for place, result in journal.placed(Performed, task["id"], row):
        if (started := journal.get(Started, place)) and result.success is None:
            deed = Deed(
                call=started.call,
                traits=traits.get(started.call.name, Traits()),
                intent=started.intent,
                writes=result.writes,
                failed=result.error or not all(write.ok for write in result.writes),
                page=len(handed.pages) + bisect_right(times, result.at) - 1,
            )
            deeds.append(deed)
        elif deeds:  # The answer to a write may come while the model is already saying `done`.
            deeds[-1].writes += result.writes
    given = (ending or {}).get("values") or {}
    values = {name: (given.get(name) or "").strip() or None for name in work.job.loop.fields}
    disputes = (
        handed.foretold is not None
        and ending is not None
        and not (
            success
            and all(is_same_value(values[name], text) for name, text in handed.foretold.items())
        )
    )
    return Lesson(
        row={TODAY: Cell(context.scope.now().date().isoformat()), **work.sheet.row(row)},
        deeds=deeds,
        pages=[*handed.pages, *(each.page for each in seen)] or [Page(status=0)],
        success=success,
        values={name: value and context.clean(value) for name, value in values.items()},
        disputes=disputes,
    )


async def _outcome(
    context: RunContext, work: Work, lesson: Lesson, report: Report, *, sent: bool, in_doubt: bool
) -> RowSettled:
    """The model's word that it worked does not outweigh a request that failed."""
    refused = still_failed(
        write for deed in lesson.deeds if may_send(deed) for write in deed.writes
    )
    status: RowStatus = (
        "done" if report.success and not refused else "unknown" if in_doubt else "failed"
    )
    outcome = RowSettled(status=status, sent=sent)
    if status == "done":
        fields = work.job.loop.fields
        outcome.cells, outcome.sources = await receipts_for(context, fields, _found(lesson))
        return outcome
    said = [context.say("failed_write", what=each.what, detail=each.detail) for each in refused]
    outcome.note = " ".join(said if report.success else [report.text, *said])
    writes = work.knowledge.sends or sent
    outcome.alarming = (writes and bool(lesson.deeds)) or lesson.pages[-1].status in BUSY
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
    context: RunContext, work: Work, place: Place, lesson: Lesson, outcome: RowSettled
) -> None:
    """A yes to the first row leads to one card for the rest. A no ends the job."""
    journal, at_job = context.journal, Place(work.task["id"])
    asked = journal.placed(ApprovalAsked, place.task, place.row)
    answers = [answer for at, _ in asked if (answer := journal.get(Answered, label=at.id))]
    if not answers or answers[-1].allow_form:
        return
    if not answers[-1].approve and not outcome.sent:
        outcome.status, outcome.alarming, outcome.cells = "skipped", False, []
        if not journal.has(RestOffered, at_job):
            await work.stop(context, "refused")
    elif way := first_way(lesson, work.job.loop.fields):
        await journal.record(at_job, RestOffered(grant=Grant.of_lesson(lesson, way)))


async def _study(context: RunContext, work: Work, lesson: Lesson, at: Place) -> None:
    journal, knowledge = context.journal, work.knowledge
    work.unhelpful += 1
    knowledge.sends |= any(map(may_send, lesson.deeds))
    if not work.still_learns:
        return
    if knowledge.is_disputed_by(lesson) and not any(
        w.row == at.row for w in journal.all(Withdrawn, at.task)
    ):
        knowledge.withdrawals += 1
        await journal.record(Place(at.task), Withdrawn(number=knowledge.withdrawals, row=at.row))
        work.ledger.reopen_what_code_read()
        if work.ledger.sent_by_code:
            await context.warn(say(work.job.language, "doubted", row=at.row), work.task["round"])
    taught = journal.get(Taught, at) or Taught(
        number=max(knowledge.lessons, default=0) + 1, lesson=lesson
    )
    await journal.record(at, taught)
    knowledge.keep(taught)
    await knowledge.relearn()
    work.version += 1
