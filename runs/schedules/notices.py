"""A notice is what a webhook is told about a run."""

from typing import Any

from ...domain.runs import Prompt, Status, Wire
from ...domain.schedules import Schedule
from ...domain.views import FileView, RunDetail
from ...store.store import Store

# The summary is among an attempt's last few events.
_LAST_EVENTS = 50


class Notice(Wire):
    id: str
    """The id is the same on every try, so that a receiver can drop a repeat."""
    schedule_id: str
    schedule_name: str
    recipe: str | None
    run_id: str
    message: str
    status: Status
    answer: str | None
    error: str | None
    questions: list[Prompt]
    artifacts: list[FileView]
    changes: list[dict[str, Any]] | None
    """A replay lists how each dataset differs from last time. The first one lists nothing."""


async def notice_of(store: Store, schedule: Schedule, run: RunDetail, notice_id: str) -> Notice:
    tail = await store.events.after(run.id, max(0, run.last_seq - _LAST_EVENTS))
    events = [logged.parse() for logged in tail.events]
    summaries = [event.data for event in events if event.sub_type == "summary_overview"]
    about = {
        "id": notice_id,
        "schedule_id": schedule.id,
        "schedule_name": schedule.name,
        "recipe": schedule.recipe,
        "run_id": run.id,
        "changes": summaries[-1].get("replay", {}).get("changes") if summaries else None,
    }
    return Notice.model_validate(dict(run) | about)
