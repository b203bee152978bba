"""A person's view of a tab, and their mouse and keyboard in it. No input is stored or logged."""

import asyncio
import base64
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from playwright.async_api import CDPSession, Error
from pydantic import BaseModel, Field

from ...domain.actions import Call, Intent
from ...domain.errors import ActionError
from ..action import Action
from .actions import fields, mouse, navigation
from .environment import BrowserEnvironment
from .frame import Element
from .intents import inspect
from .link import Gate, Gone
from .scripts import load_script
from .spent import Cause
from .tab import Tab

Fraction = Annotated[float, Field(ge=0, le=1)]
Pixels = Annotated[float, Field(ge=-10_000, le=10_000)]

_MOUSE_EVENTS = {"down": "mousePressed", "up": "mouseReleased", "move": "mouseMoved"}
_BOX_SECONDS = 1
_FRAME_SECONDS = 1 / 15
_SILENT_SECONDS = 4
_RESTART_SECONDS = 0.2


class Mouse(BaseModel):
    type: Literal["down", "up", "move", "wheel"]
    x: Fraction
    y: Fraction
    held: bool = False
    clicks: int = Field(default=1, ge=1, le=3)
    dx: Pixels = 0
    dy: Pixels = 0


class Typing(BaseModel):
    type: Literal["key", "text"]
    """A key is such as `a`, `Enter` or `Shift+Tab`. Text is inserted whole, as by an IME."""
    text: str = Field(min_length=1, max_length=10_000, repr=False)


class Browsing(BaseModel):
    type: Literal["back", "reload", "go", "tab", "accept", "dismiss"]
    text: str = Field(default="", max_length=10_000, repr=False)
    """The address, the tab's number, or the answer to a prompt."""


Input = Mouse | Typing | Browsing


@asynccontextmanager
async def screencast(tab: Tab, show: Callable[[bytes], Awaitable[None]]) -> AsyncIterator[None]:
    """Sends a JPEG whenever the tab is painted, no faster than the viewer takes them."""
    casting = asyncio.create_task(_keep_casting(tab, show))
    try:
        yield
    finally:
        casting.cancel()
        await asyncio.gather(casting, return_exceptions=True)


async def _keep_casting(tab: Tab, show: Callable[[bytes], Awaitable[None]]) -> None:
    """A cast that starts during a navigation fails, or stays silent, so it is started again."""
    while not tab.page.is_closed():
        with suppress(ActionError, Error, TimeoutError):
            session = await Gate().race(tab.page.context.new_cdp_session(tab.page))
            try:
                await _cast(session, show)
            finally:
                with suppress(ActionError):
                    await Gate().race(session.detach(), 2)
        await asyncio.sleep(_RESTART_SECONDS)


async def _cast(session: CDPSession, show: Callable[[bytes], Awaitable[None]]) -> None:
    """Pass frames on until none has come for a while. A new cast sends one even of a still page."""
    frames: asyncio.Queue[Any] = asyncio.Queue()
    session.on("Page.screencastFrame", frames.put_nowait)
    async with asyncio.timeout(_SILENT_SECONDS):
        await session.send("Page.startScreencast", {"format": "jpeg", "quality": 70})
    while True:
        frame = await asyncio.wait_for(frames.get(), _SILENT_SECONDS)
        if frames.empty():
            await show(base64.b64decode(frame["data"]))
            await asyncio.sleep(_FRAME_SECONDS)
        await session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})


async def apply(env: BrowserEnvironment, given: Input) -> None:
    """Raises ActionError, whose message never holds what was typed into the page."""
    if isinstance(given, Browsing):
        return await _browse(env, given)
    with suppress(ActionError):  # the click opened a dialog, or the page went away under it
        tab = await env.tab()
        if isinstance(given, Mouse):
            size = tab.page.viewport_size or {"width": 0, "height": 0}
            at = {"x": given.x * size["width"], "y": given.y * size["height"]}
            if given.type == "down":
                await _begin_as(env, mouse.click_point, at)
            return await _point(tab, given, at)
        typed_into = await _withhold_fields(tab)
        if given.type == "key":
            if given.text.endswith(("Enter", "Space")):
                await _begin_as(env, fields.send_keys, {"keys": given.text})
            await tab.gate.race(tab.page.keyboard.press(given.text))
        else:
            await tab.link.send("Input.insertText", text=given.text)
        for field in typed_into:
            await env.entered.note(field)
    return None


