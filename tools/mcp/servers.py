"""A run's MCP servers."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ...domain.errors import ActionError
from ...domain.settings import Settings
from ..action import Action
from .catalogue import Catalogue
from .connection import Connection
from .names import aliases
from .risk import listed
from .tool import Tool


class McpServers:
    """One per run. Making one is free: the servers start when their actions are first wanted."""

    def __init__(self, settings: Settings, callers: Sequence[str] = ()) -> None:
        self._settings = settings
        self.connections = {
            name: Connection(settings, name, callers)
            for name, server in settings.mcp_servers.items()
            if not server.disabled
        }
        self.problems: list[str] = []
        """Servers that did not start and tools set aside, once `actions` has returned."""
        self._catalogue: Catalogue | None = None
        self._loading = asyncio.Lock()

    async def actions(self) -> Sequence[Action]:
        async with self._loading:
            if self._catalogue is None:
                loaded = await asyncio.gather(*map(self._load, self.connections.values()))
                tools = [tool for found, _ in loaded for tool in found]
                budget = self._settings.mcp_tool_tokens
                self._catalogue = await asyncio.to_thread(Catalogue, tools, budget)
                self.problems += [problem for _, problems in loaded for problem in problems]
            return self._catalogue.actions

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self.connections.values()))

    async def _load(self, connection: Connection) -> tuple[list[Tool], list[str]]:
        try:
            listings = await connection.list_tools()
        except ActionError as error:
            return [], [f"The MCP server {connection.name} could not start: {error}"]
        return await asyncio.to_thread(self._tools, connection, listings)

    def _tools(self, connection: Connection, listings: list[Any]) -> tuple[list[Tool], list[str]]:
        server, wanted = connection.name, connection.server.tools
        named = [t for t in listings if isinstance(t, dict) and isinstance(t.get("name"), str)]
        by_name = {listing["name"]: listing for listing in named}
        tools: list[Tool] = []
        problems = [
            f"The MCP server {server} has no tool named {pattern}."
            for pattern in wanted or []
            if not any(listed(name, [pattern]) for name in by_name)
        ]
        if len(named) < len(listings):
            problems.append(f"A tool of the MCP server {server} is set aside: it has no name.")
        for name, alias in aliases(server, self._settings.mcp_servers, by_name).items():
            try:
                if wanted is None or listed(name, wanted):
                    tools.append(Tool.of(connection, by_name[name], alias))
            except ValueError as error:
                problems.append(
                    f"The tool {name} of the MCP server {server} is set aside: {error}."
                )
        return tools, problems
