"""The `pick` node: decide who does the next rows, or that a person must be asked first."""

from itertools import islice
from typing import Any

from ...domain.jobs import FailuresTold, RowSettled
from ...domain.journal import Answered, Place
from ...domain.runs import Prompt
from ...domain.state import RowsState, SubTask
from ...tools.procedures.grants import Grant
from ..context import RunContext
from ..limits import reached_limit
from ..markdown import bullets, excerpt
from .approving import RestOffered, card, card_id, needs_approval
from .teaching import assign_row
from .words import say
from .work import Lane, Work, work_of

_NOTHING: dict[str, Any] = {"turns": [], "prompt": None}


async def pick(state: RowsState, context: RunContext) -> dict[str, Any]:
    work = await work_of(context, state["task"])
    if not work.told_at:
        await context.journal.tell(work.progress())
    if not work.job.has_model:
        await _fail_what_needs_a_model(context, work)
    if not work.ledger.left:
        return _NOTHING
    if limit := reached_limit(context.journal, context.scope.settings, "max_run_seconds"):
        raise limit
    if turns := await _for_the_model(context, work):
        return _NOTHING | {"turns": turns}
    if asking := await _question(context, work):
        return _NOTHING | {"prompt": asking.model_dump()}
    if await work.is_corrected(context):
        await work.stop(context, "corrected")
    if work.why_stopped(context.journal):
        return _NOTHING
    return _NOTHING | {"turns": await _next_turns(context, work)}


async def _for_the_model(context: RunContext, work: Work) -> list[SubTask]:
    """Return the rows that are begun, and that only the model can see through."""
    if row := work.ledger.cut_off:
        return [await _assign(context, work, work.lanes[0], row, cut_off=True)]
    stuck = [
        (lane, hand)
        for lane in work.lanes
        if (hand := lane.in_hand)
        and hand.stuck is not None
        # What has been learnt since may be enough for code to finish it.
        and (hand.version == work.version or not hand.stuck or hand.following.sent_from)
    ]
    chosen = stuck if work.needs_judgement else stuck[:1]
    return [await _assign(context, work, lane, hand.row) for lane, hand in chosen]


async def _next_turns(context: RunContext, work: Work) -> list[SubTask]:
    ledger, knowledge = work.ledger, work.knowledge
    begun = [lane for lane in work.lanes if lane.in_hand]
    if work.has_new_advice(context.journal) and work.job.has_model and not begun:
        row = next(ledger.open_rows())
        return [await _assign(context, work, work.lanes[0], row, after_advice=True)]
    if knowledge.learnt.ways or begun or not work.job.has_model:
        lanes = work.lanes[: 1 if knowledge.sends else ledger.left]
        return [_send_off(work, lane) for lane in work.lanes if lane in lanes or lane in begun]
    if work.needs_judgement:
        rows = list(islice(ledger.open_rows(), len(work.lanes)))
    elif 0 < len(knowledge.lessons) < 3:
        rows = [
            work.sheet.most_unlike(
                ledger.open_rows(), [each.row for each in knowledge.lessons.values()]
            )
        ]
    else:
        rows = [next(ledger.open_rows())]
    return [await _assign(context, work, *pair) for pair in zip(work.lanes, rows, strict=False)]


async def _assign(context: RunContext, work: Work, lane: Lane, row: int, **why: bool) -> SubTask:
    """At a limit the run fails, and is not `incomplete`, so that it can be resumed."""
    if limit := reached_limit(context.journal, context.scope.settings):
        raise limit
    if not work.version:
        work.ledger.restart_clock()
    return await assign_row(context, work, lane, row, **why)


def _send_off(work: Work, lane: Lane) -> SubTask:
    lane.rows_begun = 0
    if lane.in_hand:
        lane.in_hand.stuck = None
    task = SubTask(**work.task)
    task.update(id=lane.id, goal="", continues=lane.id, job=work.task["id"])
    return task


async def _question(context: RunContext, work: Work) -> Prompt | None:
    journal, at_job, language = context.journal, Place(work.task["id"]), work.job.language
    if work.why_stopped(journal):
        return None
    stored = work.job.loop.learnt.ways
    if any(needs_approval(context, way) for way in stored):
        await journal.record(at_job, RestOffered(grant=Grant.of_ways(stored)))
    if offer := journal.get(RestOffered, at_job):
        if (answer := journal.get(Answered, label=card_id(work))) is None:
            return card(context, work, offer.grant)
        if not answer.approve:
            await work.stop(context, "refused")
    if failures := work.failures(journal):
        question, rows = failures
        lines = [
            say(language, "row", row=n, status=o.status, note=excerpt(o.note, 200)) for n, o in rows
        ]
        text = say(language, "go on", rows=bullets(lines), left=work.ledger.left)
        await journal.record(at_job, FailuresTold(question=question))
        return Prompt(id=question, kind="question", text=text, task=work.task["id"])
    if any(answer.approve is False for answer in work.answers(journal)):
        await work.stop(context, "stopped")
    return None


async def _fail_what_needs_a_model(context: RunContext, work: Work) -> None:
    language = work.job.language
    if row := work.ledger.cut_off:
        await work.settle(
            context, row, RowSettled(status="unknown", note=say(language, "cut off"), sent=True)
        )
    for lane in work.lanes:
        if (hand := lane.in_hand) and hand.stuck is not None:
            sent = any(each.step.sends for each in hand.following.done)
            note = say(language, "no model", problem=hand.stuck)
            outcome = RowSettled(status="unknown" if sent else "failed", note=note, sent=sent)
            outcome.alarming = work.knowledge.sends and bool(hand.following.deeds)
            await work.settle(context, hand.row, outcome)
            context.journal.close_row(hand.task, hand.row)
            lane.in_hand = None
