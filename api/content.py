"""Uploading files, and serving them where they can do no harm."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response, UploadFile

from ..domain.files import safe_name
from ..domain.views import FileView
from ..runs.engine import Engine
from .deps import AppEngine

router = APIRouter(tags=["files"])

# The sandbox gives a page an origin of its own, and nothing here lets it make a request.
_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox "
    "allow-modals; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:; font-src data:; form-action 'none'; "
    "base-uri 'none'"
)
# What came from a site or a user gets no script at all.
_STRICT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@router.post("/api/v1/files", status_code=201)
async def upload_file(file: UploadFile, engine: AppEngine) -> FileView:
    """Store a file. Pass its id in `files` when starting a run, within a day."""
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    stored = await engine.files.upload(name, await file.read())
    return FileView.of(stored, engine.settings.link_base)


@router.get("/content/open/{file_id}", response_class=Response)
async def open_file(file_id: str, engine: AppEngine) -> Response:
    return await _serve(engine, file_id, "inline", None)


@router.get("/content/download/{file_id}", response_class=Response)
async def download_file(
    file_id: str, engine: AppEngine, name: Annotated[str | None, Query(max_length=1000)] = None
) -> Response:
    return await _serve(engine, file_id, "attachment", name)


async def _serve(engine: Engine, file_id: str, disposition: str, name: str | None) -> Response:
    file = await engine.files.get(file_id)
    ours = file.kind == "artifact" and not file.origin
    headers = {
        "Content-Disposition": with_name(disposition, safe_name(name or file.name)),
        "Content-Security-Policy": _POLICY if ours else _STRICT_POLICY,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, max-age=86400",
    }
    return Response(await engine.files.read(file_id), headers=headers, media_type=file.media_type)


def with_name(disposition: str, name: str) -> str:
    """Return a Content-Disposition header, with a plain form of the name for older clients."""
    fallback = "".join(c if c.isascii() and c not in "%;" else "_" for c in name)
    return f"{disposition}; filename=\"{fallback}\"; filename*=UTF-8''{quote(name)}"
