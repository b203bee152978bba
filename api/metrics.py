"""Prometheus metrics: a route of the server, and a small server of their own for a worker."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import get_args

import uvicorn
from fastapi import APIRouter, FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, generate_latest

from ..domain.runs import Status
from ..runs.engine import Engine
from . import health
from .access import AccessControl
from .deps import AppEngine
from .listener import listen

router = APIRouter(tags=["server"])

_RUNS = Gauge("handiwork_runs", "Runs in the database.", ["status"])
_HELD = Gauge("handiwork_runs_held", "Runs, working or waiting, that this process holds open.")


@router.get("/metrics", response_class=Response)
async def metrics(engine: AppEngine) -> Response:
    """In Prometheus's text format."""
    counts = await engine.reader.counts()
    for status in get_args(Status):
        _RUNS.labels(status).set(counts[status])
    _HELD.set(engine.held_runs)
    return Response(await asyncio.to_thread(generate_latest), media_type=CONTENT_TYPE_LATEST)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the worker's to handle."""
        yield


@asynccontextmanager
async def serving_metrics(engine: Engine) -> AsyncIterator[None]:
    """`/metrics` and `/healthz` alone, under the same access rules as on the server."""
    settings = engine.settings
    app = FastAPI(openapi_url=None)
    app.state.engine = engine
    app.include_router(router)
    app.include_router(health.router)
    app.add_middleware(AccessControl, settings=settings, home=engine)
    server = _Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
    with listen(settings) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving
