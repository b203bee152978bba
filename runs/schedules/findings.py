"""These functions try a schedule's rules on a run that has stopped."""

import re
import sqlite3

from ...domain.changes import Changes
from ...domain.datasets import Dataset, still_relevant
from ...domain.errors import ActionError, InvalidInput
from ...domain.language import language_of
from ...domain.runs import Run
from ...domain.schedules import Finding, Matches, Notify, Reason, Schedule
from ...domain.threads import in_thread
from ...store.store import Store
from ..recipes.changes import compare
from .results import dataset_names, is_same_errand, replay_report

_ROWS_KEPT = 20
_CHARACTERS_KEPT = 200


async def check_rules(notify: Notify) -> None:
    """Raise InvalidInput for what is wrong whatever a run makes. Only a run has the columns."""
    if ("rows" in notify.when) != bool(notify.query):
        raise InvalidInput("notify.query", "goes with the rule `rows`, and that rule needs one")
    if notify.query:
        try:
            await in_thread(_query, notify.query, [], "")
        except (sqlite3.Error, ActionError) as error:
            if "no such table" not in str(error):
                raise InvalidInput("notify.query", str(error)) from None


async def judge(store: Store, schedule: Schedule, run: Run, ending: str) -> Finding:
    """A notice is due if a rule holds, or if one could not be tried on a completed run."""
    rules, finding, problems = schedule.notify.when, Finding(ending=ending), []
    if run.request.recipe:
        changes = (await replay_report(store, run)).get("changes")
        finding.changes = changes and [Changes.model_validate(each) for each in changes]
    if run.status == "completed" and "change" in rules:
        previous = await _previous(store, schedule, run)
        if not run.request.recipe:
            finding.changes = await _errand_changes(store, previous, run) if previous else []
        if previous and not finding.changes:
            problems.append("The run has no dataset that can be compared with the last run's.")
    if run.status in ("completed", "incomplete") and schedule.notify.query:
        try:
            finding.matches = await _matches(store, run, schedule.notify.query)
        except (sqlite3.Error, ActionError) as error:
            problems.append(f"The schedule's query failed: {error}")
    holds: dict[Reason, object] = {
        "always": True,
        "change": any(each.differs for each in finding.changes or []),
        "failure": run.status not in ("completed", "cancelled"),
        "rows": finding.matches and finding.matches.count,
    }
    finding.reasons = [rule for rule, held in holds.items() if held and rule in rules]
    if problems:
        finding.problem = "\n".join(problems)
        finding.reasons.append("unchecked")
    return finding


async def _previous(store: Store, schedule: Schedule, run: Run) -> Run | None:
    history = store.schedule_history
    own = await history.of_run(run.id)
    for entry in await history.page(schedule.id, 1, own.number, completed=True) if own else []:
        if entry.run_id and is_same_errand(previous := await store.runs.get(entry.run_id), run):
            return previous
    return None


async def _errand_changes(store: Store, previous: Run, run: Run) -> list[Changes]:
    """A model may take another way each time, so datasets are paired by their columns' names."""

    async def by_columns(each: Run) -> dict[tuple[frozenset[str], int], str]:
        found: dict[tuple[frozenset[str], int], str] = {}
        for outline in still_relevant(await store.datasets.of_run(each.id)):
            names = frozenset(column.name for column in outline.columns)
            found[names, sum(names == other for other, _ in found)] = outline.id
        return found

    before, after, changes = await by_columns(previous), await by_columns(run), []
    if not after or list(after)[-1] not in before:  # The last one is the errand's result.
        return []
    for key in (key for key in after if key in before):
        old = await store.datasets.get(previous.request.session_id, before[key])
        new = await store.datasets.get(run.request.session_id, after[key])
        changes.append(await in_thread(compare, old, new))
    return [each for each in changes if each]


async def _matches(store: Store, run: Run, sql: str) -> Matches:
    names, words = await dataset_names(store, run), set(re.findall(r"\w+", sql.lower()))
    inputs = [
        (await store.datasets.get(run.request.session_id, made)).model_copy(update={"id": name})
        for name, made in names.items()
        if name in words
    ]
    try:
        found = await in_thread(_query, sql, inputs, run.request.message)
    except sqlite3.Error as error:
        tables = [f"{d.id}({', '.join(c.name for c in d.columns)})" for d in inputs] or list(names)
        raise ActionError(f"{error}. The tables are: {', '.join(tables) or '-'}") from None
    if not found.rows and not found.complete:
        raise ActionError("it found no rows, but the data that it read is not complete.")
    rows = [
        [value[:_CHARACTERS_KEPT] if isinstance(value, str) else value for value in row]
        for row in found.rows[:_ROWS_KEPT]
    ]
    return Matches(columns=[c.name for c in found.columns], rows=rows, count=len(found.rows))


def _query(sql: str, inputs: list[Dataset], errand: str) -> Dataset:
    from ...tools.data.sql.query import run_query  # sqlglot is slow to import.

    return run_query(sql, inputs, sql, language_of(errand))[0]
