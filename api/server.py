"""Serving the application until told to stop."""

import asyncio
import gc
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from sse_starlette.sse import AppStatus

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from ..runs.engine import Engine
from ..runs.opening import open_engine
from ..runs.retention import prune_hourly
from ..runs.schedules.opening import serve_schedules
from ..tools.browser.finder import check_browser
from .access import require_token_beyond_loopback
from .app import close_protocols, create_app
from .listener import listen

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Unlike uvicorn's own, this does not raise the signal again before we have tidied up."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield


async def serve(settings: Settings) -> None:
    require_token_beyond_loopback(settings)
    with listen(settings) as listener:
        async with open_engine(settings) as engine:
            app = create_app(engine)
            config = uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                lifespan="off",
                timeout_graceful_shutdown=8,
            )
            server = _Server(config)
            await engine.reader.settle_all()
            if settings.resume_at_start:
                await engine.resume_interrupted()
            # Streams stay open while runs wind down, so that each ends with its `complete`.
            AppStatus.disable_automatic_graceful_drain()
            pruning = asyncio.create_task(prune_hourly(engine))
            scheduling = asyncio.create_task(serve_schedules(engine))
            serving = asyncio.create_task(server.serve([listener]))
            await _get_ready(engine)
            log.info("Handiwork is at %s (the API is described at /docs)", settings.link_base)
            while not server.should_exit and not serving.done():  # noqa: ASYNC110 (set by a signal)
                await asyncio.sleep(0.1)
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
