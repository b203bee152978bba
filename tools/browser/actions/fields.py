"""Typing, choosing, keys and uploads."""

import asyncio
import re
import tempfile
from itertools import zip_longest
from pathlib import Path

from ....domain.actions import ActionResult
from ....domain.errors import ActionError, NotFound
from ...action import action, harmless
from .. import pointer
from ..choosing import choose, dates_in
from ..editors import read_code, replace_code
from ..environment import BrowserEnvironment
from ..frame import Element
from ..intents import focused
from ..keyboard import type_text
from ..keys import chords
from ..tab import Tab
from . import risks

_MOST_SLIDER_STEPS = 500
_CHOOSER_SECONDS = 3
_UNREAD = "Sent the text, but could not read it back. Look at the page."


@action(effect="types", elements=("index",), among={"index": "field"}, risk=risks.of_typing)
async def input_text(env: BrowserEnvironment, index: int, text: str) -> ActionResult:
    """Replaces the field's content."""
    field = await env.element(index)
    entry, url = await field.run("entryOfText")
    if entry == "select" or (entry == "readonly" and dates_in(text)):
        return await choose(env, field, text)
    if entry == "readonly":
        raise ActionError(
            "It is read-only; click it, or use select_option. Give a date as 2027-02-03."
        )
    filled = env.scope.secrets.fill(text, url)
    secret = filled != text
    if entry == "line":
        filled = re.sub(r"[\r\n]+", " ", filled.strip("\r\n"))

    async def work(tab: Tab) -> None:
        nonlocal field
        if secret:
            await field.run("withhold")
        if entry == "whole":
            await field.run("setWhole", filled)
        elif entry == "slider":
            await _slide(tab, field, filled)
        else:
            field, unwatched = await _focus(env, tab, field)
            if secret:  # the click may have led to another field
                await field.run("withhold")
            if entry == "code":
                await replace_code(tab, field, filled)
            else:
                await type_text(tab, filled, at_once=unwatched)

    result = await env.act(work, "", field.frame)
    try:
        if entry == "code":
            held, wrong = await _read_code_back(env, field, filled)
            result.error |= wrong
        else:
            held = await _read_back(env, field, filled, secret=secret)
    except ActionError:
        held = _UNREAD
    result.text = f"{held} {result.text}".strip()
    return result


async def _focus(env: BrowserEnvironment, tab: Tab, element: Element) -> tuple[Element, bool]:
    """Return the field that has the focus, and whether no script listens to typing in it."""
    clicked = True
    try:
        await pointer.click(tab, await pointer.aim(element, env.scope.secrets.mask))
    except pointer.Covered as covered:
        # The last field's suggestions often lie over the next field.
        if covered.veiled:
            raise
        clicked = False
    found = await element.run("focusField", clicked)
    return element.frame.handle(found["field"]) or element, found["unwatched"]


async def _slide(tab: Tab, slider: Element, text: str) -> None:
    async def position() -> float:
        return await slider.call("slider => Number(slider.getAttribute('aria-valuenow')) || 0")

    try:
        goal = float(text)
    except ValueError:
        raise ActionError("A slider takes a number.") from None
    await slider.run("takeFocus")
    now = await position()
    rising = goal > now
    for _ in range(_MOST_SLIDER_STEPS):
        if now == goal or (goal > now) != rising:
            break
        await tab.gate.race(tab.page.keyboard.press("ArrowRight" if rising else "ArrowLeft"))
        before, now = now, await position()
        if now == before:
            break


async def _read_back(env: BrowserEnvironment, field: Element, typed: str, *, secret: bool) -> str:
    held = await field.run("readBack")
    problem = f" It is invalid: {env.quote(held['problem'], 120)}" if held["problem"] else ""
    if held["hiddenLength"] is not None:
        same = held["hiddenLength"] == len(typed.encode("utf-16-le", "replace")) // 2
    else:
        same = held["value"].split() == typed.split()
    # A field that reformats a secret would get it past the mask.
    if secret or held["hiddenLength"] is not None:
        return "Typed." if same else "Typed, but the field changed or shortened the text."
    instead = "" if same else ", which differs from what was typed"
    return f"The field holds {env.quote(held['value'], 100)}{instead}.{problem}"


async def _read_code_back(env: BrowserEnvironment, editor: Element, typed: str) -> tuple[str, bool]:
    """Say what the editor holds, and whether that is known to be wrong. Its text is not quoted."""
    if (held := await read_code(await env.tab(), editor)) is None:
        return _UNREAD, False
    pairs = zip_longest(held.rstrip("\n").split("\n"), typed.rstrip("\r\n").splitlines() or [""])
    if line := next((n for n, (got, wanted) in enumerate(pairs, 1) if got != wanted), None):
        return f"The editor's text differs from what was typed, first in line {line}.", True
    return "The editor holds exactly that text.", False


@action(effect="chooses", elements=("index",), among={"index": "chooser"}, risk=risks.of_choosing)
async def select_option(env: BrowserEnvironment, index: int, text: str) -> ActionResult:
    """Also among a field's suggestions. In a calendar, a date such as 2027-02-03."""
    return await choose(env, await env.element(index), text)


@action(aims_at="focus", needs="page", risk=risks.of_keys)
async def send_keys(env: BrowserEnvironment, keys: str) -> ActionResult:
    """Such as Enter, Control+a or Tab ArrowUp*20."""
    pressed = chords(keys)
    frame = (await focused(await env.tab())).frame

    async def work(tab: Tab) -> None:
        await frame.run("begin")
        for each in pressed:
            await tab.gate.race(tab.page.keyboard.press(each))

    return await env.act(work, f"Pressed {keys.strip()}.", frame)


@action(elements=("index",), needs="page", risk=harmless)
async def select_text(env: BrowserEnvironment, text: str, index: int | None = None) -> ActionResult:
    """Highlight it."""
    if not text.strip():
        raise ActionError("Give the text to select.")
    element = None if index is None else await env.element(index)

    async def work(tab: Tab) -> None:
        if element:
            found = await element.run("selectText", text)
        else:
            found = await (await tab.frames.top()).run("selectText", None, text)
        if not found:
            raise ActionError(f"{env.quote(text)} is not there. Give the text exactly as shown.")

    return await env.act(work, "Selected.", element.frame if element else None)


@action(elements=("index",), among={"file": "file"}, risk="uploads a file")
async def upload_file(env: BrowserEnvironment, index: int, file: str) -> ActionResult:
    element = await env.element(index)
    try:
        stored = await env.scope.workspace.file(file)
    except NotFound as error:
        raise ActionError(str(error)) from None
    # The browser reads the file when the form is sent, so it stays until the run lets go.
    folder = env.session.exits.enter_context(
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    )
    path = Path(folder, stored.name)
    await asyncio.to_thread(path.write_bytes, await env.scope.workspace.read(stored))

    async def work(tab: Tab) -> None:
        if field := element.frame.handle(await element.run("fileInputOf")):
            link, node = field.frame.link, {"objectId": await field.object_id()}
        else:
            await pointer.click(tab, await pointer.aim(element, env.scope.secrets.mask))
            await tab.until(lambda: tab.effects.chooser, _CHOOSER_SECONDS)
            if not tab.effects.chooser:
                raise ActionError("It was clicked, but did not ask for a file.")
            link, node = tab.effects.chooser[0], {"backendNodeId": tab.effects.chooser[1]}
            tab.effects.chooser = None
        await link.send("DOM.setFileInputFiles", files=[str(path)], **node)

    return await env.act(work, f'Attached "{stored.name}".', element.frame)
