"""Keeping within the few requests a second that AMap allows one key."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ...domain.settings import Settings
from ..mcp.connection import Connection
from ..mcp.failures import Garbled, Refused
from ..mcp.results import texts_of

T = TypeVar("T")

# Seconds. A personal key may make three requests a second.
_GAP = 0.35
_RETRY_WAITS = (1.0, 2.0, 4.0)
# Codes 10019 to 10022. The MCP server passes on only their names, which all end alike.
_TOO_FAST = re.compile(r'QPS_HAS_EXCEEDED|"(infocode|errcode)":\s*"?100(19|2[012])\b|HTTP 429')
_TELLING_CHARACTERS = 300

_next_turn: dict[str, float] = {}
"""By key. The limit is the key's, so every run of this process shares it."""


async def paced(key: str, request: Callable[[], Awaitable[T]], text_of: Callable[[T], str]) -> T:
    """Make the request in its turn, and again if AMap says that it came too fast."""
    for wait in _RETRY_WAITS:
        try:
            answer = await _in_turn(key, request)
            if not _TOO_FAST.search(text_of(answer)[:_TELLING_CHARACTERS]):
                return answer
        except (Refused, Garbled) as failure:
            if not _TOO_FAST.search(str(failure)):
                raise
        await asyncio.sleep(wait)
    return await _in_turn(key, request)


async def _in_turn(key: str, request: Callable[[], Awaitable[T]]) -> T:
    now = time.monotonic()
    turn = max(now, _next_turn.get(key, 0))
    _next_turn[key] = turn + _GAP
    await asyncio.sleep(turn - now)
    return await request()


class PacedConnection(Connection):
    """The connection to AMap's MCP server, which both the model's calls and ours take."""

    def __init__(self, settings: Settings, name: str, key: str) -> None:
        super().__init__(settings, name)
        self._key = key

    async def call(self, tool: str, arguments: dict[str, Any], *, repeatable: bool) -> Any:
        call = super().call
        return await paced(
            self._key,
            lambda: call(tool, arguments, repeatable=repeatable),
            lambda raw: "".join(texts_of(raw)),
        )
