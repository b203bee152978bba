"""A sign-in is a signed cookie that stands for the token until it expires or is ended."""

import asyncio
import hmac
import secrets
import time
from contextlib import suppress
from typing import NamedTuple, Self

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..domain.errors import StorageError
from ..domain.settings import Settings
from ..runs.home import Home

SESSION_SECONDS = 30 * 86400
_CHECK_SECONDS = 0.5


def cookie_name(settings: Settings) -> str:
    """With the port, so that two servers on one host do not sign each other out."""
    return f"handiwork_{settings.port}"


class SignedIn(NamedTuple):
    id: str
    """This is the expiry in seconds, and after a hyphen what tells it from other browsers'."""

    @classmethod
    def new(cls) -> Self:
        return cls(f"{int(time.time()) + SESSION_SECONDS}-{secrets.token_hex(8)}")

    @classmethod
    def of(cls, request: HTTPConnection, settings: Settings) -> Self | None:
        """Return the request's sign-in if it is genuine and has not expired."""
        given = request.cookies.get(cookie_name(settings), "")
        found = cls(given.partition(".")[0])
        genuine = given.isascii() and hmac.compare_digest(given, found.cookie(settings))
        return found if settings.token and genuine and found.expiry > time.time() else None

    @property
    def expiry(self) -> int:
        return int(self.id.partition("-")[0])

    def cookie(self, settings: Settings) -> str:
        """It is signed with the token, so it outlives a restart and ends when the token changes."""
        key = settings.token.get_secret_value().encode() if settings.token else b""
        return f"{self.id}.{hmac.new(key, f'session {self.id}'.encode(), 'sha256').hexdigest()}"


async def serve_signed_in(
    app: ASGIApp, home: Home, sign_in: SignedIn, scope: Scope, receive: Receive, send: Send
) -> None:
    """Answer so that nothing outlasts the sign-in: no cached copy, and no open stream."""
    streaming = asyncio.Event()

    async def watched(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if headers.get("content-type", "").startswith("text/event-stream"):
                streaming.set()
            else:
                headers["Cache-Control"] = "no-store"
        elif message["type"] == "websocket.accept":
            streaming.set()
        await send(message)

    async def cut_off(deadline: asyncio.Timeout) -> None:
        await streaming.wait()
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            with suppress(StorageError):
                if await home.logins.is_signed_out(sign_in.id):
                    return deadline.reschedule(0)

    deadline = asyncio.timeout(None)
    watching = asyncio.create_task(cut_off(deadline))
    try:
        async with deadline:
            await app(scope, receive, watched)
    except TimeoutError:
        if not deadline.expired():
            raise
        closing = {"type": "websocket.close", "code": 1008}
        await send({"type": "http.response.body"} if scope["type"] == "http" else closing)
    finally:
        watching.cancel()
