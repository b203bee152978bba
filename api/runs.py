"""Starting, following and steering runs."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from ..domain.catalogue import phrase_table
from ..domain.datasets import Snapshot
from ..domain.large_json import large_json
from ..domain.runs import ResumeRequest, RunRequest, Status, Text, Wire
from ..domain.threads import in_thread
from ..domain.views import DatasetSummary, DatasetView, RunDetail, RunSummary
from ..runs.exports import ExportFormat, export_dataset
from .content import with_name
from .deps import AppEngine
from .markup import Marker
from .streams import STREAM, EventStream, stream_run
from .wording import Worded

router = APIRouter(prefix="/api/v1", tags=["runs"])

_LARGEST = 2**31 - 1
_EXPORT_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
LastEventId = Annotated[int | None, Header(ge=0, le=_LARGEST)]


class Correction(Wire):
    message: Text


@router.post("/agent/auto_agent", response_class=EventStream, status_code=200, responses=STREAM)
async def start_run(
    request: RunRequest,
    engine: AppEngine,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
    last_event_id: LastEventId = None,
) -> EventStream:
    """Start a run and stream it. The run goes on if the connection closes."""
    run = await engine.start(request, idempotency_key)
    return stream_run(engine, run.id, min(last_event_id or 0, run.last_seq))


@router.get("/runs")
async def list_runs(
    engine: AppEngine,
    session_id: Annotated[str | None, Query(alias="sessionId")] = None,
    status: Status | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
) -> list[RunSummary]:
    """Newest first."""
    statuses: list[Status] = [status] if status else []
    return await engine.reader.find(
        statuses=statuses, session_id=session_id, limit=limit, offset=offset
    )


@router.get("/runs/{run_id}")
async def get_run(run_id: str, engine: AppEngine, worded: Worded) -> RunDetail:
    detail = await engine.reader.detail(run_id)
    for details in (question.details for question in detail.questions if worded.web):
        # The UI has words of its own for the usual risks.
        if (risk := details.get("risk")) and f"risk.{risk}" not in phrase_table("ui"):
            details["risk"] = worded(risk)
    return detail.model_copy(update={"error": detail.error and worded(detail.error)})


@router.delete("/runs/{run_id}", status_code=204)
async def delete_run(run_id: str, engine: AppEngine) -> None:
    """Delete a run that is not active, with its events, datasets and files."""
    await engine.delete(run_id)


@router.get("/runs/{run_id}/events", response_class=EventStream, status_code=200, responses=STREAM)
async def follow_run(
    run_id: str,
    engine: AppEngine,
    worded: Worded,
    last_event_id: LastEventId = None,
    after: Annotated[int, Query(ge=0, le=_LARGEST, description="Without `Last-Event-ID`.")] = 0,
    html: Annotated[bool, Query(description="Add `html`: the content, sanitised.")] = False,
) -> EventStream:
    """Replay the events after `Last-Event-ID`, then follow until the log ends."""
    await engine.reader.get(run_id)
    start = after if last_event_id is None else last_event_id
    return stream_run(engine, run_id, start, Marker(worded) if html else None)


@router.post("/runs/{run_id}/resume", response_class=EventStream, status_code=200, responses=STREAM)
async def resume_run(
    run_id: str, engine: AppEngine, request: ResumeRequest | None = None
) -> EventStream:
    """Continue a waiting, interrupted or failed run, and stream the rest."""
    run = await engine.resume(run_id, request or ResumeRequest())
    return stream_run(engine, run_id, run.last_seq)


@router.post("/runs/{run_id}/cancel")
async def cancel_run(run_id: str, engine: AppEngine) -> RunSummary:
    return RunSummary.of(await engine.cancel(run_id))


@router.post("/runs/{run_id}/pause", status_code=202)
async def pause_run(run_id: str, engine: AppEngine) -> RunSummary:
    """The run stops at its next checkpoint, as `waiting`."""
    return RunSummary.of(await engine.pause(run_id))


@router.post("/runs/{run_id}/messages", status_code=202)
async def correct_run(run_id: str, correction: Correction, engine: AppEngine) -> RunSummary:
    """Send a correction, which the run reads at its next step."""
    return RunSummary.of(await engine.send(run_id, correction.message))


@router.get("/runs/{run_id}/datasets")
async def list_datasets(run_id: str, engine: AppEngine) -> list[DatasetSummary]:
    """Those of the run's whole session, oldest first."""
    return await engine.reader.datasets(run_id)


@router.get("/runs/{run_id}/datasets/{dataset_id}", response_model=DatasetView)
async def get_dataset(run_id: str, dataset_id: str, engine: AppEngine) -> Response:
    """Any dataset of the run's session."""
    dataset = await engine.reader.dataset(run_id, dataset_id)
    # Validating and serialising a million cells here would hold up every run.
    view = DatasetView.whole(dataset.model_copy(update={"rows": [], "receipts": []}))
    cells = {"rowCount": len(dataset.rows), "rows": dataset.rows, "receipts": dataset.receipts}
    whole = view.model_dump(mode="json", by_alias=True) | cells
    body = await in_thread(lambda: large_json(whole).encode())
    return Response(body, media_type="application/json")


@router.get("/runs/{run_id}/datasets/{dataset_id}/export", response_class=Response)
async def download_dataset(
    run_id: str, dataset_id: str, engine: AppEngine, format: ExportFormat = "xlsx"
) -> Response:
    """Any dataset of the run's session, as an Excel workbook or as CSV."""
    name, data = await export_dataset(engine.reader, run_id, dataset_id, format)
    headers = {
        "Content-Disposition": with_name("attachment", name),
        "X-Content-Type-Options": "nosniff",
    }
    return Response(data, headers=headers, media_type=_EXPORT_TYPES[format])


@router.get("/runs/{run_id}/snapshots/{snapshot_id}")
async def get_snapshot(run_id: str, snapshot_id: str, engine: AppEngine) -> Snapshot:
    """A source's text as it stood when it was read."""
    return await engine.reader.snapshot(run_id, snapshot_id)
