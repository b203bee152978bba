"""Clicking, hovering and dragging."""

from contextlib import suppress
from typing import Literal

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from .. import pointer
from ..environment import BrowserEnvironment
from ..frame import Element
from ..link import Gone
from ..tab import Tab
from . import risks

How = Literal["double", "right", "outside"] | None

_CLICKED = {
    "double": "Double-clicked.",
    "right": "Right-clicked.",
    "outside": "Clicked outside it.",
}
_DRAG_STEPS = 8
_RESTS_BEFORE_A_DROP = 2
_MOST_POINTS = 100


def _point(x: float | None, y: float | None) -> tuple[float, float] | None:
    if x is not None and y is not None:
        # Models write 0 for "none", and nobody aims at the very corner.
        return (x, y) if x or y else None
    if x or y:
        raise ActionError("Give both x and y, or neither.")
    return None


@action(effect="presses", elements=("index",), among={"index": "pressable"})
async def click_element(
    env: BrowserEnvironment,
    index: int,
    x: float | None = None,
    y: float | None = None,
    how: How = None,
) -> ActionResult:
    """outside: closes its popup."""
    return await _click(env, await env.element(index), _point(x, y), how)


async def _click(
    env: BrowserEnvironment, element: Element, at: tuple[float, float] | None, how: How
) -> ActionResult:
    if how is None:
        return await env.click(element, at)

    async def work(tab: Tab) -> None:
        if how != "outside":
            point = await pointer.aim(element, env.scope.secrets.mask, at=at)
            await pointer.click(tab, point, how)
            return
        spot = await element.run("spotOutside")
        if not (point := await pointer.in_window(element, spot, scrolled=False)):
            raise ActionError("No free spot outside it is in sight. Try Escape.")
        await pointer.click(tab, point)

    result = await env.act(work, _CLICKED[how], element.frame)
    if how == "outside" and result.text == _CLICKED[how]:
        result.text += " Nothing went away; try Escape."
    return result


@action(effect="presses", elements=("index",), among={"index": "pressable"}, aims_at="point")
async def click_point(
    env: BrowserEnvironment,
    index: int | None = None,
    x: float | None = None,
    y: float | None = None,
    how: How = None,
) -> ActionResult:
    """By index, or else by the screenshot's pixels. outside: closes its popup."""
    if index is not None:
        return await _click(env, await env.element(index), _point(x, y), how)
    if x is None or y is None:
        raise ActionError("Give an index, or both x and y.")

    async def work(tab: Tab) -> None:
        if not await (await tab.frames.top()).run("elementAt", x, y):
            raise ActionError(f"({x:g}, {y:g}) is outside the window.")
        await (await tab.frames.top()).run("begin")
        await pointer.click(tab, {"x": x, "y": y}, None if how == "outside" else how)

    return await env.act(work, f"Clicked at ({x:g}, {y:g}).")


@action(reads_only=True, elements=("index",), among={"index": "pointable"})
async def hover(
    env: BrowserEnvironment, index: int, x: float | None = None, y: float | None = None
) -> ActionResult:
    element, at = await env.element(index), _point(x, y)

    async def work(tab: Tab) -> None:
        await pointer.move(
            tab, await pointer.aim(element, env.scope.secrets.mask, evenIfDisabled=True, at=at)
        )

    return await env.act(work, "Hovering.", element.frame)


@action(elements=("index", "to"), among={"index": "pointable"}, risk=risks.of_dragging)
async def drag(
    env: BrowserEnvironment,
    index: int,
    to: int | None = None,
    dx: int = 0,
    dy: int = 0,
    path: list[list[float]] | None = None,
) -> ActionResult:
    """Onto element `to`, by pixels, or along path [[x,y],…]."""
    if path:
        return await _trace(env, await env.element(index), path)
    if to is None and not dx and not dy:
        raise ActionError("Say where to drag it: `to`, dx and dy, or `path`.")
    element = await env.element(index)
    goal = None if to is None else await env.element(to)
    mask = env.scope.secrets.mask

    async def work(tab: Tab) -> None:
        # Playwright's mouse also carries the data of an HTML drag and drop.
        mouse, race = tab.page.mouse, tab.gate.race
        if goal:
            await pointer.aim(goal, mask)
        end = start = await pointer.aim(element, mask)
        await element.run("noteDragged")
        await race(mouse.move(start["x"], start["y"]))
        await race(mouse.down())
        try:
            if goal:
                end = await pointer.aim(goal, mask)
            x, y = end["x"] + dx, end["y"] + dy
            await race(mouse.move(x, y, steps=_DRAG_STEPS))
            # A browser keeps telling the page where a resting pointer is, and pages rely on that.
            for _ in range(_RESTS_BEFORE_A_DROP):
                with suppress(Gone):
                    await (goal or element).frame.run("rest")
                await race(mouse.move(x, y))
        finally:
            with suppress(ActionError):
                await race(mouse.up())

    result = await env.act(work, "", element.frame)
    result.text = f"Dragged. {await _landing(env, element)} {result.text}".strip()
    return result


async def _landing(env: BrowserEnvironment, element: Element) -> str:
    try:
        found = await element.frame.run("landing")
    except ActionError:
        return "Where it landed could not be seen."
    if not found:
        return "It is no longer shown."
    if "place" in found:
        within = f" in {env.quote(found['list'])}" if found["list"] else ""
        after = f", after {env.quote(found['after'])}" if found["after"] else ""
        return f"It is now item {found['place']} of {found['count']}{within}{after}."
    if found["value"]:
        return f"Its value is {env.quote(found['value'])}."
    if found["dx"] or found["dy"]:
        return f"It moved by {found['dx']},{found['dy']}."
    return "It is still where it was."


async def _trace(
    env: BrowserEnvironment, element: Element, path: list[list[float]]
) -> ActionResult:
    if not 2 <= len(path) <= _MOST_POINTS or any(len(point) != 2 for point in path):
        raise ActionError(f"A path is 2 to {_MOST_POINTS} points, each [x, y].")

    async def work(tab: Tab) -> None:
        mouse, race = tab.page.mouse, tab.gate.race
        start = await pointer.aim(element, env.scope.secrets.mask, at=path[0])
        left, top = start["x"] - path[0][0], start["y"] - path[0][1]
        steps = max(2 * _DRAG_STEPS // len(path), 1)
        await race(mouse.move(start["x"], start["y"]))
        await race(mouse.down())
        try:
            for x, y in path[1:]:
                await race(mouse.move(left + x, top + y, steps=steps))
        finally:
            with suppress(ActionError):
                await race(mouse.up())

    return await env.act(work, "Dragged.", element.frame)
