"""Schedules. A webhook's URL goes in and never comes out whole."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ..domain.schedules import (
    RESULT,
    HistoryData,
    HistoryView,
    ScheduleChange,
    ScheduleRequest,
    ScheduleView,
)
from ..domain.views import RunSummary
from ..runs.schedules.history import History
from ..runs.schedules.manage import Schedules
from .deps import AppEngine
from .wording import Worded, Wording

router = APIRouter(prefix="/api/v1/schedules", tags=["schedules"])


@router.get("")
async def list_schedules(engine: AppEngine, words: Worded) -> list[ScheduleView]:
    return [_worded(schedule, words) for schedule in await Schedules(engine).all()]


@router.get("/options")
async def get_schedule_options(engine: AppEngine) -> dict[str, bool]:
    """`email` says whether this server can send mail."""
    return {"email": bool(engine.settings.smtp_host)}


@router.post("", status_code=201)
async def create_schedule(request: ScheduleRequest, engine: AppEngine) -> ScheduleView:
    """Run an errand (`message`) or a `recipe` at the times that `cron` names."""
    return await Schedules(engine).create(request)


@router.get("/{schedule_id}")
async def get_schedule(schedule_id: str, engine: AppEngine, words: Worded) -> ScheduleView:
    return _worded(await Schedules(engine).get(schedule_id), words)


@router.patch("/{schedule_id}")
async def edit_schedule(
    schedule_id: str, change: ScheduleChange, engine: AppEngine, words: Worded
) -> ScheduleView:
    return _worded(await Schedules(engine).edit(schedule_id, change), words)


@router.get("/{schedule_id}/history")
async def get_schedule_history(
    schedule_id: str,
    engine: AppEngine,
    words: Worded,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    before: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> list[HistoryView]:
    """Its runs, skipped times and edits, newest first."""
    entries = await History(engine).entries(schedule_id, limit, before)
    return [e.model_copy(update={"error": _lines(e.error, words)}) for e in entries]


@router.get("/{schedule_id}/data")
async def get_schedule_data(
    schedule_id: str, engine: AppEngine, dataset: str = RESULT
) -> HistoryData:
    """One dataset's rows from all completed runs, each with its run's time and its receipts."""
    return await History(engine).data(schedule_id, dataset)


@router.get("/{schedule_id}/chart", response_class=Response)
async def get_schedule_chart(
    schedule_id: str,
    engine: AppEngine,
    dataset: str = RESULT,
    y: str | None = None,
    series: str | None = None,
) -> Response:
    """The column `y` over time as SVG, with one line for each value of the column `series`."""
    picture = await History(engine).chart(schedule_id, dataset, y, series)
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    headers = {"Content-Security-Policy": policy, "Cache-Control": "no-store"}
    return Response(picture, media_type="image/svg+xml", headers=headers)


@router.post("/{schedule_id}/pause")
async def pause_schedule(schedule_id: str, engine: AppEngine) -> ScheduleView:
    """A run under way goes on."""
    return await Schedules(engine).set_enabled(schedule_id, False)


@router.post("/{schedule_id}/enable")
async def enable_schedule(schedule_id: str, engine: AppEngine) -> ScheduleView:
    """Times that passed during the pause are not made up for."""
    return await Schedules(engine).set_enabled(schedule_id, True)


@router.post("/{schedule_id}/run", status_code=202)
async def run_schedule(schedule_id: str, engine: AppEngine) -> RunSummary:
    """Start a run now, even while paused. 409 if the previous one is still at work."""
    return RunSummary.of(await Schedules(engine).run_now(schedule_id))


@router.delete("/{schedule_id}", status_code=204)
async def delete_schedule(schedule_id: str, engine: AppEngine) -> None:
    """Its runs are kept."""
    await Schedules(engine).delete(schedule_id)


def _worded(schedule: ScheduleView, words: Wording) -> ScheduleView:
    return schedule.model_copy(update={"last_error": _lines(schedule.last_error, words)})


def _lines(errors: str | None, words: Wording) -> str | None:
    return errors and "\n".join(map(words, errors.splitlines()))
