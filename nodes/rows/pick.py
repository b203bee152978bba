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
from .running import Lane, RunningJob, running_job
from .teaching import assign_row
from .words import say

_NOTHING: dict[str, Any] = {"turns": [], "prompt": None}


async def pick(state: RowsState, context: RunContext) -> dict[str, Any]:
    running = await running_job(context, state["task"])
    if not running.told_at:
        await context.journal.tell(running.progress())
    if not running.job.has_model:
        await _fail_what_needs_a_model(context, running)
    if not running.tracker.left:
        return _NOTHING
    if limit := reached_limit(context.journal, context.scope.settings, "max_run_seconds"):
        raise limit
    if turns := await _for_the_model(context, running):
        return _NOTHING | {"turns": turns}
    if asking := await _question(context, running):
        return _NOTHING | {"prompt": asking.model_dump()}
    if await running.is_corrected(context):
        await running.stop(context, "corrected")
    if running.why_stopped(context.journal):
        return _NOTHING
    return _NOTHING | {"turns": await _next_turns(context, running)}


async def _for_the_model(context: RunContext, running: RunningJob) -> list[SubTask]:
    """Return the rows that are begun, and that only the model can see through."""
    if row := running.tracker.cut_off:
        return [await _assign(context, running, running.lanes[0], row, cut_off=True)]
    stuck = [
        (lane, hand)
        for lane in running.lanes
        if (hand := lane.in_hand)
        and hand.stuck is not None
        # What has been learnt since may be enough for code to finish it.
        and (hand.version == running.version or not hand.stuck or hand.following.sent_from)
    ]
    chosen = stuck if running.needs_judgement else stuck[:1]
    return [await _assign(context, running, lane, hand.row) for lane, hand in chosen]


async def _next_turns(context: RunContext, running: RunningJob) -> list[SubTask]:
    tracker, knowledge = running.tracker, running.knowledge
    begun = [lane for lane in running.lanes if lane.in_hand]
    if running.has_new_advice(context.journal) and running.job.has_model and not begun:
        row = next(tracker.open_rows())
        return [await _assign(context, running, running.lanes[0], row, after_advice=True)]
    if knowledge.learnt.ways or begun or not running.job.has_model:
        if running.unhelpful and not running.needs_judgement:
            tracker.restart_clock()  # The model's pace says nothing of code's.
        lanes = running.lanes[: 1 if knowledge.code_sends else tracker.left]
        return [
            _send_off(running, lane) for lane in running.lanes if lane in lanes or lane in begun
        ]
    if running.needs_judgement:
        rows = list(islice(tracker.open_rows(), len(running.lanes)))
    elif 0 < len(knowledge.lessons) < 3:
        rows = [
            running.sheet.most_unlike(
                tracker.open_rows(), [each.row for each in knowledge.lessons.values()]
            )
        ]
    else:
        rows = [next(tracker.open_rows())]
    return [
        await _assign(context, running, *pair) for pair in zip(running.lanes, rows, strict=False)
    ]


async def _assign(
    context: RunContext, running: RunningJob, lane: Lane, row: int, **why: bool
) -> SubTask:
    """At a limit the run fails, and is not `incomplete`, so that it can be resumed."""
    if limit := reached_limit(context.journal, context.scope.settings):
        raise limit
    if not running.version:
        running.tracker.restart_clock()
    return await assign_row(context, running, lane, row, **why)


def _send_off(running: RunningJob, lane: Lane) -> SubTask:
    lane.rows_begun = 0
    if lane.in_hand:
        lane.in_hand.stuck = None
    task = SubTask(**running.task)
    task.update(id=lane.id, goal="", continues=lane.id, job=running.task["id"])
    return task


async def _question(context: RunContext, running: RunningJob) -> Prompt | None:
    journal, at_job, language = context.journal, Place(running.task["id"]), running.job.language
    if running.why_stopped(journal):
        return None
    stored = running.job.loop.learnt.ways
    if any(needs_approval(context, way) for way in stored):
        await journal.record(at_job, RestOffered(grant=Grant.of_ways(stored)))
    if offer := journal.get(RestOffered, at_job):
        if (answer := journal.get(Answered, label=card_id(running))) is None:
            return card(context, running, offer.grant)
        if not answer.approve:
            await running.stop(context, "refused")
    if failures := running.failures(journal):
        question, rows = failures
        lines = [
            say(language, "row", row=n, status=o.status, note=excerpt(o.note, 200)) for n, o in rows
        ]
        text = say(language, "go on", rows=bullets(lines), left=running.tracker.left)
        await journal.record(at_job, FailuresTold(question=question))
        return Prompt(id=question, kind="question", text=text, task=running.task["id"])
    if any(answer.approve is False for answer in running.answers(journal)):
        await running.stop(context, "stopped")
    return None


async def _fail_what_needs_a_model(context: RunContext, running: RunningJob) -> None:
    language = running.job.language
    if row := running.tracker.cut_off:
        await running.settle(
            context, row, RowSettled(status="unknown", note=say(language, "cut off"), sent=True)
        )
    for lane in running.lanes:
        if (hand := lane.in_hand) and hand.stuck is not None:
            sent = any(each.step.sends for each in hand.following.done)
            note = say(language, "no model", problem=hand.stuck)
            outcome = RowSettled(status="unknown" if sent else "failed", note=note, sent=sent)
            outcome.alarming = running.knowledge.code_sends and bool(hand.following.actions)
            await running.settle(context, hand.row, outcome)
            context.journal.close_row(hand.task, hand.row)
            lane.in_hand = None
