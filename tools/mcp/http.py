"""HTTP answers on which the MCP SDK would hang or end the session, retold as JSON-RPC errors."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import httpx
from mcp.types import JSONRPCError, JSONRPCResponse

UNREADABLE = -31_000
"""Our own error code, for a request that the server took without giving a JSON-RPC answer."""
NEWER_PROTOCOL = (-32_022, -32_020, -32_601)
"""How servers of protocol 2026-07-28 refuse `initialize`: its version, its headers or itself."""
_RATE_LIMITED = -31_001
_EVENT_ID = re.compile(rb"[\r\n]id:")


class RetellingTransport(httpx.AsyncBaseTransport):
    """`streamable` is false for the older SSE transport, where a POST never holds the answer."""

    def __init__(self, client: httpx.AsyncClient, *, streamable: bool) -> None:
        self._client = client
        self._streamable = streamable

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await self._client.send(request, stream=True)
        sent = _object(request.content) if request.method == "POST" else {}
        if self._streamable and "method" in sent and "id" in sent:
            return await _retold(sent, response)
        # Nothing depends on a ping or a notification arriving.
        if (
            response.status_code == 429
            and sent
            and ("id" not in sent or sent.get("method") == "ping")
        ):
            await response.aclose()
            return httpx.Response(202)
        return response

    async def aclose(self) -> None:
        await self._client.aclose()


async def _retold(sent: dict[str, Any], response: httpx.Response) -> httpx.Response:
    status = response.status_code
    if status == 429:
        await response.aclose()
        words = "it answered HTTP 429: too many requests"
        return httpx.Response(200, json=_error(sent, _RATE_LIMITED, words))
    if status == 200 and "event-stream" in response.headers.get("content-type", ""):
        headers = httpx.Headers(response.headers)
        for name in ("content-encoding", "content-length"):
            headers.pop(name, None)
        return httpx.Response(200, headers=headers, stream=_AnsweredStream(sent, response))
    if status == 200:
        answer = _object(await response.aread())
        if str(answer.get("id")) == str(sent["id"]) and _is_answer(answer):
            response.headers["content-type"] = "application/json"
            return response
        words = f"its answer is no JSON-RPC: {' '.join(response.text[:300].split())}"
        return httpx.Response(200, json=_error(sent, UNREADABLE, words))
    if status in (400, 404) and sent["method"] == "initialize":
        # The SDK never reads the body, where a server says which protocol it wants.
        error = _object(await response.aread()).get("error")
        if isinstance(error, dict) and error.get("code") in NEWER_PROTOCOL:
            return httpx.Response(200, json=_error(sent, error["code"], str(error.get("message"))))
    return response


class _AnsweredStream(httpx.AsyncByteStream):
    """Ends with an error. The SDK stops reading at the answer, so it sees that only without one."""

    def __init__(self, sent: dict[str, Any], response: httpx.Response) -> None:
        self._sent = sent
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        resumable, tail = False, b"\n"
        async for block in self._response.aiter_bytes():
            resumable = resumable or bool(_EVENT_ID.search(tail + block))
            tail = (tail + block)[-3:]
            yield block
        if not resumable:
            error = _error(self._sent, UNREADABLE, "its stream ended without an answer")
            yield f"\n\ndata: {json.dumps(error)}\n\n".encode()

    async def aclose(self) -> None:
        await self._response.aclose()


def _is_answer(message: dict[str, Any]) -> bool:
    with suppress(ValueError):
        (JSONRPCError if "error" in message else JSONRPCResponse).model_validate(message)
        return True
    return False


def _error(sent: dict[str, Any], code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": sent["id"], "error": {"code": code, "message": message}}


def _object(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(data), dict):
            return value
    return {}
