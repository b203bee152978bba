"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.routing import Route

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
from .on_demand import OnDemand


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
    mcp, a2a = OnDemand(engine, ".mcp.transports"), OnDemand(engine, ".a2a.app", extra="a2a")
    app.state.protocols = (mcp, a2a)
    app.router.routes += [
        Route("/mcp", mcp, methods=["GET", "POST", "DELETE"]),
        Route("/a2a", a2a, methods=["POST"]),
        Route("/.well-known/agent-card.json", a2a, methods=["GET"]),
    ]

    # The last one added is the outermost: a preflight has no token, and a refusal needs CORS.
    app.add_middleware(BodyLimit)
    app.add_middleware(AccessControl, settings=settings, home=engine)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=allowed_origins(settings),
        allow_methods=["*"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["X-Run-Id", "Content-Disposition", "Mcp-Session-Id"],
    )
    return app


async def close_protocols(app: FastAPI) -> None:
    """End the sessions of MCP's clients, whose streams never end by themselves."""
    for protocol in app.state.protocols:
        await protocol.close()
