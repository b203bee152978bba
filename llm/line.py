"""A connection that is made on first use, off the event loop."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from .endpoint import Endpoint
from .local.server import acquire, release

if TYPE_CHECKING:
    from .connection import Connection


class Line:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._connections: dict[str | None, Connection] = {}
        """These go by key, because a local server has a new one each time it starts."""
        self._opening = asyncio.Lock()

    async def warm_up(self) -> None:
        """A local model is only set going, since its download can take an hour."""
        if self._endpoint.launch:
            acquire(self._endpoint.launch, self)
        else:
            await self.open()

    async def open(self) -> "Connection":
        endpoint = self._endpoint
        if endpoint.launch:
            server = acquire(endpoint.launch, self)
            endpoint = replace(endpoint, base_url=await server.address(), key=server.key)
        async with self._opening:
            if endpoint.key not in self._connections:
                self._connections[endpoint.key] = await asyncio.to_thread(self._connect, endpoint)
            return self._connections[endpoint.key]

    async def aclose(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].aclose()
        if self._endpoint.launch:
            await asyncio.to_thread(release, self._endpoint.launch, self)

    def _connect(self, endpoint: Endpoint) -> "Connection":
        # Importing LangChain and the SDK takes seconds.
        from .connection import Connection

        return Connection(endpoint, self._timeout)
