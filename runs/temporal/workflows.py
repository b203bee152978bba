"""The workflows are for runs that need a worker, and for due schedules. Payloads hold only ids."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

ATTEMPT = "attempt"
TICK = "tick"

_NO_LIMIT = timedelta(days=365)
_PICK_UP = timedelta(seconds=3)


@dataclass
class Job:
    run_id: str
    takeover_seconds: float


@dataclass
class Parked:
    """This says which worker holds a waiting run's browser, and for how long."""

    task_queue: str
    seconds: float


@workflow.defn(name="run")
class RunWorkflow:
    """Each run has one workflow, so its attempts never overlap. A resume wakes or restarts it."""

    def __init__(self) -> None:
        self._woken = False

    @workflow.signal
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, job: Job) -> None:
        parked = None
        while True:
            self._woken = False
            parked = await _attempt(job, parked)
            if parked and parked.seconds:
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=parked.seconds)
            if not self._woken:
                return


async def _attempt(job: Job, parked: Parked | None) -> Parked | None:
    """Give the attempt to the worker with the run's browser if it answers, or else to any."""

    async def on(queue: str | None, pick_up: timedelta | None, tries: int) -> Parked | None:
        return await workflow.execute_activity(
            ATTEMPT,
            job.run_id,
            result_type=Parked | None,  # pyright: ignore[reportArgumentType]
            task_queue=queue,
            schedule_to_start_timeout=pick_up,
            start_to_close_timeout=_NO_LIMIT,
            heartbeat_timeout=timedelta(seconds=job.takeover_seconds),
            retry_policy=RetryPolicy(
                maximum_attempts=tries, maximum_interval=timedelta(seconds=15)
            ),
        )

    if parked:
        with suppress(ActivityError):
            return await on(parked.task_queue, _PICK_UP, tries=1)
    return await on(None, None, tries=0)


@workflow.defn(name="schedule")
class TickWorkflow:
    @workflow.run
    async def run(self, schedule_id: str) -> None:
        await workflow.execute_activity(
            TICK,
            schedule_id,
            start_to_close_timeout=timedelta(minutes=1),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=15)),
        )
