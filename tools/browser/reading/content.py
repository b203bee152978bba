"""`extract_content`: the whole of a page, a PDF or a file, handed to the data engine."""

import asyncio
from html import escape
from typing import Any

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from ...data.documents import Document, open_document
from ...data.extract import extract
from ...net.fetch import fetch
from ..editors import read_code
from ..environment import BrowserEnvironment
from ..frame import Element, Frame
from ..tab import Tab
from .script import run
from .wording import say

_PDF = "application/pdf"
_DEEPEST_FRAME = 4
_FRAME_SECONDS = 20
_DRAWN_CHARACTERS = 100_000


@action(reads_only=True, needs_model="to read", among={"file": "file"})
async def extract_content(
    env: BrowserEnvironment, goal: str, file: str | None = None
) -> ActionResult:
    """Read the whole page, PDF or a stored file for the goal."""
    if file:
        return await extract(env.scope, await open_document(env.scope, file), goal)
    tab = await env.tab()
    if tab.failure:
        raise ActionError(f"The page did not load: {tab.failure}")
    if await env.content_type() == _PDF:
        return await extract(env.scope, await _pdf(env, tab.url), goal)
    page = _Page(env, tab)
    top = await tab.frames.top()
    html = await page.html(top, 0)
    title = await top.call("() => document.title")
    document = await asyncio.to_thread(Document.from_html, html, tab.url, title)
    result = await extract(env.scope, document, goal)
    result.warnings += page.warnings
    result.text = "\n".join([result.text, *page.warnings])
    return result


async def _pdf(env: BrowserEnvironment, url: str) -> Document:
    """The browser's viewer shows no text to a script, so the file is fetched once more."""
    if not url.startswith(("http://", "https://")):
        raise ActionError("This PDF exists only in the tab. Download it, then give it as `file`.")
    fetched = await fetch(env.scope.guard, url, cookies=await env.cookies(url))
    if fetched.status >= 400 or b"%PDF" not in fetched.data[:1024]:
        raise ActionError(
            f"Asked for the PDF again, the site sent {fetched.media_type} (HTTP {fetched.status}). "
            "The link may have expired, or may need a login."
        )
    return await asyncio.to_thread(Document.from_pdf, fetched.data, url, fetched.name)


class _Page:
    """A tab's visible content, with each frame's in its place."""

    def __init__(self, env: BrowserEnvironment, tab: Tab) -> None:
        self._env = env
        self._tab = tab
        self._problems: dict[str, None] = {}
        self._keyboard = asyncio.Lock()

    @property
    def warnings(self) -> list[str]:
        return [say(self._env.scope.language, problem) for problem in self._problems]

    async def html(self, frame: Frame, depth: int) -> str:
        found = await run(frame, "visibleContent")
        if found["scrambled"]:
            self._problems["scrambled_text"] = None
        inner = await asyncio.gather(*(self._inside(frame, f, depth + 1) for f in found["frames"]))
        pairs = zip(found["parts"], [*inner, ""], strict=True)
        return "".join(part + framed for part, framed in pairs)

    async def _inside(self, parent: Frame, framed: dict[str, Any], depth: int) -> str:
        owner = parent.handle(framed["holder"])
        if owner and framed.get("editor"):
            return await self._code(owner)
        try:
            async with asyncio.timeout(_FRAME_SECONDS):
                if framed["file"]:
                    return await self._embedded_pdf(framed["file"])
                if owner and depth <= _DEEPEST_FRAME:
                    frame = await self._tab.frames.inside(owner)
                    if await frame.call("() => document.contentType") == _PDF:
                        return await self._embedded_pdf(frame.url)
                    if not frame.url.startswith("chrome-error:"):
                        return f"<div>{await self.html(frame, depth)}</div>"
        except (ActionError, TimeoutError):
            pass
        self._problems["unread_frame"] = None
        return ""

    async def _code(self, editor: Element) -> str:
        async with self._keyboard:
            text = await read_code(self._tab, editor)
        if text is None:
            self._problems["unread_editor"] = None
            text = await editor.run("textOf", _DRAWN_CHARACTERS)
        return f"<pre>{escape(text)}</pre>"

    async def _embedded_pdf(self, url: str) -> str:
        return f"<pre>{escape((await _pdf(self._env, url)).text)}</pre>"
