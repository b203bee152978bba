"""The mouse: finding a point that touches an element, through any frames, and using it."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal

from ...domain.errors import ActionError
from .frame import Element
from .tab import Tab
from .wording import quote

Point = dict[str, float]
Press = Literal["double", "right"] | None

_PICTURE_SECONDS = 0.25


class Covered(ActionError):
    def __init__(self, cover: str, *, veiled: bool) -> None:
        what = f"something that says {cover}" if len(cover) > 2 else "another element"
        super().__init__(
            f"It is covered by {what}. Nothing was done; close that first (try Escape)."
        )
        self.veiled = veiled


async def aim(element: Element, mask: Callable[[str], str], **options: Any) -> Point:
    """A point in the window at which the element is on top, after scrolling if need be."""
    for reveal in (False, True):
        point = await element.run("aim", {**options, "reveal": reveal})
        if "cover" in point:
            if options.get("at") and not (point["cover"] or point["veiled"]):
                raise ActionError("Another element is on top at that point. Nothing was done.")
            raise Covered(quote(mask(point["cover"])), veiled=point["veiled"])
        if point := await in_window(element, point, scrolled=reveal):
            return point
    raise Covered("", veiled=True)


async def in_window(element: Element, point: Point, *, scrolled: bool) -> Point | None:
    """Place a point of the element's document in the window. None if a frame is covered there."""
    owner = element.frame.owner
    while owner and point:
        point, owner = await owner.run("throughFrame", point, scrolled), owner.frame.owner
    return point


async def click(tab: Tab, point: Point, how: Press = None) -> None:
    if point.get("pictured"):
        # A picture that hovering swaps has no size until the other one has loaded.
        await move(tab, point)
        await asyncio.sleep(_PICTURE_SECONDS)
    point = {"x": point["x"], "y": point["y"]}
    name, held = ("right", 2) if how == "right" else ("left", 1)
    events: list[dict[str, Any]] = [{"type": "mouseMoved", **point}]
    for count in (1, 2) if how == "double" else (1,):
        button = {**point, "button": name, "clickCount": count}
        events.append({"type": "mousePressed", "buttons": held, "force": 0.5, **button})
        events.append({"type": "mouseReleased", **button})
    await tab.link.send_all("Input.dispatchMouseEvent", *events)


async def move(tab: Tab, point: Point) -> None:
    await tab.link.send("Input.dispatchMouseEvent", type="mouseMoved", x=point["x"], y=point["y"])
