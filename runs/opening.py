"""These functions put an engine together from the settings."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from ..domain.settings import Settings
from ..tools.action import Action
from ..tools.browser.chromium import Chromium
from .engine import Engine
from .runner import open_embedded
from .services import open_services
from .temporal import check_cluster


@asynccontextmanager
async def open_engine(
    settings: Settings, actions: Sequence[Action] = (), *, chromium: Chromium | None = None
) -> AsyncIterator[Engine]:
    """Open an engine. `actions` are offered to the tools agent besides its own."""
    open_runner = open_embedded
    if settings.temporal_address:
        check_cluster(settings)
        from .temporal.runner import open_temporal as open_runner
    async with open_services(settings, chromium) as services, open_runner(services) as runner:
        services.actions = actions
        yield Engine(services, runner)


@asynccontextmanager
async def open_worker(settings: Settings) -> AsyncIterator[Engine]:
    """Open an engine that carries out runs from Temporal for as long as it is open."""
    check_cluster(settings)
    from .temporal.runner import open_temporal
    from .temporal.worker import working

    async with (
        open_services(settings) as services,
        open_temporal(services, "worker") as runner,
        working(services, runner),
    ):
        yield Engine(services, runner)
