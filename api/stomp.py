"""STOMP over WebSocket: one conversation for each connection."""

import asyncio
import json
import uuid
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError

from ..domain.errors import HandiworkError
from ..domain.events import Event
from ..domain.runs import RunRequest, Text
from ..runs.engine import Engine
from .access import STOMP_PATH, has_token
from .deps import AppEngine
from .dialog import converse, is_outcome, is_progress
from .frames import Frame, FrameError, FrameReader

router = APIRouter()

_INBOX, _OUTBOX = "/app/enhanced-dialog", "/user/queue/dialog"
_VERSIONS = ("1.2", "1.1", "1.0")
_CONNECT_SECONDS = 10


class _Said(BaseModel):
    type: Literal["user"] = "user"
    text: Text


@router.websocket(STOMP_PATH)
async def stomp(socket: WebSocket, engine: AppEngine) -> None:
    protocols = [f"v{version.replace('.', '')}.stomp" for version in _VERSIONS]
    await socket.accept(next((p for p in protocols if p in socket.scope["subprotocols"]), None))
    session = _Session(socket, engine)
    with suppress(WebSocketDisconnect):
        try:
            await session.serve()
        except (FrameError, TimeoutError) as error:
            await session.send(Frame("ERROR", {"message": str(error) or "CONNECT did not come."}))
        await socket.close()


class _Session:
    def __init__(self, socket: WebSocket, engine: Engine) -> None:
        self._socket, self._engine = socket, engine
        self._id = f"stomp_{uuid.uuid4().hex}"
        self._connected = False
        self._subscriptions: set[str] = set()
        self._said: asyncio.Queue[bytes] = asyncio.Queue(20)

    async def send(self, frame: Frame) -> None:
        await self._socket.send_text(frame.encode().decode())

    async def serve(self) -> None:
        reader, talking = FrameReader(), asyncio.create_task(self._talk())
        try:
            while True:
                async with asyncio.timeout(None if self._connected else _CONNECT_SECONDS):
                    message = await self._socket.receive()
                if message["type"] == "websocket.disconnect":
                    raise WebSocketDisconnect
                for frame in reader.feed(
                    message.get("bytes") or (message.get("text") or "").encode()
                ):
                    await self._handle(frame)
                    if "receipt" in frame.headers:
                        await self.send(Frame("RECEIPT", {"receipt-id": frame.headers["receipt"]}))
                    if frame.command == "DISCONNECT":
                        return
        finally:
            talking.cancel()  # the run itself goes on

    async def _handle(self, frame: Frame) -> None:
        destination = frame.headers.get("destination")
        match frame.command:
            case "CONNECT" | "STOMP":
                await self._connect(frame.headers)
            case _ if not self._connected:
                raise FrameError("Send CONNECT first.")
            case "SUBSCRIBE" if destination == _OUTBOX:
                self._subscriptions.add(frame.headers.get("id", "0"))
            case "UNSUBSCRIBE":
                self._subscriptions.discard(frame.headers.get("id", "0"))
            case "SEND" if destination != _INBOX:
                raise FrameError(f"The only destination is {_INBOX}.")
            case "SEND" if self._said.full():
                raise FrameError("Too many messages are waiting.")
            case "SEND":
                self._said.put_nowait(frame.body)

    async def _connect(self, headers: dict[str, str]) -> None:
        """A page cannot set a WebSocket's HTTP headers, so the token may come in this frame."""
        given = (
            self._socket.headers.get("authorization", ""),
            headers.get("Authorization", ""),
            f"Bearer {headers.get('passcode', '')}",
        )
        if not any(has_token(self._engine.settings, value) for value in given):
            raise FrameError("Send HANDIWORK_TOKEN as the passcode.")
        accepted = headers.get("accept-version", "1.0").split(",")
        version = next((v for v in _VERSIONS if v in accepted), "1.0")
        self._connected = True
        await self.send(
            Frame("CONNECTED", {"version": version, "heart-beat": "0,0", "session": self._id})
        )

    async def _talk(self) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                try:
                    await self._answer(_Said.model_validate_json(await self._said.get()).text)
                except ValidationError as error:
                    problem = error.errors()[0]["msg"]
                    await self._say(f'Send {{"type": "user", "text": "…"}}. {problem}.')
                except HandiworkError as error:
                    await self._say(str(error))

    async def _answer(self, text: str) -> None:
        run = await converse(self._engine, RunRequest(message=text, session_id=self._id))
        async for logged in self._engine.reader.follow(run.id, run.last_seq):
            event = logged.parse()
            if links := self._links(event):
                await self._say(event.data.get("name") or event.content, **links)
            elif is_progress(event) or is_outcome(event):
                await self._say(event.content)

    def _links(self, event: Event) -> dict[str, str]:
        base, data = f"{self._engine.settings.link_base}/content", event.data
        if "screenshot" in data:
            return {"imageUrl": f"{base}/open/{data['screenshot']}"}
        if event.sub_type != "artifact":
            return {}
        image = {"imageUrl": data["url"]} if data["mediaType"].startswith("image/") else {}
        return {"openUrl": data["url"], "fileUrl": f"{base}/download/{data['id']}", **image}

    async def _say(self, text: str, **links: str) -> None:
        message = {
            "type": "server",
            "text": text,
            "imageUrl": None,
            "fileUrl": None,
            "openUrl": None,
        }
        body = json.dumps(message | links, ensure_ascii=False).encode()
        for subscription in list(self._subscriptions):
            headers = {
                "destination": _OUTBOX,
                "subscription": subscription,
                "message-id": uuid.uuid4().hex,
                "content-type": "application/json",
            }
            await self.send(Frame("MESSAGE", headers, body))
