"""What an agent has declared that the errand must hand over, and whether that exists."""

from pathlib import PurePosixPath
from typing import get_args

from ..domain.deliverables import Deliverable
from ..domain.journal import Decision, Performed
from .agents import RENDERERS, on_offer
from .context import RunContext
from .records import finished_tasks

_PAGES_BY_FORMAT = {"csv": "table", "xlsx": "table", "docx": "document", "md": "document"}


def declared_deliverables(context: RunContext) -> list[Deliverable]:
    """Return all that has been declared. Only after the user has spoken can any be withdrawn."""
    declared: dict[Deliverable, None] = {}
    heard = 0
    for decision in context.journal.all(Decision, context.leading_task):
        if decision.deliverables is not None:
            kept = declared if decision.heard == heard else {}
            declared, heard = kept | dict.fromkeys(decision.deliverables), decision.heard
    return [*declared]


async def missing_deliverables(context: RunContext) -> list[Deliverable]:
    if not (declared := declared_deliverables(context)):
        return []
    delivered = await _delivered(context)
    return [name for name in declared if name not in delivered]


async def _delivered(context: RunContext) -> set[str]:
    store, run_id = context.scope.workspace.store, context.run.id
    made = [f for f in await store.files.of_run(run_id) if f.kind in ("artifact", "download")]
    formats = {PurePosixPath(file.name).suffix[1:].lower() for file in made}
    delivered = formats & {*get_args(Deliverable)} - RENDERERS.keys()
    delivered |= {page for suffix, page in _PAGES_BY_FORMAT.items() if suffix in formats}
    delivered |= {
        task["agent"] for task, report in finished_tasks(context.journal) if report.success
    }
    delivered |= {page for result in context.journal.all(Performed) for page in result.delivers}
    # Where there is no renderer for it, the dataset itself is the table.
    can_render = "table" in on_offer(context.profile, context.scope.settings)
    if not can_render and any(each.row_count for each in await store.datasets.of_run(run_id)):
        delivered.add("table")
    return delivered
