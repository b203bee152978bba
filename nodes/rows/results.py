"""A job's rows as a dataset, whether the job has ended or not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from ...domain.datasets import Column, Dataset, Receipt, Source, Value
from ...domain.jobs import NOTE, STATUS, Job, JobKey, RowSent, RowSettled, RowStatus, Withdrawn
from ...domain.threads import in_thread
from ...store.rows import visit_rows
from ...store.store import Store
from ...tools.data.build import build_dataset, unique_names
from .words import say

_STATUSES = {"done", "failed", "unknown", "skipped"}

Visitor = Callable[[JobKey, int, RowSettled | None], None]


async def visit_outcomes(store: Store, key: JobKey, job: Job, visit: Visitor) -> None:
    """Call `visit` with each outcome that stands. A later call for a row replaces an earlier.

    A row that was sent and has no outcome comes as None.
    """
    for each in (*job.retries, key):
        withdrawals: list[Withdrawn] = []
        await visit_rows(
            store.database, *each, Withdrawn, lambda _, w, all=withdrawals: all.append(w)
        )
        await visit_rows(
            store.database, *each, RowSent, lambda row, _, each=each: visit(each, row, None)
        )

        def settled(
            row: int, outcome: RowSettled, each: JobKey = each, count: int = len(withdrawals)
        ) -> None:
            if outcome.stands(count):
                if outcome.by_code and outcome.round < count and not outcome.note:
                    outcome.note = say(job.language, "doubted row")
                visit(each, row, outcome)

        await visit_rows(store.database, *each, RowSettled, settled)


@dataclass
class _Rows:
    """Only what the dataset needs is kept of each outcome."""

    job: Job
    sources: list[Source] = field(default_factory=list)
    ends: dict[int, tuple[RowStatus, str, list[Receipt]]] = field(default_factory=dict)
    being_sent: set[int] = field(default_factory=set)

    def add(self, _: JobKey, row: int, outcome: RowSettled | None) -> None:
        if outcome is None:
            self.being_sent.add(row)
            self.ends[row] = ("unknown", say(self.job.language, "cut off"), [])
            return
        first = len(self.sources)
        self.sources += outcome.sources
        cells = [cell._replace(source=cell.source + first) for cell in outcome.cells]
        self.ends[row] = (outcome.status, outcome.note, cells)
        self.being_sent.discard(row)


async def result_of(
    store: Store,
    session_id: str,
    key: JobKey,
    job: Job,
    today: date,
    *,
    is_over: bool,
    why: str = "",
) -> Dataset:
    """Join the input with each row's outcome. Until the job `is_over`, other rows are left out."""
    given = await store.datasets.get(session_id, job.loop.dataset)
    rows = _Rows(job, sources=[*given.sources])
    await visit_outcomes(store, key, job, rows.add)
    for row in () if is_over else rows.being_sent:
        del rows.ends[row]
    if is_over:
        left = ("skipped", why or say(job.language, "not reached"), [])
        total = ("skipped", say(job.language, "total"), [])
        sums = {place + 1 for place in given.totals}
        for row in range(1, len(given.rows) + 1):
            rows.ends.setdefault(row, total if row in sums else left)
    return await in_thread(_join, given, rows, today)


def statuses_of(result: Dataset) -> list[Value]:
    """Return each row's status, apart from those of rows that sum up others."""
    sums = {*result.totals}
    return [row[-2] for place, row in enumerate(result.rows) if place not in sums]


def _join(given: Dataset, rows: _Rows, today: date) -> Dataset:
    job, numbers, fields = rows.job, sorted(rows.ends), rows.job.loop.fields
    own, sums = len(rows.sources), {*given.totals}
    sources = [*rows.sources, Source(kind="tool", location="for_each", inputs=[given.id])]
    nothing = [Receipt(own, "")] * len(fields)
    cells = [rows.ends[number][2] or nothing for number in numbers]
    found = build_dataset(
        job.title, fields, cells, [], today=today, language=job.language, totals="ignore"
    )
    kept = _kept_columns(given, fields)
    columns = [*(given.columns[place] for place in kept), *found.columns]
    columns += [Column(name=name, origin="computed") for name in (STATUS, NOTE)]
    names = unique_names(column.name for column in columns)
    values, receipts = [], []
    for place, number in enumerate(numbers):
        status, note, _ = rows.ends[number]
        row, its = given.rows[number - 1], given.receipts[number - 1]
        values.append([*(row[n] for n in kept), *found.rows[place], status, note or None])
        ending = [Receipt(own, status), Receipt(own, note)]
        receipts.append([*(its[n] for n in kept), *found.receipts[place], *ending])
    result = Dataset.model_construct(
        title=job.title,
        columns=[c.model_copy(update={"name": n}) for c, n in zip(columns, names, strict=True)],
        rows=values,
        receipts=receipts,
        sources=sources,
        totals=[place for place, number in enumerate(numbers) if number - 1 in sums],
    )
    is_whole = len(numbers) == len(given.rows) and "skipped" not in statuses_of(result)
    result.complete = is_whole and given.complete
    result.notes = [say(job.language, "partial")] * (not is_whole) + given.notes * (
        not given.complete
    )
    return result


def _kept_columns(given: Dataset, fields: list[str]) -> list[int]:
    """The rows of an earlier job lose their old status, and the fields that are read anew."""
    names = [column.name for column in given.columns]
    places = list(range(len(names)))
    if names[-2:] == [STATUS, NOTE] and all(row[-2] in _STATUSES for row in given.rows):
        return [place for place in places[:-2] if names[place] not in fields]
    return places
