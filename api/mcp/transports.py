"""The MCP server speaks Streamable HTTP, or standard input and output."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from ...runs.engine import Engine
from ..limits import read_ahead
from .server import HandiworkServer


@asynccontextmanager
async def open_app(engine: Engine) -> AsyncIterator[ASGIApp]:
    """The token, Host and Origin are checked before a request comes here, as for any route."""
    server = HandiworkServer(engine, is_local=False)
    sessions = StreamableHTTPSessionManager(server)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await sessions.handle_request(scope, await read_ahead(receive), send)

    async with sessions.run(), server.following_recipes():
        yield app


async def serve_stdio(engine: Engine) -> None:
    """Serve until the client closes the input."""
    server = HandiworkServer(engine, is_local=True)
    async with stdio_server() as (reading, writing), server.following_recipes():
        await server.run(reading, writing, server.create_initialization_options())
