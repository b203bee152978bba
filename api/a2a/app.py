"""This application serves the agent card, and JSON-RPC by the SDK's dispatcher."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...runs.engine import Engine
from .card import card_of
from .handler import RunHandler


@asynccontextmanager
async def open_app(engine: Engine) -> AsyncIterator[ASGIApp]:
    dispatcher = JsonRpcDispatcher(request_handler=RunHandler(engine), enable_v0_3_compat=True)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        request, settings = Request(scope, receive), engine.settings
        if request.method == "POST":
            await request.body()  # A body past our limits is refused here, with its own status.
            response = await dispatcher.handle_requests(request)
        else:
            base = settings.link_base if settings.public_url else str(request.base_url).rstrip("/")
            response = JSONResponse(agent_card_to_dict(await card_of(engine, f"{base}/a2a")))
        await response(scope, receive, send)

    yield app
