"""A schedule's history tells what happened to it, and how its data has moved over time."""

from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from ...domain.datasets import Column, Dataset, Receipt, Source, Value
from ...domain.errors import InvalidInput, NotFound
from ...domain.language import Language, language_of
from ...domain.runs import Run
from ...domain.schedules import RESULT, HistoryData, HistoryEntry, HistoryView, Schedule
from ...domain.threads import in_thread
from ...domain.views import RunSummary
from ..home import Home
from .formats import say
from .results import dataset_names, is_same_errand

_MOST_RUNS = 1000
_MOST_ROWS = 20_000


class History:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._store = home.store

    async def entries(
        self, schedule_id: str, limit: int = 50, before: int | None = None
    ) -> list[HistoryView]:
        await self._store.schedules.get(schedule_id)
        page = await self._store.schedule_history.page(schedule_id, limit, before)
        return [await self._view(entry) for entry in page]

    async def data(self, schedule_id: str, name: str = RESULT) -> HistoryData:
        dataset, source_runs, _ = await self._stacked(schedule_id, name)
        return HistoryData.whole(dataset).model_copy(update={"source_runs": source_runs})

    async def chart(
        self, schedule_id: str, name: str = RESULT, y: str | None = None, series: str | None = None
    ) -> str:
        """Return SVG. By default the first numbers are drawn, split by what tells rows apart."""
        dataset, _, language = await self._stacked(schedule_id, name)
        return await in_thread(_chart, dataset, language, y, series)

    async def _view(self, entry: HistoryEntry) -> HistoryView:
        run = await self._home.reader.get(entry.run_id) if entry.run_id else None
        finding = entry.finding
        errors = (entry.error, run.outcome.error if run else None, finding.problem)
        return HistoryView.model_validate(
            dict(entry)
            | dict(finding)
            | {
                "run": run and RunSummary.of(run),
                "error": "\n".join(filter(None, errors)) or None,
                "matched": finding.matches and finding.matches.count,
            }
        )

    async def _stacked(self, schedule_id: str, name: str) -> tuple[Dataset, list[str], Language]:
        store = self._store
        schedule = await store.schedules.get(schedule_id)
        entries = await store.schedule_history.page(schedule_id, _MOST_RUNS + 1, completed=True)
        parts: list[tuple[Run, Dataset]] = []
        rows, is_cut = 0, len(entries) > _MOST_RUNS
        for entry in entries[:_MOST_RUNS]:
            if rows >= _MOST_ROWS:
                is_cut = True
                break
            run = await store.runs.get(entry.run_id or "")
            made = (await dataset_names(store, run)).get(name.lower())
            if made and (not parts or is_same_errand(run, parts[0][0])):
                parts.append((run, await store.datasets.get(run.request.session_id, made)))
                rows += len(parts[-1][1].rows)
        if not parts:
            raise NotFound(f"No completed run of this schedule has made a dataset {name!r}.")
        language = language_of(parts[0][0].request.message)
        dataset, source_runs = await in_thread(_stack, schedule, parts[::-1], language)
        if is_cut:
            dataset.notes.append(say(language, "newest_only", count=len(parts)))
            dataset.complete = False
        return dataset, source_runs, language


def _stack(
    schedule: Schedule, parts: list[tuple[Run, Dataset]], language: Language
) -> tuple[Dataset, list[str]]:
    """Return the parts' rows under their runs' times, and the run of each source."""
    from ...tools.data.build import unique_names

    # A column whose unit or type has changed is another column, so no line mixes two units.
    columns = {_identity(c): c for _, part in reversed(parts) for c in part.columns}
    time = Column(name=say(language, "time"), type="date", origin="computed")
    names = unique_names(column.name for column in (time, *columns.values()))
    whole = Dataset(
        id="history",
        title=schedule.name,
        columns=[
            column.model_copy(update={"name": name})
            for column, name in zip((time, *columns.values()), names, strict=True)
        ],
        rows=[],
        receipts=[],
        sources=[],
        notes=list(dict.fromkeys(n for _, part in parts if not part.complete for n in part.notes)),
        complete=all(part.complete for _, part in parts),
    )
    source_runs: list[str] = []
    seconds = Counter(run.created_ms // 1000 for run, _ in parts)
    for run, part in parts:
        started = datetime.fromtimestamp(run.created_ms / 1000, UTC)
        local = started.astimezone(ZoneInfo(schedule.time_zone)).replace(tzinfo=None)
        # A chart needs a time of its own for each run.
        shares_second = seconds[run.created_ms // 1000] > 1
        when = local.isoformat(timespec="milliseconds" if shares_second else "seconds")
        clock = len(whole.sources)
        whole.sources += [Source(kind="tool", location="clock", fetched_at=started), *part.sources]
        source_runs += [run.id] * (1 + len(part.sources))
        places = {_identity(column): place for place, column in enumerate(part.columns)}
        for number in sorted(set(range(len(part.rows))) - set(part.totals)):
            row: list[Value] = [when]
            receipts = [Receipt(clock, when)]
            for place in map(places.get, columns):
                row.append(None if place is None else part.rows[number][place])
                own = Receipt(-1, "") if place is None else part.receipts[number][place]
                receipts.append(own._replace(source=clock + 1 + own.source))
            whole.rows.append(row)
            whole.receipts.append(receipts)
    return whole, source_runs


def _identity(column: Column) -> tuple[str, str, str | None]:
    return column.name, column.type, column.unit


def _chart(dataset: Dataset, language: Language, y: str | None, series: str | None) -> str:
    from ...tools.render.chart import chart_editions
    from ...tools.render.charts.spec import ChartSpec, check_chart
    from ...tools.render.selection import SpecError

    time, *columns = dataset.columns
    y = y or next((column.name for column in columns if column.type == "number"), None)
    if y is None:
        raise InvalidInput("y", "the dataset has no column of numbers")
    if series is None and len({row[0] for row in dataset.rows}) < len(dataset.rows):
        series = next((column.name for column in columns if column.type != "number"), None)
    spec = ChartSpec(
        dataset=dataset.id,
        title=dataset.title,
        kind="line",
        x=time.name,
        y=[y],
        series=series,
        formats=["svg"],
    )
    # A query's inputs are datasets of its own run, which this library does not hold.
    sources = [source.model_copy(update={"inputs": []}) for source in dataset.sources]
    library = {dataset.id: dataset.model_copy(update={"sources": sources})}
    try:
        check_chart(library, spec)
        return str(chart_editions(spec, library, language)["svg"])
    except SpecError as error:
        raise InvalidInput("y", str(error)) from None
