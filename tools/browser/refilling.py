"""Putting what was entered back into a restored tab's fields, without sending any of it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from ...domain.errors import ActionError
from .frame import Frame
from .link import Gate, Link
from .tab import Tab
from .traffic import without_query


def place_of(frame: Frame) -> str:
    """A frame's query often holds a token that differs on every visit."""
    return without_query(frame.url) if frame.owner else ""


async def refill(tab: Tab, entries: dict[str, list[Any]], *, held: bool) -> dict[Frame, int]:
    """`entries` is by place. Returns how many fields were filled in each document.

    `held` says that the tab's requests are being held back already.
    """
    frames = await tab.frames.all() if any(entries) else [await tab.frames.top()]
    filled: dict[Frame, int] = {}
    for place, fields in entries.items():
        if len(found := [frame for frame in frames if place_of(frame) == place]) != 1:
            continue
        frame = found[0]
        filled[frame] = 0
        links = {tab.link, frame.link} - ({tab.link} if held else set())
        async with allowing_only(links, _stays_and_reads):
            for field in fields:
                await frame.run("begin")
                filled[frame] += await frame.run("enterAgain", field)
                await tab.settle(frame)
    return filled


def _stays_and_reads(event: Any) -> bool:
    """A field may send its form as soon as it changes. It may also fetch the next one's options."""
    reads = event["request"]["method"] in ("GET", "HEAD", "OPTIONS")
    return reads and event["resourceType"] != "Document"


@asynccontextmanager
async def allowing_only(links: set[Link], allows: Callable[[Any], bool]) -> AsyncIterator[None]:
    """Abort each request, given as DevTools' `Fetch.requestPaused`, that is not allowed."""

    def judge(link: Link) -> Any:
        async def answer(event: Any) -> None:
            request = event["requestId"]
            with suppress(ActionError):
                if allows(event):
                    await link.send("Fetch.continueRequest", requestId=request)
                else:  # an aborted navigation leaves the page as it is
                    await link.send("Fetch.failRequest", requestId=request, errorReason="Aborted")

        return answer

    judges = {link: judge(link) for link in links}
    try:
        for link, answer in judges.items():
            link.session.on("Fetch.requestPaused", answer)
            await link.send("Fetch.enable")
        yield
    finally:
        for link, answer in judges.items():
            # The browser answers this itself, so a dialog cannot leave the requests held.
            with suppress(ActionError):
                await Link(link.session, Gate()).send("Fetch.disable")
            link.session.remove_listener("Fetch.requestPaused", answer)
