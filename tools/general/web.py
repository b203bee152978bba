"""Pages and files from the web, without the browser."""

import asyncio
import re
from pathlib import PurePosixPath

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ...domain.files import safe_name
from ..action import action
from ..data.documents import Document
from ..data.files.formats import MOST_BYTES
from ..environment import Environment
from ..files.names import checked_name, describe, free_name
from ..files.pictures import read_picture
from ..files.text import is_text, masked
from ..net.busy import SiteRefused, seconds_to_wait
from ..net.fetch import Fetched, fetch
from ..scope import Scope

_HTML = ("text/html", "application/xhtml+xml")
_PICTURES = {
    ".jpg": "jpg", ".jpeg": "jpg", ".png": "png", ".gif": "gif", ".webp": "webp",
    ".avif": "avif", ".bmp": "bmp",
}  # fmt: skip
_NEVER_A_PAGE = (".pdf", ".zip", ".xlsx", ".docx", ".pptx", ".csv", ".json", *_PICTURES)
_MOST_PAGE_BYTES = 10_000_000
_DOWNLOAD_SECONDS = 120
_THIN_PAGE_CHARACTERS = 200


@action(reads_only=True)
async def fetch_page(environment: Environment, url: str) -> ActionResult:
    """A page or PDF as Markdown. No scripts, no login."""
    scope = environment.scope
    response = await _get(scope, url)
    document = await asyncio.to_thread(_document, response)
    record = await asyncio.to_thread(document.record)
    moved_from = "" if url == response.url else f"\n{url}"
    await scope.workspace.snapshot("page", response.url, document.title, record + moved_from)
    lines = [document.title, response.url, "", document.markdown or document.text or "(No text.)"]
    if len(document.text) < _THIN_PAGE_CHARACTERS and re.search(rb"(?i)<script", response.data):
        lines.append("\n(Its scripts may add more, which only the browser agent can see.)")
    return ActionResult(text="\n".join(lines).strip())


@action(reads_only=True)
async def download_file(environment: Environment, url: str, name: str = "") -> ActionResult:
    scope = environment.scope
    name = name and checked_name(name)
    response = await _get(scope, url, _DOWNLOAD_SECONDS)
    name = name or safe_name(response.name)
    try:
        name, about = await asyncio.to_thread(_checked, response, name)
    except ActionError as error:
        raise ActionError(f"{response.url} was not saved: {error}.") from None
    origin = scope.secrets.mask(response.url)
    name = await free_name(scope.workspace, name, origin)
    data = await asyncio.to_thread(masked, response.data, scope.secrets.mask)
    # A suffix that the store knows says more than the octet-stream that many servers send.
    known = PurePosixPath(name).suffix.lower() in _NEVER_A_PAGE
    file = await scope.workspace.save_file(
        name, data, "download", media_type=None if known else response.media_type, origin=origin
    )
    await scope.workspace.snapshot("file", origin, name, url)
    return ActionResult(text=f"Saved {describe(file)}.{about}", files=[file.id])


async def read_page(scope: Scope, url: str) -> Document:
    return await asyncio.to_thread(_document, await _get(scope, url))


async def _get(scope: Scope, url: str, seconds: float = 30) -> Fetched:
    url = url.strip()
    if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?]|$)", url):
        url = f"https://{url}"
    response = await fetch(scope.guard, url, max_bytes=MOST_BYTES, timeout=seconds)
    if not 200 <= response.status < 300:
        refused = response.status in (401, 403, 412, 429)
        hint = " The browser agent, which has the user's logins, may get it." if refused else ""
        problem = f"{response.url} answered HTTP {response.status}.{hint}"
        raise SiteRefused(problem, response.status, seconds_to_wait(response.retry_after))
    return response


def _document(response: Fetched) -> Document:
    if response.data.startswith(b"%PDF-"):
        try:
            return Document.from_pdf(response.data, response.url, response.name)
        except ActionError as error:
            raise ActionError(f"Cannot read {response.url}: {error}.") from None
    if is_text(response.data) and len(response.data) > _MOST_PAGE_BYTES:
        raise ActionError(
            f"{response.url} is over the limit of {_MOST_PAGE_BYTES // 10**6} MB for a page. "
            "Use download_file."
        )
    if not is_text(response.data):
        raise ActionError(
            f"{response.url} is {len(response.data):,} bytes of {response.media_type}, "
            "not a page to read. Use download_file."
        )
    if _is_html(response):
        return Document.from_html(response.text, response.url)
    return Document.from_text(response.text, response.url)


def _is_html(response: Fetched) -> bool:
    """Plenty of servers call JSON and CSV text/html."""
    start = response.data[:2000].lstrip(b"\xef\xbb\xbf \r\n\t").lower()
    if start.startswith((b"<!doctype html", b"<html")):
        return True
    return response.media_type in _HTML and b"<" in start and not start.startswith((b"{", b"["))


def _checked(response: Fetched, name: str) -> tuple[str, str]:
    """The name to save it under, and what to say about it."""
    suffix = PurePosixPath(name).suffix.lower()
    if not response.data:
        raise ActionError("it is empty")
    if suffix in _NEVER_A_PAGE and _is_html(response) and response.data.lstrip()[:1] == b"<":
        raise ActionError("the server sent a web page, perhaps a login or an error, not the file")
    if suffix in _PICTURES or f".{response.media_type.removeprefix('image/')}" in _PICTURES:
        picture = read_picture(response.data)
        if _PICTURES.get(suffix) != picture.suffix:
            name = f"{name[: -len(suffix)] if suffix in _PICTURES else name}.{picture.suffix}"
        return name, f" It is a {picture.width}×{picture.height} picture."
    if response.data.startswith(b"%PDF-") and suffix != ".pdf":
        name += ".pdf"
    return name, ""
