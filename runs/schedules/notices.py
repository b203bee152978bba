"""A notice is what a webhook or an email tells about a run."""

from pydantic import Field

from ...domain.changes import Changes
from ...domain.runs import Prompt, Status, Wire
from ...domain.schedules import Finding, Matches, Reason, Schedule
from ...domain.views import FileView, RunDetail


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
    changes: list[Changes] | None
    """Each dataset is compared with the schedule's last run. The first run lists nothing."""
    reasons: list[Reason] = Field(default=[])
    matches: Matches | None = None
    unchecked: str | None = None
    """Why one of the schedule's rules could not be tried."""


def notice_of(schedule: Schedule, run: RunDetail, finding: Finding) -> Notice:
    about = {
        "id": finding.ending,
        "schedule_id": schedule.id,
        "schedule_name": schedule.name,
        "recipe": schedule.recipe,
        "run_id": run.id,
        "unchecked": finding.problem,
    }
    return Notice.model_validate(dict(run) | dict(finding) | about)
