"""These functions show a run as an A2A task."""

import uuid
from typing import Any

from a2a import types
from a2a.helpers import new_data_part

from ...domain.callers import RunReport
from ...domain.runs import Run, Status, Wire
from ...runs.engine import Engine
from ..callers import report_of

_STATES: dict[Status, types.TaskState] = {
    "queued": types.TaskState.TASK_STATE_SUBMITTED,
    "running": types.TaskState.TASK_STATE_WORKING,
    "waiting": types.TaskState.TASK_STATE_INPUT_REQUIRED,
    "interrupted": types.TaskState.TASK_STATE_INPUT_REQUIRED,
    "completed": types.TaskState.TASK_STATE_COMPLETED,
    # A2A has no state for work that is partly done, and `completed` would claim too much.
    "incomplete": types.TaskState.TASK_STATE_FAILED,
    "failed": types.TaskState.TASK_STATE_FAILED,
    "cancelled": types.TaskState.TASK_STATE_CANCELED,
}


async def task_of(engine: Engine, run_id: str) -> types.Task:
    report = await report_of(engine, run_id)
    prompts = [*report.questions, *report.approvals]
    lines = [*(prompt.text for prompt in prompts), report.advice, report.error]
    if report.status == "incomplete":
        lines.append("The errand was done only in part. The answer says what is missing.")
    parts = [types.Part(text="\n\n".join(filter(None, lines)))] if any(lines) else []
    if prompts:
        parts.append(_data(report, "questions", "approvals"))
    message = _message(report.run_id, report.session_id, parts) if parts else None
    return types.Task(
        id=report.run_id,
        context_id=report.session_id,
        status=types.TaskStatus(state=_STATES[report.status], message=message),
        artifacts=_artifacts(report, engine.settings.link_base),
        metadata={"status": report.status, "url": report.url},
    )


def first_task(run: Run) -> types.Task:
    """Return the task as it was when `run` was read, which is where its stream begins."""
    status = types.TaskStatus(state=_STATES[run.status])
    return types.Task(id=run.id, context_id=run.request.session_id, status=status)


def working(run: Run, line: str) -> types.TaskStatusUpdateEvent:
    session = run.request.session_id
    message = _message(run.id, session, [types.Part(text=line)])
    status = types.TaskStatus(state=_STATES["running"], message=message)
    return types.TaskStatusUpdateEvent(task_id=run.id, context_id=session, status=status)


def _message(run_id: str, session_id: str, parts: list[types.Part]) -> types.Message:
    return types.Message(
        message_id=str(uuid.uuid4()),
        task_id=run_id,
        context_id=session_id,
        role=types.Role.ROLE_AGENT,
        parts=parts,
    )


def _artifacts(report: RunReport, base: str) -> list[types.Artifact]:
    found: list[types.Artifact] = []
    if report.answer is not None:
        parts = [types.Part(text=report.answer, media_type="text/markdown")]
        parts.append(_data(report, "figures"))
        found.append(types.Artifact(artifact_id="answer", name="Answer", parts=parts))
    for page in report.datasets:
        url = f"{base}/api/v1/runs/{report.run_id}/datasets/{page.id}/export?format=csv"
        whole = types.Part(url=url, filename=f"{page.id}.csv", media_type="text/csv")
        found.append(
            types.Artifact(artifact_id=page.id, name=page.title, parts=[_data(page), whole])
        )
    for file in report.files:
        part = types.Part(url=file.download_url, filename=file.name, media_type=file.media_type)
        found.append(types.Artifact(artifact_id=file.id, name=file.name, parts=[part]))
    return found


def _data(value: Wire, *only: str) -> types.Part:
    fields: Any = value.model_dump(mode="json", by_alias=True, include=set(only) or None)
    return new_data_part(fields, media_type="application/json")
