"""A job while it is being worked on. After a restart, all of this is read back from the journal."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from ...domain.actions import Traits
from ...domain.events import RowsProgress
from ...domain.jobs import (
    FailuresTold,
    Job,
    JobKey,
    JobStopped,
    RowSettled,
    StopReason,
    Tally,
    Withdrawn,
)
from ...domain.journal import Answered, Briefing, Place
from ...domain.state import SubTask
from ...domain.threads import in_thread
from ...store.journal import Journal
from ...store.rows import visit_rows
from ...tools.action import Action
from ...tools.browser.environment import BrowserEnvironment
from ...tools.browser.surface import BrowserSurface
from ...tools.procedures.following import Following
from ...tools.procedures.pacing import AT_ONCE, Pacer
from ...tools.procedures.surface import Surface
from ..context import RunContext
from .knowledge import Knowledge, Taught
from .sheet import Sheet
from .tracker import FAILURES_BEFORE_ASKING, RowTracker
from .unfinished import draft_id
from .words import say, tallied

_UNUSUAL_PAGES_CHECKED = 3
_ROWS_BEFORE_JUDGEMENT = 3
_ROWS_BEFORE_GIVING_UP = 30
_EVENTS_PER_JOB = 200


@dataclass
class InHand:
    """A row that code has begun."""

    row: int
    task: str
    """The id under which its actions are journalled."""
    following: Following
    is_spot_check: bool = False
    stuck: str | None = None
    """Why it waits for the model. This is empty for a spot check."""
    version: int = 0
    """The job's `version` when it got stuck."""
    foretold: dict[str, str | None] | None = None


@dataclass(eq=False)
class Lane:
    """One tab, which does one row at a time."""

    id: str
    surface: Surface | None = None
    in_hand: InHand | None = None
    rows_begun: int = 0
    """How many it has begun since `pick` sent it off."""
    is_recalled: Callable[[], bool] = bool


