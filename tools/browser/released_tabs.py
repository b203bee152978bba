"""Tabs that the first release saved, which kept an address even if a write by GET had led to it."""

from typing import Any

from ...domain.journal import Briefing, Started
from ...store.journal import Journal
from ...store.workspace import Workspace
from .risk import PAGING, SEARCH, risk_of_address
from .traffic import without_query


async def without_spent_addresses(
    records: list[dict[str, Any]], workspace: Workspace, task_id: str
) -> list[dict[str, Any]]:
    """Turn each tab back to the page before a write, as far as the run's journal shows one."""
    journal = Journal(workspace.store, workspace.run_id)
    await journal.open_row(0)
    tasks = [briefing.sub_task for briefing in journal.all(Briefing)]
    names = [task["id"] for task in tasks if task_id in (task["id"], task["continues"])]
    starts = [s for name in sorted(names, key=len) for s in journal.all(Started, name)]
    current = next((record["url"] for record in records if record["current"]), "")
    before = _pages_before(starts, current)
    return [
        record | {"url": before.get(url, "about:blank"), "posted_to": without_query(url)}
        if (url := record["url"]) in before or risk_of_address(url)
        else record
        for record in records
    ]


def _pages_before(starts: list[Started], current: str) -> dict[str, str]:
    """Map each address that a write led to, to the last page before it that is safe."""
    before: dict[str, str] = {}
    read: set[str] = set()
    cause: Started | None = None
    pages = [*(start.url for start in starts), current]
    for start, arrived in zip(starts, pages[1:], strict=True):
        if start.url not in before:
            read.add(start.url)
        if start.intent.risk or (start.may_write and "dialog" not in start.intent.targets):
            cause = start
        if arrived != start.url:
            if cause and arrived not in read and _may_have_written(cause, arrived):
                before.setdefault(arrived, before.get(start.url, start.url))
            cause = None
    return before


def _may_have_written(start: Started, arrived: str) -> bool:
    targets = start.intent.targets.values()
    reads = any(t.role == "link" or SEARCH.search(t.name) or PAGING.match(t.name) for t in targets)
    return bool(start.intent.risk) or ("?" in arrived and not reads)
