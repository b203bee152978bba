"""AMap's two doors, its MCP server and its REST services. The key never leaves this module."""

import json
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx

from ...domain.errors import ActionError, ConfigError
from ...domain.settings import Settings
from ...domain.settings.connectors import McpServer
from ..mcp import McpServers
from ..mcp.redaction import redact
from ..mcp.results import texts_of
from ..net.fetch import service_client
from .pacing import PacedConnection, paced

_SECONDS = 15
# Every tool looks something up or makes a link, but few of the names say so.
_READ_ONLY = [
    "maps_geo",
    "maps_regeocode",
    "maps_ip_location",
    "maps_distance",
    "maps_bicycling",
    "maps_direction_*",
    "maps_search_detail",
    "maps_schema_*",
]


class Amap:
    def __init__(self, settings: Settings) -> None:
        if not settings.amap_key:
            raise ConfigError("Maps need an AMap Web Service key in HANDIWORK_AMAP_KEY.")
        self._settings = settings
        self._key = settings.amap_key.get_secret_value().strip()
        self._rest_url = settings.amap_rest_url.rstrip("/")
        url = settings.amap_mcp_url
        url += f"{'&' if '?' in url else '?'}key={quote(self._key, safe='')}"
        server = McpServer(url=url, read_only=_READ_ONLY, timeout=30)
        settings = settings.model_copy(update={"mcp_servers": {"amap": server}})
        self.servers = McpServers(settings)
        self.servers.connections["amap"] = PacedConnection(settings, "amap", self._key)

    async def tool(self, name: str, **arguments: str) -> dict[str, Any]:
        """The JSON answer of an MCP tool. Raises ActionError."""
        try:
            raw = await self.servers.connections["amap"].call(name, arguments, repeatable=True)
        except ActionError as error:
            raise ActionError(f"AMap's {name} failed: {error}") from None
        text = self._hidden("".join(texts_of(raw)))
        if raw.get("isError") or (answer := _object(text)) is None:
            raise ActionError(f"AMap's {name} failed: {text[:300]}")
        return answer

    async def data(self, path: str, **parameters: str) -> dict[str, Any]:
        """The JSON answer of a REST service. Raises ActionError."""
        answer = _object(await self.body(path, **parameters))
        if answer is None:
            raise ActionError(f"AMap's {path} did not answer with JSON")
        return answer

    async def body(self, path: str, **parameters: str) -> bytes:
        url = f"{self._rest_url}{path}"
        try:
            async with service_client(self._settings, url) as client:
                query = {**parameters, "key": self._key}
                get = partial(client.get, url, params=query, timeout=_SECONDS)
                response = await paced(self._key, get, _start_of)
        except httpx.HTTPError as error:
            cause = self._hidden(f"{type(error).__name__}: {error}")
            raise ActionError(f"AMap's {path} cannot be reached ({cause})") from None
        if not response.is_success:
            raise ActionError(f"AMap's {path} answered HTTP {response.status_code}")
        # A refusal comes with status 200: as `status` in version 3, as `errcode` in version 4.
        answer = _object(response.content) or {}
        if str(answer.get("status", 1)) != "1" or str(answer.get("errcode", 0)) != "0":
            cause = self._hidden(str(answer.get("info") or answer.get("errmsg")))
            raise ActionError(f"AMap's {path} refused: {cause}")
        return response.content

    def address_of(self, path: str, **parameters: str) -> str:
        """The address of a REST request as it may be stored: without the key."""
        return str(httpx.URL(f"{self._rest_url}{path}", params=parameters).copy_with(userinfo=b""))

    def _hidden(self, text: str) -> str:
        return redact(text, [self._key])


def text_of(value: Any) -> str:
    """AMap writes a missing string as []."""
    return str(value) if isinstance(value, str | int | float) else ""


def records_of(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def part_of(record: dict[str, Any], key: str) -> dict[str, Any]:
    return record[key] if isinstance(record.get(key), dict) else {}


def _start_of(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {response.content[:300].decode('latin-1')}"


def _object(text: str | bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