@dataclass
class RunningJob:
    task: SubTask
    job: Job
    key: JobKey
    sheet: Sheet
    tracker: RowTracker
    knowledge: Knowledge
    actions: dict[str, Action]
    pacer: Pacer
    lanes: list[Lane]
    version: int = 0
    """It counts the times that the knowledge has changed."""
    unhelpful: int = 0
    """How many rows the model has done since code last did one."""
    unusual_checks: int = _UNUSUAL_PAGES_CHECKED
    login: Any = None
    serial: "count[int]" = field(default_factory=lambda: count(1))
    told_at: float = 0
    in_doubt: dict[str, bool] = field(default_factory=dict)
    """For each of the model's rows: whether the site's reply to it was lost in a restart."""

    @property
    def traits(self) -> dict[str, Traits]:
        return {name: action.traits for name, action in self.actions.items()}

    @property
    def needs_judgement(self) -> bool:
        """Whether rows keep going to the model, and may safely do so side by side."""
        return self.unhelpful >= _ROWS_BEFORE_JUDGEMENT and not self.knowledge.sends

    @property
    def still_learns(self) -> bool:
        return self.unhelpful < _ROWS_BEFORE_GIVING_UP

    def is_spot_check(self, row: int) -> bool:
        """A write is checked early enough to matter. A reading is checked to its very end."""
        if self.job.is_replay or self.job.loop.learnt.ways:
            return False
        last, again = self.job.rows, self.knowledge.withdrawals
        rows = (last // 4, last * 2 // 3) if self.knowledge.code_sends else (last // 2, last)
        return row in (rows[0] + again, rows[1] - again)

    def failures(self, journal: Journal) -> tuple[str, list[tuple[int, RowSettled]]] | None:
        """Return a run of failures that the user has yet to answer for, and its question's id."""
        recent = [(row, outcome) for _, row, outcome in self.tracker.recent if outcome.alarming]
        ids = [self._question_id(row) for row, _ in recent]
        if len(recent) < FAILURES_BEFORE_ASKING or any(journal.has(Answered, label=i) for i in ids):
            return None
        return ids[-1], recent

    def answers(self, journal: Journal) -> list[Answered]:
        """Return what the user has said to the questions about failures."""
        asked = {each.question for each in journal.all(FailuresTold, self.task["id"])}
        return [answer for answer in journal.all(Answered) if answer.question in asked]

    def advice(self, journal: Journal) -> str:
        return " ".join(answer.answer for answer in self.answers(journal) if answer.answer)

    def has_new_advice(self, journal: Journal) -> bool:
        """Say whether the user has just answered in words, which only a model can read."""
        ids = [self._question_id(row) for _, row, _ in self.tracker.recent[-1:]]
        return any(answer.answer and answer.question in ids for answer in self.answers(journal))

    async def is_corrected(self, context: RunContext) -> bool:
        """A replay takes no corrections. Any other job goes back to the planner for one."""
        return not self.job.is_replay and len(await context.corrections()) > self.job.heard

    async def stop(self, context: RunContext, why: StopReason) -> None:
        await context.journal.record(Place(self.task["id"]), JobStopped(why=why))

    def why_stopped(self, journal: Journal) -> str:
        stopped = journal.get(JobStopped, Place(self.task["id"]))
        return stopped.why if stopped else ""

    async def share_login(self, context: RunContext, lane: Lane) -> None:
        """The model may have signed in, in a way that holds for its own tab alone."""
        login = await (await self.surface(context, lane)).login()
        if login and login != self.login:
            self.login = login
            for other in self.lanes:
                if other.surface and other is not lane:
                    await other.surface.adopt(login)

    def _question_id(self, row: int) -> str:
        return f"{self.task['id']}.failed.{row}"

    def lane_of(self, task: SubTask) -> Lane:
        return next(lane for lane in self.lanes if lane.id == task["continues"])

    async def surface(self, context: RunContext, lane: Lane) -> Surface:
        environment = await context.toolkits[self.job.agent].open(lane.id)
        if lane.surface is None or lane.surface.environment is not environment:
            in_browser = isinstance(environment, BrowserEnvironment)
            lane.surface = BrowserSurface(environment) if in_browser else Surface(environment)
            await lane.surface.adopt(self.login)
        return lane.surface

    def new_task_id(self, journal: Journal, lane: Lane) -> str:
        """A row that is begun again must not find the results of its earlier actions."""
        return f"{lane.id}-{journal.attempt}-{next(self.serial)}"

    async def settle(self, context: RunContext, row: int, outcome: RowSettled) -> None:
        outcome.round, outcome.note = self.knowledge.withdrawals, context.clean(outcome.note)[:500]
        self.tracker.settle(row, outcome)
        # However long the job takes, it adds only so many events to the stream.
        gap = max(
            1,
            (time.monotonic() - self.tracker.began + (self.tracker.seconds_left or 0))
            / _EVENTS_PER_JOB,
        )
        notes = [self.progress()] if time.monotonic() > self.told_at + min(gap, 15) else []
        await context.journal.record(Place(self.task["id"], row=row), outcome, *notes)
        context.journal.close_row(self.task["id"], row)

    def progress(self) -> RowsProgress:
        self.told_at = time.monotonic()
        tally, language, left = self.tracker.counts, self.job.language, self.tracker.left
        seconds, total = self.tracker.seconds_left if left else None, tally.total() + left
        parts = [tallied(language, Tally.of(tally), left)]
        if seconds is not None:
            unit, amount = (
                ("seconds", seconds) if seconds < 90 else ("minutes", round(seconds / 60))
            )
            parts.append(say(language, unit, count=max(amount, 1)))
        return RowsProgress(
            step=self.task["round"],
            content=say(language, "comma").join(parts),
            task=self.task["id"],
            dataset=draft_id(self.task["id"]),
            total=total,
            done=tally["done"],
            failed=tally["failed"],
            unknown=tally["unknown"],
            seconds_left=seconds,
        )


@dataclass
class _RunningJobs:
    """A run's jobs share a pacer, because they may visit the same site."""

    by_task: dict[str, RunningJob] = field(default_factory=dict)
    pacer: Pacer = field(default_factory=Pacer)
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


_running = WeakKeyDictionary[Journal, _RunningJobs]()


async def running_job(context: RunContext, task: SubTask) -> RunningJob:
    """Return the job that the sub-task is, or is a part of."""
    jobs, job_id = _running.setdefault(context.journal, _RunningJobs()), task.get("job", task["id"])
    if job_id not in jobs.by_task:
        async with jobs.loading:
            if job_id not in jobs.by_task:
                own = context.journal.require(Briefing, Place(job_id)).sub_task
                jobs.by_task[job_id] = await _load(context, own, jobs.pacer)
    return jobs.by_task[job_id]


def forget_job(context: RunContext, task: SubTask) -> None:
    _running[context.journal].by_task.pop(task["id"], None)


async def _load(context: RunContext, task: SubTask, pacer: Pacer) -> RunningJob:
    journal, workspace = context.journal, context.scope.workspace
    job, key = journal.require(Job, Place(task["id"])), (context.run.id, task["id"])
    sheet = await in_thread(Sheet, await workspace.dataset(job.loop.dataset), job.goal)
    withdrawals = len(journal.all(Withdrawn, task["id"]))
    knowledge = Knowledge(loop=job.loop, variety=sheet.variety, withdrawals=withdrawals)
    await visit_rows(workspace.store.database, *key, Taught, lambda _, each: knowledge.keep(each))
    await knowledge.relearn()
    toolkit = context.toolkits[job.agent]
    running = RunningJob(
        task=task,
        job=job,
        key=key,
        sheet=sheet,
        tracker=await RowTracker.load(workspace.store, key, job, sheet.totals),
        knowledge=knowledge,
        actions={action.name: action for action in await toolkit.actions()},
        pacer=pacer,
        lanes=[Lane(f"{task['id']}-tab{number}") for number in range(1, AT_ONCE + 1)],
    )
    # A login that an earlier sub-task made may live in its tab alone.
    for environment in getattr(toolkit, "environments", {}).values():
        running.login = (
            environment.tabs.current and await BrowserSurface(environment).login()
        ) or running.login
    return running
