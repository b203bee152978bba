"""A copy of a page that a write led to, so that a restore can show it without asking the site.

Without one, a confirmation page would be gone each time that a person answers late.
"""

import base64
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from ...domain.errors import ActionError
from .frame import Frame
from .scripts import load_script
from .tab import Tab

_MOST_CHARACTERS = 2_000_000
_STATIC = ("Script", "Stylesheet", "Font")


class PageCopy(TypedDict):
    url: str
    posted: bool
    headers: dict[str, str]
    body: str
    """In base64, and in the page's own encoding, which its forms are sent in."""


async def copy_of(tab: Tab, frame: Frame, mask: Callable[[str], str]) -> PageCopy | None:
    """Return None for a page that failed to load, or is too large."""
    found = await frame.call(load_script(Path(__file__).with_name("page_copy.js"), "copy"))
    if tab.failure or len(found["html"]) > _MOST_CHARACTERS:
        return None
    try:
        body = mask(found["html"]).encode(found["charset"], "xmlcharrefreplace")
    except LookupError:
        return None
    headers = tab.policies | {"content-type": f"text/html; charset={found['charset']}"}
    headers["cache-control"] = "no-store"
    encoded = base64.b64encode(body).decode()
    return PageCopy(url=tab.url, posted=tab.posted, headers=headers, body=encoded)


async def show_copy(tab: Tab, copy: PageCopy, is_idle: Callable[[], bool]) -> None:
    """Load the copy. While `is_idle`, it gets only scripts, styles and fonts from the network."""
    headers = [
        {"name": name, "value": value}
        for name, values in copy["headers"].items()
        for value in values.split("\n")
    ]
    unserved = [copy["body"]]

    async def answer(event: Any) -> None:
        send, request = tab.link.send, {"requestId": event["requestId"]}
        kind = event["resourceType"]
        with suppress(ActionError):
            if unserved and kind == "Document":
                reply = {"responseCode": 200, "responseHeaders": headers, "body": unserved.pop()}
                await send("Fetch.fulfillRequest", **request, **reply)
            elif kind in _STATIC or not is_idle():
                await send("Fetch.continueRequest", **request)
            else:
                await send("Fetch.failRequest", **request, errorReason="Aborted")

    before = tab.safe_url
    tab.link.session.on("Fetch.requestPaused", answer)
    await tab.link.send("Fetch.enable")
    try:
        await tab.navigate(copy["url"])
        await tab.settle()
    finally:
        unserved.clear()
        tab.safe_url, tab.posted = before, copy["posted"]
