"""Chromium starts in processes of its own, so it can do that while Python imports the engine."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..domain.settings import Settings
from ..tools.browser.chromium import Chromium


@asynccontextmanager
async def browser_ahead(settings: Settings) -> AsyncIterator[Chromium]:
    """Yield a browser for `open_engine`, which is imported by then."""
    chromium = Chromium(settings)

    async def start() -> None:
        if not settings.temporal_address:  # Otherwise a worker's browser does the run.
            with suppress(Exception):  # The run tries again, and reports why it cannot.
                await chromium.start()

    starting = asyncio.create_task(start())
    try:
        await asyncio.to_thread(importlib.import_module, ".opening", __package__)
        yield chromium
    finally:
        starting.cancel()
        await chromium.close()
