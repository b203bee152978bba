"""The web UI: its static files, and the routes that were made for it."""

import re
from html import escape
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from ..domain.catalogue import phrase_table
from ..domain.errors import NotFound
from ..runs.demo.site import LASTING_PATH, page_at
from . import conversations, graph, live, previews, session, settings
from .deps import AppEngine

router = APIRouter()
for _module in (session, settings, conversations, previews, graph, live):
    router.include_router(_module.router)

_WEB = Path(__file__).with_name("web")
# Stated here, since the Windows registry often calls a script `text/plain`.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {p.relative_to(_WEB).as_posix(): p for p in _WEB.rglob("*") if p.suffix in _TYPES}
_FILES["lib/arranging.js"] = _WEB.parents[1] / "tools" / "render" / "assets" / "arranging.js"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@router.get("/", include_in_schema=False)
async def shell() -> FileResponse:
    return await static_file("index.html")


@router.get("/ui/words.json", include_in_schema=False)
async def words() -> JSONResponse:
    return JSONResponse(phrase_table("ui"), headers=_HEADERS)


@router.get(LASTING_PATH + "/{page:path}", include_in_schema=False)
async def demo_page(page: str, request: Request, engine: AppEngine) -> HTMLResponse:
    if not (html := page_at(f"/{page}?{request.url.query}")):
        raise NotFound("The UI has no such file.")
    # The site's own links start at its root.
    root = escape(engine.settings.link_base + LASTING_PATH)
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    html = re.sub(r'\b(href|action)="/', lambda link: f'{link[1]}="{root}/', html)
    return HTMLResponse(html, headers={**_HEADERS, "Content-Security-Policy": policy})


@router.get("/ui/{name:path}", include_in_schema=False)
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise NotFound("The UI has no such file.")
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_TYPES[_FILES[name].suffix])
