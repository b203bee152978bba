"""The script by which the `procedure` subgraph does row after row in one tab."""

from dataclasses import dataclass

from ...domain.actions import Call
from ...domain.errors import ActionError
from ...domain.jobs import RowSettled
from ...domain.journal import Performed, Place, Started
from ...domain.state import SubTask
from ...tools.net.busy import BUSY
from ...tools.procedures.following import Finished, Following
from ...tools.procedures.lessons import TakenAction
from ..context import RunContext
from ..limits import reached_limit
from ..procedure.script import Act, Misfit, Stage
from .acting import for_row
from .receipts import receipts_for
from .running import InHand, Lane, RunningJob, running_job
from .words import say

# A lane reports back now and then, so that the graph's own bookkeeping for it stays small.
_ROWS_PER_TURN = 250


async def lane_script(task: SubTask, context: RunContext) -> "LaneScript":
    running = await running_job(context, task)
    return LaneScript(context, running, running.lane_of(task))


@dataclass(frozen=True)
class LaneScript:
    context: RunContext
    running: RunningJob
    lane: Lane

    async def choose(self, at: int) -> Act | Misfit | None:
        """The lane knows where its row stands, so `at` only counts."""
        while hand := self.lane.in_hand or await self._next_row():
            following, learnt = hand.following, self.running.knowledge.learnt
            try:
                move = await following.advance(learnt)
            except ActionError as error:
                return Misfit(at, str(error))
            if isinstance(move, Call):
                # For a spot check, code only opens the form. The model fills it in and sends it.
                opens = self.running.actions[move.name].reads_only and not self._sends
                is_models = hand.is_spot_check and self.running.knowledge.code_sends and not opens
                return Misfit(at, "") if is_models else Act(at, move)
            if self._is_to_be_checked(hand, move):
                hand.foretold = {name: value for name, (value, _) in following.found.items()}
                return Misfit(at, "")
            await self._settle(hand, move)
        return None

    async def stage(self, call: Call, step: int) -> Stage:
        hand, running = self._hand, self.running
        surface = hand.following.surface
        action = for_row(
            running.actions[call.name],
            self.context,
            running,
            surface,
            sends=self._sends,
            by_code=True,
        )
        place = Place(hand.task, len(hand.following.actions) + 1, row=hand.row)
        return Stage(surface.environment, action, place, None)

    async def check(self, at: int, place: Place, result: Performed) -> None:
        """What a failure means is for `choose` to say, because it may be one that is known."""
        started = self.context.journal.get(Started, place)
        if started is None:
            raise ActionError(result.text)
        failed = (
            f"{write.what} failed ({write.detail})." for write in result.writes if not write.ok
        )
        traits = self.running.actions[started.call.name].traits
        taken = TakenAction(
            call=started.call, traits=traits, intent=started.intent, writes=result.writes
        )
        self._hand.following.note(taken, result.text if result.error else next(failed, None))

    async def brief(self, at: int, problem: str) -> None:
        """The row stays as it is on the screen, and `pick` gives it to the model."""
        self._hand.stuck, self._hand.version = problem, self.running.version

    async def review(self, at: int, repair: SubTask) -> None:
        """No repair happens inside a lane."""

    @property
    def _hand(self) -> InHand:
        assert self.lane.in_hand is not None
        return self.lane.in_hand

    @property
    def _sends(self) -> bool:
        planned = self._hand.following.in_hand
        return planned is not None and planned.step.sends

    async def _next_row(self) -> InHand | None:
        context, running, lane = self.context, self.running, self.lane
        if await self._must_report() or (row := next(running.tracker.open_rows(), None)) is None:
            return None
        running.tracker.take(row)
        lane.rows_begun += 1
        try:
            surface = await running.surface(context, lane)
            today, cells = context.scope.now().date(), running.sheet.row(row)
            following = Following(cells, running.job.values, today, surface, running.traits)
            await surface.begin(
                blank=False, first_address=following.first_address(running.knowledge.learnt)
            )
        except BaseException:
            running.tracker.give_back(row, sent=False)
            raise
        lane.in_hand = InHand(
            row, running.new_task_id(context.journal, lane), following, running.is_spot_check(row)
        )
        return lane.in_hand

    async def _must_report(self) -> bool:
        """Say whether `pick` has something to decide before this lane takes another row."""
        context, running, begun = self.context, self.running, self.lane.rows_begun
        others_wait = any(lane.in_hand and lane.in_hand.stuck is not None for lane in running.lanes)
        return bool(
            (begun and others_wait)
            or self.lane.is_recalled()
            or begun >= _ROWS_PER_TURN
            or running.tracker.cut_off
            or running.failures(context.journal)
            or reached_limit(context.journal, context.scope.settings, "max_run_seconds")
            or await running.is_corrected(context)
        )

    def _is_to_be_checked(self, hand: InHand, end: Finished) -> bool:
        running = self.running
        if not end.ending.success or end.ending.sent or running.job.is_replay:
            return False
        if (
            not hand.is_spot_check
            and running.unusual_checks
            and hand.following.is_unusual(running.knowledge.learnt)
        ):
            running.unusual_checks -= 1
            return True
        return hand.is_spot_check

    async def _settle(self, hand: InHand, end: Finished) -> None:
        context, running, (ending, outcome) = self.context, self.running, end
        settled = RowSettled(
            status="done" if ending.success else "failed", by_code=True, sent=ending.sent
        )
        if ending.success:
            fields, found = running.job.loop.fields, hand.following.found
            settled.cells, settled.sources = await receipts_for(context, fields, found)
        else:
            settled.note = _why(running, end, hand.following.broken)
            settled.alarming = (
                running.knowledge.code_sends and not ending.empty
            ) or outcome.page.status in BUSY
        await running.settle(context, hand.row, settled)
        context.journal.close_row(hand.task, hand.row)
        self.lane.in_hand, running.unhelpful = None, 0


def _why(running: RunningJob, end: Finished, broken: str | None) -> str:
    """Return the site's own words for a failure, where it has some."""
    (ending, outcome), language = end, running.job.language
    if ending.empty:
        return say(language, "empty", columns=", ".join(ending.empty))
    if not outcome.page.status:
        return broken or say(language, "no page")
    said = [s for s, _ in outcome.news if ending.sent or outcome.general(s) in ending.says]
    status = [say(language, "status", status=outcome.page.status)] * (outcome.page.status >= 400)
    return " ".join([*status, *said[:4]]) or broken or ""
