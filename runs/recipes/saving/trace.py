"""Everything that a finished run did, with the earlier runs whose data it used."""

import re
from dataclasses import dataclass, field

from ....domain.actions import Call
from ....domain.datasets import Dataset
from ....domain.files import StoredFile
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
from ....domain.recipes import texts_in
from ....domain.runs import Run
from ....nodes.agents import RENDERERS
from ....store.journal import Journal
from ....store.store import Store
from ..blanks import CODE, open_quote
from ..deeds import RENDER, Deed, deeds_of

DATASET_ID = re.compile(r"(?<![A-Za-z0-9_])[dD]\d+(?![A-Za-z0-9_])")
NAMES_DATASETS = ("sql", "dataset", "markdown", *CODE)
_MOST_ROUNDS = 100


@dataclass(eq=False)
class Work:
    """A sub-task."""

    agent: str
    goal: str
    stage: tuple[int, int, bool]
    """Its run's start, its round, and whether it was delegated rather than the planner's own."""
    tabs: str
    """Equal for those that carry on from one another."""
    deeds: list[Deed]
    run_id: str
    success: bool = True
    passed: bool = True
    reports: bool = False
    """What the model read for it is part of the result."""


@dataclass
class Trace:
    run: Run
    datasets: dict[str, Dataset]
    files: dict[str, StoredFile]
    works: list[Work] = field(default_factory=list)
    attachments: list[tuple[StoredFile, Deed]] = field(default_factory=list)
    messages: dict[str, list[str]] = field(default_factory=dict)
    """What the user wrote in each run, oldest run first."""

    def inputs(self, deed: Deed) -> set[str]:
        """The ids of the datasets and files that it read."""
        found: set[str] = set()
        for name, value in deed.call.arguments.items():
            for text in texts_in(value):
                if name in NAMES_DATASETS:
                    found |= {m[0].lower() for m in dataset_ids(text, name)}
                found |= {
                    file.id
                    for file in self.files.values()
                    if text in (file.id, file.name) or (name in CODE and file.name in text)
                }
        for made in deed.result.datasets:
            found |= {name for source in self.datasets[made].sources for name in source.inputs}
        return found & {*self.datasets, *self.files} - outputs(deed)


def outputs(deed: Deed) -> set[str]:
    return {*deed.result.datasets, *deed.result.files}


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
    trace = await empty_trace(store, run)
    earlier = await store.runs.find(
        session_id=run.request.session_id, created_before=run.created_ms
    )
    for each in [*reversed(earlier), run]:
        journal = await journal_of(store, each)
        trace.messages[each.id] = [
            each.request.message,
            *filter(None, (i.message for i in await journal.inputs())),
        ]
        trace.works += _works(journal, each)
        uploads = [f for f in await store.files.of_run(each.id) if f.kind == "upload"]
        for position, upload in enumerate(uploads):
            place = Place(ATTACHMENTS, 1, position)
            if result := journal.get(Performed, place):
                result.files = [upload.id]
                trace.attachments.append((upload, Deed(place, Call(name="attach"), result)))
    return trace


def rendering(journal: Journal, task: str) -> list[Deed]:
    """A renderer's one deed, whose arguments are the spec that the model settled on."""
    place = Place(task, 1)
    if not (result := journal.get(Performed, place)) or result.error:
        return []
    specs = [reply.value for at, reply in journal.placed(Reply, task) if at.position]
    return [Deed(place, Call(name=RENDER, arguments=specs[-1] if specs else {}), result)]


def _works(journal: Journal, run: Run) -> list[Work]:
    works: list[Work] = []
    verdicts: dict[int, bool] = {}
    tasks = [briefing.sub_task for briefing in journal.all(Briefing)]
    for task in sorted(tasks, key=lambda task: (task["round"], task["position"])):
        name, renders = task["id"], task["agent"] in RENDERERS
        if verdict := journal.get(Verdict, Place(name)):
            verdicts[task["round"]] = verdict.passed
        work = Work(
            agent=task["agent"],
            goal=task["goal"] or run.request.message,
            stage=(run.created_ms, task["round"], True),
            tabs=f"{run.id}/{task['continues'] or name}",
            deeds=rendering(journal, name)
            if renders
            else [*deeds_of(journal, name, task["max_step"])],
            run_id=run.id,
            success=bool((report := journal.get(Report, Place(name))) and report.success),
            passed=verdicts.get(task["round"], True),
        )
        works.append(work)
    # Every agent can query and ask, so what the planner did itself goes to one of them.
    agent = next((work.agent for work in works if work.agent not in RENDERERS), "tools")
    for deed in deeds_of(journal, PLANNER, _MOST_ROUNDS):
        stage, tabs = (run.created_ms, deed.place.step, False), f"{run.id}/{deed.place.id}"
        works.append(Work(agent, run.request.message, stage, tabs, [deed], run.id))
    return sorted(works, key=lambda work: work.stage)
