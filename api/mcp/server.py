"""This class answers MCP's requests, whichever transport brings them."""

import asyncio
import base64
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

import anyio
from mcp import McpError, types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from pydantic import AnyUrl

from ...domain.callers import RunReport
from ...domain.errors import HandiworkError, NotFound, StorageError
from ...domain.views import RecipeSummary
from ...runs.engine import Engine
from .approvals import Approvals
from .calls import ToolCall
from .tools import fixed_tools, recipe_tool

_FILE = "handiwork://files/"
_RESOURCE_NOT_FOUND = -32_002
_POLL_SECONDS = 2


class HandiworkServer(Server[Approvals, Any]):
    """`is_local` says that the client is on this machine, and so can open a file by its path."""

    def __init__(self, engine: Engine, *, is_local: bool) -> None:
        super().__init__("handiwork", version("handiwork"), lifespan=self._session)
        self._engine = engine
        self._is_local = is_local
        self._listed: dict[Approvals, tuple[ServerSession, object]] = {}
        """This holds the state of the recipes as each session last heard of it."""
        # The SDK's decorators would check arguments against a list of tools that may be stale.
        self.request_handlers |= {
            types.ListToolsRequest: self._list_tools,
            types.CallToolRequest: self._call_tool,
            types.ListResourcesRequest: self._list_resources,
            types.ListResourceTemplatesRequest: self._list_templates,
            types.ReadResourceRequest: self._read_resource,
        }
        if not logging.getLogger(__name__).isEnabledFor(logging.DEBUG):
            logging.getLogger("mcp.server").setLevel(logging.WARNING)  # It logs every request.

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    @asynccontextmanager
    async def following_recipes(self) -> AsyncIterator[None]:
        """Tell clients when the recipes change. Any process may change them, so this polls."""
        task = asyncio.create_task(self._follow_recipes())
        try:
            yield
        finally:
            task.cancel()

    async def _follow_recipes(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(StorageError):
                now = await self._engine.recipes.revision() if self._listed else None
                for key, (session, heard) in list(self._listed.items()):
                    if heard != now and key in self._listed:
                        self._listed[key] = (session, now)
                        gone = (anyio.ClosedResourceError, anyio.BrokenResourceError)
                        with suppress(*gone), anyio.move_on_after(_POLL_SECONDS):
                            await session.send_tool_list_changed()

    @asynccontextmanager
    async def _session(self, _: Any) -> AsyncIterator[Approvals]:
        approvals = Approvals(self._engine)
        try:
            yield approvals
        finally:
            approvals.close()
            self._listed.pop(approvals, None)

    async def _list_tools(self, _: types.ListToolsRequest) -> types.ServerResult:
        context, recipes = self.request_context, self._engine.recipes
        self._listed[context.lifespan_context] = (context.session, await recipes.revision())
        tools = fixed_tools() + [
            recipe_tool(s.recipe, RecipeSummary.of(s), read_only=recipes.only_reads(s.recipe))
            for s in await recipes.all()
        ]
        return types.ServerResult(types.ListToolsResult(tools=tools))

    async def _call_tool(self, request: types.CallToolRequest) -> types.ServerResult:
        call = ToolCall(self._engine, self.request_context, is_local=self._is_local)
        try:
            result = await call.result(request.params.name, request.params.arguments or {})
        except HandiworkError as error:
            refusal = types.TextContent(type="text", text=str(error))
            return types.ServerResult(types.CallToolResult(content=[refusal], isError=True))
        report = result if isinstance(result, RunReport) else None
        links = [
            types.ResourceLink(
                type="resource_link",
                uri=AnyUrl(_FILE + file.id),
                name=file.name,
                mimeType=file.media_type,
                size=file.size,
            )
            for file in (report.files if report and self._takes_links() else ())
        ]
        text = types.TextContent(type="text", text=result.model_dump_json(by_alias=True))
        return types.ServerResult(
            types.CallToolResult(
                content=[text, *links],
                structuredContent=result.model_dump(mode="json", by_alias=True),
                isError=bool(report and report.status == "failed"),
            )
        )

    def _takes_links(self) -> bool:
        """A client of an older protocol refuses a whole result that holds a link."""
        client = self.request_context.session.client_params
        return bool(client and str(client.protocolVersion) >= "2025-06-18")

    async def _list_resources(self, _: types.ListResourcesRequest) -> types.ServerResult:
        """A file is found through the result of its run."""
        return types.ServerResult(types.ListResourcesResult(resources=[]))

    async def _list_templates(self, _: types.ListResourceTemplatesRequest) -> types.ServerResult:
        template = types.ResourceTemplate(name="A run's file", uriTemplate=_FILE + "{id}")
        return types.ServerResult(types.ListResourceTemplatesResult(resourceTemplates=[template]))

    async def _read_resource(self, request: types.ReadResourceRequest) -> types.ServerResult:
        uri = request.params.uri
        try:
            file = await self._engine.files.get(str(uri).removeprefix(_FILE))
            blob = base64.b64encode(await self._engine.files.read(file.id)).decode()
        except NotFound as error:
            raise McpError(types.ErrorData(code=_RESOURCE_NOT_FOUND, message=str(error))) from None
        content = types.BlobResourceContents(uri=uri, mimeType=file.media_type, blob=blob)
        return types.ServerResult(types.ReadResourceResult(contents=[content]))