async def _begin_as(env: BrowserEnvironment, action: Action, arguments: dict[str, Any]) -> None:
    """Judge a person's input as the agent's, since a restore must not repeat their writes."""
    intent = Intent(sends="unknown")
    with suppress(ActionError):
        intent = await inspect(action, arguments, env.tabs.current, env.element, env.scope)
    env.begin(action, intent)


async def _withhold_fields(tab: Tab) -> list[Element]:
    """Fields' contents are saved with a tab, but not those that a person types into."""
    focused = []
    with suppress(Gone):
        for frame in await tab.frames.all():
            with suppress(Gone):
                if field := frame.handle(await frame.run("focused")):
                    await field.run("withhold")
                    focused.append(field)
    return focused


async def _point(tab: Tab, given: Mouse, at: dict[str, float]) -> None:
    event: dict[str, Any] = dict(at)
    if given.type == "wheel":
        event |= {"type": "mouseWheel", "deltaX": given.dx, "deltaY": given.dy}
    else:
        event |= {"type": _MOUSE_EVENTS[given.type], "buttons": int(given.held)}
        if given.held or given.type != "move":
            event |= {"button": "left", "clickCount": given.clicks}
    await tab.link.send("Input.dispatchMouseEvent", **event)


async def _browse(env: BrowserEnvironment, given: Browsing) -> None:
    tab = env.tabs.current
    if given.type == "go":
        env.tabs.cause = Cause()
        await env.navigate(given.text)
    elif given.type == "tab":
        env.tabs.switch(env.tabs.get(int(given.text) if given.text.isdecimal() else 0))
    elif given.type == "reload":
        env.tabs.cause = Cause()
        await env.navigate(tab.safe_url if tab else "")  # so that no form is sent twice
    elif tab and given.type == "back":
        with suppress(ActionError):
            env.tabs.cause = Cause()
            await navigation.go_back.run(env)
    elif tab and (dialog := tab.dialog):
        env.tabs.take_dialog(tab)
        with suppress(Error):
            await (dialog.accept(given.text) if given.type == "accept" else dialog.dismiss())


async def hand_back(env: BrowserEnvironment) -> None:
    """What the person sent, such as a mistyped password, is not held against the agent."""
    for tab in env.tabs.by_number.values():
        tab.traffic.end()
        tab.traffic.drain()
    for password in env.entered.secrets:  # The page may show it, and so the model would see it.
        env.scope.secrets.hide(password)
    env.tabs.notes.append("The user has worked in the browser since your last step.")
    await env.save()


async def target_boxes(env: BrowserEnvironment, calls: Sequence[Call]) -> list[dict[str, Any]]:
    """Each target's call, and its left, top, width and height as fractions of the window."""
    boxes = []
    with suppress(TimeoutError):
        async with asyncio.timeout(_BOX_SECONDS):
            for position, call in enumerate(calls):
                for index in map(call.arguments.get, await env.element_arguments(call)):
                    with suppress(ActionError):
                        if isinstance(index, int) and (box := await _box(await env.element(index))):
                            boxes.append({"position": position, "box": box})
    return boxes


async def _box(element: Element) -> list[float] | None:
    script = load_script(Path(__file__).with_name("live.js"), "box")
    found = await element.call(script)
    left, top, window = found["left"], found["top"], found["window"]
    while owner := element.frame.owner:
        element, around = owner, await owner.call(script)
        left, top, window = left + around["left"], top + around["top"], around["window"]
    right, bottom = min(left + found["width"], window[0]), min(top + found["height"], window[1])
    left, top = max(left, 0), max(top, 0)
    if right <= left or bottom <= top:
        return None
    sides = (left, top, right - left, bottom - top)
    return [round(side / window[n % 2], 4) for n, side in enumerate(sides)]
