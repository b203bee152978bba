"""Who may call the server: checks of Host, Origin and the token, before any route."""

import base64
import hmac
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ..domain.errors import StorageError
from ..domain.settings import Settings
from ..runs.home import Home
from .errors import problem
from .sign_ins import SignedIn, serve_signed_in

STOMP_PATH = "/bs-dialog-websocket"
SESSION_PATH = "/api/v1/session"

# Following a link to one of these from another site starts no work and tells that site nothing.
_LINKABLE = ("/content/", "/docs")


def allowed_origins(settings: Settings) -> list[str]:
    """A page opened from a local file has the origin `null`."""
    return ["null" if o == "file://" else o.rstrip("/").lower() for o in settings.cors_origins]


class AccessControl:
    def __init__(self, app: ASGIApp, settings: Settings, home: Home) -> None:
        self._app = app
        self._home = home
        self._settings = settings
        public = urlsplit(settings.link_base.lower())
        self._hosts = {"localhost", public.hostname}
        self._public = f"{public.scheme}://{public.netloc}"
        self._origins = {*allowed_origins(settings), self._public}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            sign_in = await self._honour_cookie(scope)
            refusal = self._refusal(HTTPConnection(scope))
        except StorageError as error:
            sign_in, refusal = None, problem(503, str(error))
        if refusal:
            answer = refusal if scope["type"] == "http" else WebSocketClose(1008)
            return await answer(scope, receive, send)
        if sign_in:
            return await serve_signed_in(self._app, self._home, sign_in, scope, receive, send)
        return await self._app(scope, receive, send)

    async def _honour_cookie(self, scope: Scope) -> SignedIn | None:
        """From here on, a signed-in page's request looks like one that carries the token."""
        request, token = HTTPConnection(scope), self._settings.token
        origin = request.headers.get("origin")
        # Other front ends send the token itself: browsers share cookies between a host's ports.
        is_ours = origin is None or origin == self._public or _is_own(request, origin)
        sign_in = SignedIn.of(request, self._settings)
        if not (token and is_ours and sign_in) or _is_open(scope["path"]):
            return None
        if await self._home.logins.is_signed_out(sign_in.id):
            return None
        bearer = (b"authorization", f"Bearer {token.get_secret_value()}".encode())
        scope["headers"] = [bearer, *scope["headers"]]
        return sign_in

    def _refusal(self, request: HTTPConnection) -> Response | None:
        if not self._known_host(request.headers.get("host", "")):
            return problem(403, "Unknown Host. To use this name, set HANDIWORK_PUBLIC_URL.")
        path = request.scope["path"]
        if _is_open(path):
            return None
        if self._from_another_site(request):
            return problem(403, "This Origin is not allowed. Add it to HANDIWORK_CORS_ORIGINS.")
        if path == (STOMP_PATH if request.scope["type"] == "websocket" else SESSION_PATH):
            return None  # these ask for the token themselves
        if not has_token(self._settings, request.headers.get("authorization", "")):
            detail = "Send HANDIWORK_TOKEN as `Authorization: Bearer …`."
            # Basic makes a browser that follows an artifact's link ask for the token.
            scheme = (
                "Basic" if path.startswith(_LINKABLE) and not _is_embedded(request) else "Bearer"
            )
            return problem(401, detail, WWW_Authenticate=f'{scheme} realm="Handiwork"')
        return None

    def _known_host(self, header: str) -> bool:
        """A hostile page can point its own name at loopback, but it cannot pose as an address."""
        if not self._settings.on_loopback:
            return True  # any name may lead here, and the token does the guarding
        try:
            host = urlsplit(f"//{header}").hostname or ""
            return host in self._hosts or bool(ip_address(host))
        except ValueError:
            return False

    def _from_another_site(self, request: HTTPConnection) -> bool:
        headers = request.headers
        if (origin := headers.get("origin")) is not None:
            return not (_is_own(request, origin) or origin in self._origins or "*" in self._origins)
        # Images, scripts and links carry no Origin.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return foreign and not request.scope["path"].startswith(_LINKABLE)


def _is_open(path: str) -> bool:
    """The UI's own files hold no data."""
    return path in ("/healthz", "/") or path.startswith("/ui/")


def _is_own(request: HTTPConnection, origin: str) -> bool:
    return origin.partition("://")[2] == request.headers.get("host")


def _is_embedded(request: HTTPConnection) -> bool:
    return request.headers.get("sec-fetch-dest") in ("image", "iframe", "empty")


def has_token(settings: Settings, authorization: str) -> bool:
    if settings.token is None:
        return True
    scheme, _, credentials = authorization.partition(" ")
    given = credentials.strip().encode()
    if scheme.lower() == "basic":
        with suppress(ValueError):
            given = base64.b64decode(given).partition(b":")[2]
    return hmac.compare_digest(given, settings.token.get_secret_value().encode())
