"""A run's browser over a WebSocket: JPEG frames and its state out, a person's input in."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ..domain.errors import HandiworkError, NotFound
from ..runs.live import View
from ..tools.browser.live import Input
from .deps import AppEngine
from .wording import Worded

router = APIRouter(prefix="/api/v1")


class Steering(BaseModel):
    type: Literal["watch", "take", "release"]
    task: str | None = None


_MESSAGE: TypeAdapter[Steering | Input] = TypeAdapter(
    Annotated[Steering | Input, Field(discriminator="type")]
)


@router.websocket("/runs/{run_id}/browser")
async def live_browser(socket: WebSocket, run_id: str, engine: AppEngine, worded: Worded) -> None:
    try:
        await engine.reader.get(run_id)
    except NotFound:
        return await socket.close(1008)
    await socket.accept()

    async def tell(message: dict[str, Any]) -> None:
        await socket.send_text(json.dumps(message))

    view = engine.live_view(run_id, tell)
    watching = asyncio.create_task(view.watch(socket.send_bytes))
    try:
        with suppress(WebSocketDisconnect):
            while (message := await socket.receive())["type"] != "websocket.disconnect":
                if problem := await _obey(view, message.get("text") or ""):
                    await tell({"type": "error", "detail": worded(problem)})
    finally:
        watching.cancel()
        await asyncio.gather(watching, return_exceptions=True)
        await view.release()
    return None


async def _obey(view: View, text: str) -> str | None:
    """What went wrong, in words that never echo the input."""
    try:
        message = _MESSAGE.validate_json(text)
        if not isinstance(message, Steering):
            await view.send(message)
        elif message.type == "release":
            await view.release()
        else:
            await (view.take if message.type == "take" else view.choose)(message.task)
    except ValidationError as error:
        return f"Not a message of this socket: {error.errors()[0]['type']}."
    except HandiworkError as error:
        return str(error)
    return None
