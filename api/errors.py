"""Our errors as HTTP responses."""

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from ..domain.errors import (
    ActionError,
    Busy,
    ConfigError,
    Conflict,
    HandiworkError,
    InvalidInput,
    ModelError,
    NotFound,
    StorageError,
)
from .wording import Wording

_STATUS: dict[type[Exception], int] = {
    NotFound: 404,
    Conflict: 409,
    InvalidInput: 422,
    ActionError: 422,
    ConfigError: 424,
    ModelError: 424,
    Busy: 429,
    StorageError: 503,
}


class Problem(BaseModel):
    detail: str
    field: str | None = None


class RefusedBody(HTTPException):
    """FastAPI hides the cause of any other error that is raised while it reads a body."""

    def __init__(self, status: int, detail: str, field: str = "body") -> None:
        super().__init__(status, detail)
        self.field = field


class _ProblemResponse(JSONResponse):
    """Its `detail` is put into the caller's words as it is sent."""

    def __init__(self, body: Problem, status: int, headers: dict[str, str]) -> None:
        super().__init__(body.model_dump(), status, headers)
        self._problem = body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        detail, field = self._problem.detail, self._problem.field
        detail = Wording.of(HTTPConnection(scope)).refusal(detail, field)
        self.body = self.render(Problem(detail=detail, field=field).model_dump())
        self.headers["Content-Length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


def problem(status: int, detail: str, field: str | None = None, **headers: str) -> JSONResponse:
    body = Problem(detail=detail.encode(errors="replace").decode(), field=field)
    return _ProblemResponse(body, status, {k.replace("_", "-"): v for k, v in headers.items()})


async def _ours(_: Request, error: Exception) -> JSONResponse:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 400)
    headers = {"Retry_After": "5"} if isinstance(error, Busy) else {}
    return problem(status, str(error), getattr(error, "field", None), **headers)


async def _refused(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RefusedBody)
    return problem(error.status_code, error.detail, error.field)


async def _http(request: Request, error: Exception) -> Response:
    """A large upload is spooled to disk, and FastAPI calls a failure of that a bad body."""
    assert isinstance(error, HTTPException)
    if isinstance(cause := error.__cause__, OSError):
        return problem(503, f"Cannot write the upload to a temporary file: {cause.strerror}.")
    return await http_exception_handler(request, error)


async def _invalid(_: Request, error: Exception) -> JSONResponse:
    """Unlike FastAPI's own answer, this does not echo the input, which may hold a key."""
    assert isinstance(error, RequestValidationError)
    found = [
        (
            "body" if e["type"] == "json_invalid" else ".".join(map(str, e["loc"][1:])) or "body",
            e["msg"].removeprefix("Value error, "),
        )
        for e in error.errors()[:10]
    ]
    return problem(422, "; ".join(f"{field}: {message}" for field, message in found), found[0][0])


def handle_errors(app: FastAPI) -> None:
    app.add_exception_handler(HandiworkError, _ours)
    app.add_exception_handler(HTTPException, _http)
    app.add_exception_handler(RefusedBody, _refused)
    app.add_exception_handler(RequestValidationError, _invalid)
