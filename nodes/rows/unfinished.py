"""The rows of a job that has not ended: it is under way, or its run stopped before it did."""

from collections import Counter
from datetime import UTC, datetime
from typing import cast

from ...domain.datasets import Column, Dataset, DatasetOutline
from ...domain.jobs import NOTE, STATUS, Job, JobEnded, RowSettled, RowStatus, Tally
from ...domain.journal import Place
from ...domain.runs import ACTIVE, Run
from ...store.rows import count_rows, entries_of_session
from ...store.store import Store
from ..context import RunContext
from .results import result_of, statuses_of
from .words import say, tallied


def draft_id(task: str) -> str:
    """Return the id under which callers read a job's rows before they have become a dataset."""
    return f"{task}-rows"


def tally_of(result: Dataset) -> Tally:
    return Tally.of(Counter(cast(list[RowStatus], statuses_of(result))))


async def draft_outlines(store: Store, run: Run) -> list[DatasetOutline]:
    """Describe the run's unfinished jobs, without reading their rows."""
    outlines = []
    for task, job in await _unfinished(store, run):
        given = await store.datasets.of_session(run.request.session_id)
        columns = [column for d in given if d.id == job.loop.dataset for column in d.columns]
        settled = await count_rows(store.database, run.id, task, RowSettled)
        outlines.append(
            DatasetOutline(
                id=draft_id(task),
                title=job.title,
                columns=columns + [Column(name=n) for n in (*job.loop.fields, STATUS, NOTE)],
                row_count=job.rows if _is_over(run) or job.retries else settled,
                sample=[],
                unverified=0,
                notes=[say(job.language, "partial")],
                complete=False,
            )
        )
    return outlines


async def draft(store: Store, run: Run, dataset_id: str) -> Dataset | None:
    """Return the rows so far, if the id is that of one of the run's jobs."""
    session = run.request.session_id
    for run_id, task, job in await entries_of_session(store.database, session, Job):
        if (run_id, draft_id(task)) == (run.id, dataset_id):
            today = datetime.fromtimestamp(run.updated_ms / 1000, UTC).date()
            rows = await result_of(
                store, session, (run_id, task), job, today, is_over=_is_over(run)
            )
            rows.id = dataset_id
            return rows
    return None


async def adopt_unfinished(context: RunContext) -> None:
    """Make a dataset of the rows that an earlier run of the session left, for this one to use."""
    workspace = context.scope.workspace
    store, session = workspace.store, workspace.session_id
    ended = {each.job for _, _, each in await entries_of_session(store.database, session, JobEnded)}
    for run_id, task, job in await entries_of_session(store.database, session, Job):
        key = (run_id, task)
        if key in ended or (await store.runs.get(run_id)).status in ACTIVE:
            continue
        rows = await result_of(store, session, key, job, context.scope.now().date(), is_over=True)
        stored = await workspace.add_dataset(rows)
        entry = JobEnded(job=key, result=stored.id, tally=tally_of(rows), loop=job.loop)
        await context.journal.record(Place(f"{run_id}/{task}"), entry)


async def _unfinished(store: Store, run: Run) -> list[tuple[str, Job]]:
    database, session = store.database, run.request.session_id
    jobs = [
        (t, job) for r, t, job in await entries_of_session(database, session, Job) if r == run.id
    ]
    ended = await entries_of_session(database, session, JobEnded) if jobs else []
    return [(task, job) for task, job in jobs if not any(e[:2] == (run.id, task) for e in ended)]


def _is_over(run: Run) -> bool:
    return run.status == "cancelled"


def rows_left_undone(context: RunContext, task: str | None = None) -> list[str]:
    """Describe each job of this run that left rows undone, unless a later one took them over."""
    journal, language = context.journal, context.scope.language
    retried = {key for job in journal.all(Job) for key in job.retries}
    return [
        say(language, "unfinished", result=ended.result, counts=tallied(language, ended.tally))
        for ended in journal.all(JobEnded, task)
        if ended.job[0] == context.run.id and ended.job not in retried and not ended.tally.all_done
    ]
