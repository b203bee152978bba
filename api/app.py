"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from ..runs.engine import Engine
from . import (
    agents,
    content,
    health,
    knowledge,
    manus,
    metrics,
    recipes,
    runs,
    schedules,
    stomp,
    ui,
)
from .access import AccessControl, allowed_origins
from .errors import Problem, handle_errors
from .limits import BodyLimit


def create_app(engine: Engine) -> FastAPI:
    settings = engine.settings
    app = FastAPIOffline(
        title="Handiwork",
        version=version("handiwork"),
        redoc_url=None,
        static_url="/docs/static",
        responses={"4XX": {"model": Problem, "description": "`detail` names the cause."}},
    )
    app.state.engine = engine
    handle_errors(app)
    for module in (runs, content, agents, knowledge, recipes, schedules, manus, stomp, metrics, ui):
        app.include_router(module.router)
    app.include_router(health.router)

    # The last one added is the outermost: a preflight has no token, and a refusal needs CORS.
    app.add_middleware(BodyLimit)
    app.add_middleware(AccessControl, settings=settings, home=engine)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=allowed_origins(settings),
        allow_methods=["*"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["X-Run-Id", "Content-Disposition"],
    )
    return app
