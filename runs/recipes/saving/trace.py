"""A trace holds everything that a finished run did, with the earlier runs whose data it used."""

import re
from dataclasses import dataclass, field

from ....domain.actions import Call, Traits
from ....domain.datasets import Dataset
from ....domain.files import StoredFile
from ....domain.jobs import Job, JobEnded, JobKey
from ....domain.journal import (
    ATTACHMENTS,
    PLANNER,
    Briefing,
    Performed,
    Place,
    Reply,
    Report,
    Verdict,
)
from ....domain.procedures import Loop
from ....domain.recipes import EVERY_ROW, RENDER, texts_in
from ....domain.runs import Run
from ....domain.state import SubTask
from ....nodes.agents import RENDERERS
from ....nodes.recorded import RecordedAction, begun_actions, successful
from ....store.journal import Journal
from ....store.store import Store
from ....tools.procedures.blanks import CODE, open_quote

DATASET_ID = re.compile(r"(?<![A-Za-z0-9_])[dD]\d+(?![A-Za-z0-9_])")
NAMES_DATASETS = ("sql", "dataset", "markdown", *CODE)
_MOST_STEPS = 200
_READS = Traits(effect="reads")


@dataclass(eq=False)
class RecordedTask:
    agent: str
    goal: str
    stage: tuple[int, tuple[int, int], bool]
    """Its run's start, the round and position at which its batch began, and whether it was
    delegated rather than the planner's own."""
    tabs: str
    """This is equal for tasks that carry on from one another."""
    actions: list[RecordedAction]
    run_id: str
    success: bool = True
    passed: bool = True
    reports: bool = False
    """What the model read for it is part of the result."""
    loop: Loop | None = None
    left_to_model: list[RecordedAction] | None = None
    """If set, a model does the rest of the task, and must make what these actions made."""
    assumes: dict[str, str] = field(default_factory=dict)
    """The cells that no step entered, by their dataset's id and their column, as in `d1.Note`."""


@dataclass
class Trace:
    run: Run
    datasets: dict[str, Dataset]
    files: dict[str, StoredFile]
    tasks: list[RecordedTask] = field(default_factory=list)
    attachments: list[tuple[StoredFile, RecordedAction]] = field(default_factory=list)
    messages: dict[str, list[str]] = field(default_factory=dict)
    """What the user wrote in each run, oldest run first."""
    pages: dict[str, str] = field(default_factory=dict)
    """The text that each address of an action showed when it was first seen."""

    def inputs(self, action: RecordedAction) -> set[str]:
        """Return the ids of the datasets and files that the action read."""
        found: set[str] = set()
        for name, value in action.call.arguments.items():
            for text in texts_in(value):
                if name in NAMES_DATASETS:
                    found |= {m[0].lower() for m in dataset_ids(text, name)}
                found |= {
                    file.id
                    for file in self.files.values()
                    if text in (file.id, file.name) or (name in CODE and file.name in text)
                }
        for made in action.result.datasets:
            found |= {name for source in self.datasets[made].sources for name in source.inputs}
        return found & {*self.datasets, *self.files} - outputs(action)


def outputs(action: RecordedAction) -> set[str]:
    return {*action.result.datasets, *action.result.files}


def is_rendering(action: RecordedAction) -> bool:
    return action.call.name == RENDER


def dataset_ids(text: str, argument: str) -> list[re.Match[str]]:
    found = DATASET_ID.finditer(text)
    return [m for m in found if argument != "sql" or open_quote(text[: m.start()]) != "'"]


async def journal_of(store: Store, run: Run) -> Journal:
    journal = Journal(store, run.id)
    await journal.load(run.attempt)
    return journal


async def empty_trace(store: Store, run: Run) -> Trace:
    session = run.request.session_id
    outlines = await store.datasets.of_session(session)
    files = await store.files.of_session(session)
    return Trace(
        run=run,
        datasets={each.id: await store.datasets.get(session, each.id) for each in outlines},
        files={file.id: file for file in files if file.kind not in ("result", "screenshot")},
    )


async def trace_of(store: Store, run: Run) -> Trace:
    trace, session = await empty_trace(store, run), run.request.session_id
    earlier = await store.runs.find(session_id=session, created_before=run.created_ms)
    journals = [(each, await journal_of(store, each)) for each in [*reversed(earlier), run]]
    retried = {key for _, journal in journals for job in journal.all(Job) for key in job.retries}
    for each, journal in journals:
        trace.messages[each.id] = [
            each.request.message,
            *filter(None, (i.message for i in await journal.inputs())),
        ]
        trace.tasks += _tasks_of(journal, each, retried)
        uploads = [f for f in await store.files.of_run(each.id) if f.kind == "upload"]
        for position, upload in enumerate(uploads):
            place = Place(ATTACHMENTS, 1, position)
            if result := journal.get(Performed, place):
                result.files = [upload.id]
                read = RecordedAction(place, Call(name=ATTACHMENTS), result, _READS)
                trace.attachments.append((upload, read))
    if any(action.traits.effect == "types" for task in trace.tasks for action in task.actions):
        visited = {action.url for task in trace.tasks for action in task.actions}
        for snapshot in await store.snapshots.at(session, visited):
            trace.pages.setdefault(snapshot.location, snapshot.text)
    return trace


def rendering(journal: Journal, task: str) -> list[RecordedAction]:
    """Return a renderer's one action, whose arguments are the spec that the model settled on."""
    place = Place(task, 1)
    if not (result := journal.get(Performed, place)) or result.error:
        return []
    specs = [reply.value for at, reply in journal.placed(Reply, task) if at.position]
    call = Call(name=RENDER, arguments=specs[-1] if specs else {})
    return [RecordedAction(place, call, result, _READS)]


def _actions_of(journal: Journal, task: SubTask) -> list[RecordedAction]:
    if task["agent"] in RENDERERS:
        return rendering(journal, task["id"])
    if ended := journal.get(JobEnded, Place(task["id"])):
        call = Call(name=EVERY_ROW, arguments={"dataset": ended.loop.dataset})
        result = Performed(text="", datasets=[ended.result])
        return [RecordedAction(Place(task["id"]), call, result, _READS)]
    return [*successful(begun_actions(journal, task["agent"], Place(task["id"], _MOST_STEPS)))]


def _tasks_of(journal: Journal, run: Run, retried: set[JobKey]) -> list[RecordedTask]:
    """A job that a later one retried is left out, since that one stands for all its rows."""
    tasks: list[RecordedTask] = []
    batch, passed = (0, 0), True
    briefed = [briefing.sub_task for briefing in journal.all(Briefing)]
    for task in sorted(briefed, key=lambda task: (task["round"], task["position"])):
        place = Place(task["id"])
        # A round may be a chain of batches, and a verdict stands at the first task of each.
        if (verdict := journal.get(Verdict, place)) or task["round"] != batch[0]:
            batch, passed = (task["round"], task["position"]), not verdict or verdict.passed
        job, ended = journal.get(Job, place), journal.get(JobEnded, place)
        if job and (not ended or (run.id, task["id"]) in retried):
            continue
        recorded = RecordedTask(
            agent=task["agent"],
            goal=job.goal if job else task["goal"] or run.request.message,
            stage=(run.created_ms, batch, True),
            tabs=f"{run.id}/{task['continues'] or task['id']}",
            actions=_actions_of(journal, task),
            run_id=run.id,
            success=bool((report := journal.get(Report, place)) and report.success),
            passed=passed,
            loop=ended.loop if ended else None,
        )
        tasks.append(recorded)
    # Every agent can query and ask, so what the planner did itself goes to one of them.
    agent = next((task.agent for task in tasks if task.agent not in RENDERERS), "tools")
    for action in successful(begun_actions(journal, agent, Place(PLANNER, _MOST_STEPS))):
        stage = run.created_ms, (action.place.step, action.place.position), False
        tabs = f"{run.id}/{action.place.id}"
        tasks.append(RecordedTask(agent, run.request.message, stage, tabs, [action], run.id))
    return sorted(tasks, key=lambda task: task.stage)
