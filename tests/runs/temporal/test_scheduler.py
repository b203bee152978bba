import asyncio

import pytest
from temporalio.service import RPCError

from handiwork.domain.schedules import ScheduleRequest
from handiwork.runs.schedules.manage import Schedules
from handiwork.runs.temporal.scheduler import TemporalScheduler
from support.product import until


async def test_temporal_starts_a_due_schedule_and_learns_its_next_time(cluster, serve, temporal):
    engine = (await serve()).engine
    scheduler, records = TemporalScheduler(engine), engine.store.schedules
    request = ScheduleRequest(cron="30 9 L 2 *", time_zone="Asia/Shanghai", message="查天气")
    schedule = await records.get((await Schedules(engine).create(request)).id)
    await records.put(schedule.model_copy(update={"next_at": 60_000}))
    queue = engine.services.settings.temporal_task_queue
    handle = temporal.get_schedule_handle(f"{queue}-schedules-{schedule.id}")

    async def moved_on():
        upcoming = (await handle.describe()).info.next_action_times
        return [time.timestamp() * 1000 for time in upcoming[:1]] == [schedule.next_at]

    async def paused():
        return (await handle.describe()).schedule.state.paused

    serving = asyncio.create_task(scheduler.serve())
    try:
        await until(engine.store.runs.find)
        await until(moved_on)
    finally:
        serving.cancel()
        await asyncio.wait([serving])
    assert [run.request.message for run in await engine.store.runs.find()] == ["查天气"]

    await scheduler.sync(schedule.model_copy(update={"next_at": None}))
    await until(paused)
    await scheduler.remove(schedule.id)
    await scheduler.remove(schedule.id)
    with pytest.raises(RPCError):
        await handle.describe()
