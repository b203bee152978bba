"""These functions choose who keeps time, and keep schedules going in a server."""

import asyncio

from ..engine import Engine
from .outbox import Outbox
from .timing import EmbeddedScheduler, Scheduler, poll


def scheduler_for(engine: Engine) -> Scheduler:
    if engine.services.settings.temporal_address:
        from ..temporal.scheduler import TemporalScheduler

        return TemporalScheduler(engine)
    return EmbeddedScheduler(engine)


async def serve_schedules(engine: Engine) -> None:
    """Start due runs and call webhooks until cancelled, whoever keeps the time."""
    outbox = Outbox(engine.services.settings, engine.store)
    await asyncio.gather(scheduler_for(engine).serve(), poll(outbox.send_due, "call webhooks"))
