"""This module opens the engine and the application, and runs a server's background work."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sse_starlette.sse import AppStatus

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from ..runs.engine import Engine
from ..runs.opening import open_engine
from ..runs.retention import prune_hourly
from ..runs.schedules.opening import serve_schedules
from ..tools.browser.finder import check_browser
from .app import close_protocols, create_app
from .starting import Starting

log = logging.getLogger(__name__)


@asynccontextmanager
async def running(
    settings: Settings, door: Starting, serving: asyncio.Task[None]
) -> AsyncIterator[None]:
    """Put the application behind `door`. On leaving, stop its runs and wait for `serving`."""
    async with open_engine(settings) as engine:
        app = create_app(engine)
        await engine.reader.settle_all()
        if settings.resume_at_start:
            await engine.resume_interrupted()
        # Streams stay open while runs wind down, so that each ends with its `complete`.
        AppStatus.disable_automatic_graceful_drain()
        pruning = asyncio.create_task(prune_hourly(engine))
        scheduling = asyncio.create_task(serve_schedules(engine))
        door.open(app)
        await _get_ready(engine)
        log.info("Handiwork is at %s (the API is described at /docs)", settings.link_base)
        yield
        pruning.cancel()
        scheduling.cancel()
        await asyncio.wait([scheduling])
        await engine.stop()
        await close_protocols(app)
        await serving


async def _get_ready(engine: Engine) -> None:
    """The server starts without a model or a browser, but says at once what is missing."""
    try:
        await engine.warm_up()
    except ConfigError as error:
        log.warning("%s", error)
    gc.freeze()  # so that full collections skip the imported libraries
    try:
        await check_browser(engine.settings)
    except ConfigError as error:
        log.warning("%s", error)
