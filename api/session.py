"""Signing a browser in: the token is exchanged for a cookie that scripts cannot read."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from ..domain.runs import Wire
from .access import SESSION_PATH, has_token
from .deps import AppEngine
from .errors import problem
from .sign_ins import SESSION_SECONDS, SignedIn, cookie_name

router = APIRouter(tags=["session"])


class SignIn(Wire):
    token: str = Field(max_length=4000, repr=False)


@router.post(SESSION_PATH, status_code=204)
async def sign_in(given: SignIn, request: Request, engine: AppEngine) -> Response:
    """Sets an HttpOnly cookie that stands for HANDIWORK_TOKEN on this origin, for 30 days."""
    settings = engine.settings
    if not has_token(settings, f"Bearer {given.token}"):
        return problem(401, "That is not HANDIWORK_TOKEN.", "token")
    response = Response(status_code=204)
    # Behind a proxy that ends TLS, only the page's own origin shows that it is https.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    if settings.token:
        response.set_cookie(
            cookie_name(settings),
            SignedIn.new().cookie(settings),
            SESSION_SECONDS,
            secure=secure,
            httponly=True,
        )
    return response


@router.delete(SESSION_PATH, status_code=204)
async def sign_out(request: Request, response: Response, engine: AppEngine) -> None:
    """The cookie is refused from now on, and the streams that it opened are closed."""
    if signed_in := SignedIn.of(request, engine.settings):
        await engine.logins.sign_out(signed_in.id, signed_in.expiry * 1000)
    response.delete_cookie(cookie_name(engine.settings), httponly=True)
