"""Limits on request bodies: their size while they arrive, then what their JSON holds."""

import asyncio
import json
import math
import re
from typing import Any

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..domain.files import MAX_UPLOAD_BYTES
from ..llm.nesting import DEEPEST, TOO_DEEP, levels
from .errors import RefusedBody

MAX_JSON_BYTES = 2 * 2**20

# No database column takes half a surrogate pair, and PostgreSQL takes no NUL.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = HTTPConnection(scope).headers
        upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit = MAX_UPLOAD_BYTES if upload else MAX_JSON_BYTES
        allowance = limit + 2**14 * upload  # for the form around the file
        declared, received, body = int(headers.get("content-length", 0)), 0, bytearray()

        def check_size(size: int) -> None:
            if size > allowance:
                raise RefusedBody(413, f"The request's body is over {limit // 2**20} MB.")

        async def limited() -> Message:
            nonlocal received
            check_size(declared)
            if headers.get("content-encoding", "identity").lower() != "identity":
                raise RefusedBody(415, "The request's body is compressed. Send it as it is.")
            message = await receive()
            check_size(received := received + len(message.get("body", b"")))
            if not upload and message["type"] == "http.request":
                body.extend(message.get("body", b""))
                if body and not message.get("more_body"):
                    await asyncio.to_thread(_check_json, body)
            return message

        return await self._app(scope, limited, send)


async def read_ahead(receive: Receive) -> Receive:
    """Read the body now, for a library that would turn its refusal into an error of its own."""
    messages = [await receive()]
    while messages[-1].get("more_body"):
        messages.append(await receive())

    async def again() -> Message:
        return messages.pop(0) if messages else await receive()

    return again


def _check_json(body: bytearray) -> None:
    try:
        data = json.loads(body)
    except RecursionError:
        raise RefusedBody(422, f"body: {TOO_DEEP}") from None
    except ValueError:
        return  # FastAPI says what is wrong with it.
    fields = data if isinstance(data, dict) and not _flaw(list(data)) else {"body": data}
    for field, value in fields.items():
        if flaw := _flaw(value):
            raise RefusedBody(422, f"{field[:100]}: {flaw}", field[:100])


def _flaw(value: Any) -> str | None:
    for depth, level in enumerate(levels(value)):
        if depth > DEEPEST:
            return TOO_DEEP
        for item in level:
            if isinstance(item, str) and (found := _UNSTORABLE.search(item)):
                what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
                return f"holds {what} (\\u{ord(found[0]):04x})"
            if isinstance(item, float) and not math.isfinite(item):
                return "holds a number that is not finite"
    return None
