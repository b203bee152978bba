"""Typing, choosing, keys and uploads."""

import asyncio
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from ....domain.actions import ActionResult
from ....domain.errors import ActionError, NotFound
from ...action import action, harmless
from .. import pointer
from ..environment import BrowserEnvironment
from ..frame import Element
from ..intents import focused
from ..keys import chords
from ..tab import Tab
from ..wording import listing
from . import risks

_MOST_KEYSTROKES = 60
_MOST_SLIDER_STEPS = 500
_MOST_MENU_PAGES = 30
_CHOOSER_SECONDS = 3
# What an input method sends around the text that it commits.
_COMPOSING = {"key": "Process", "windowsVirtualKeyCode": 229}


@action(effect="types", elements=("index",), risk=risks.of_typing)
async def input_text(env: BrowserEnvironment, index: int, text: str) -> ActionResult:
    """Replaces the field's content."""
    field = await env.element(index)
    entry, url = await field.run("entryOfText")
    if entry == "select":
        return await _choose(env, field, text)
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
            field = await _focus(env, tab, field)
            if secret:  # the click may have led to another field
                await field.run("withhold")
            await (_paste_over if entry == "code" else _type)(tab, filled)

    result = await env.act(work, "Typed." if entry == "code" else "", field.frame)
    if entry == "code":  # its hidden field does not hold its text
        return result
    result.text = f"{await _read_back(env, field, filled, secret=secret)} {result.text}".strip()
    return result


async def _focus(env: BrowserEnvironment, tab: Tab, element: Element) -> Element:
    clicked = True
    try:
        await pointer.click(tab, await pointer.aim(element, env.scope.secrets.mask))
    except pointer.Covered as covered:
        # The last field's suggestions often lie over the next field.
        if covered.veiled:
            raise
        clicked = False
    return element.frame.handle(await element.run("focusField", clicked)) or element


async def _type(tab: Tab, text: str) -> None:
    """Over the selection. A line break is inserted, because Enter could send the text."""
    keyboard, race = tab.page.keyboard, tab.gate.race
    if not text:
        await race(keyboard.press("Delete"))
    keyed = 1 if len(text) > _MOST_KEYSTROKES else len(text)
    if pasted := text[:-keyed]:
        await race(keyboard.insert_text(pasted))
    for run in re.findall(r"[ -~]+|[^ -~]+", text[-keyed:]):
        if " " <= run[0] <= "~":
            await race(keyboard.type(run), 60)
        else:
            await tab.link.send("Input.dispatchKeyEvent", type="rawKeyDown", **_COMPOSING)
            await race(keyboard.insert_text(run))
            await tab.link.send("Input.dispatchKeyEvent", type="keyUp", **_COMPOSING)


async def _paste_over(tab: Tab, text: str) -> None:
    """A code editor keeps its own selection, and would close brackets that are typed."""
    keyboard, race = tab.page.keyboard, tab.gate.race
    await race(keyboard.press("ControlOrMeta+a"))
    await race(keyboard.insert_text(text) if text else keyboard.press("Delete"))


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
    try:
        held = await field.run("readBack")
    except ActionError:
        return "Typed."
    problem = f" It is invalid: {env.quote(held['problem'], 120)}" if held["problem"] else ""
    if held["hiddenLength"] is not None:
        same = held["hiddenLength"] == len(typed.encode("utf-16-le", "replace")) // 2
    else:
        same = held["value"].split() == typed[:5000].split()
    # A field that reformats a secret would get it past the mask.
    if secret or held["hiddenLength"] is not None:
        return "Typed." if same else "Typed, but the field changed or shortened the text."
    instead = "" if same else ", which differs from what was typed"
    return f"The field holds {env.quote(held['value'], 100)}{instead}.{problem}"


@action(effect="chooses", elements=("index",), risk=risks.of_choosing)
async def select_option(env: BrowserEnvironment, index: int, text: str) -> ActionResult:
    return await _choose(env, await env.element(index), text)


async def _choose(env: BrowserEnvironment, menu: Element, text: str) -> ActionResult:
    clicked: list[Element] = []

    async def work(tab: Tab) -> None:
        if await menu.call("menu => menu instanceof HTMLSelectElement"):
            if (labels := await menu.run("chooseOption", text)) is not None:
                raise _no_option(env, text, labels)
        else:
            option = await _find_drawn(env, tab, menu, text)
            clicked.append(option)
            await pointer.click(tab, await pointer.aim(option, env.scope.secrets.mask))

    result = await env.act(work, "", menu.frame)
    shown = "Chosen."
    with suppress(ActionError):
        shown = f"It now shows {env.quote(await menu.run('shownBy'))}."
        if clicked and await clicked[0].run("floatsOpen"):
            shown = "Clicked that option. The menu is still open; Escape may close it."
    result.text = f"{shown} {result.text}".strip()
    return result


async def _find_drawn(env: BrowserEnvironment, tab: Tab, menu: Element, text: str) -> Element:
    """Opens a menu that a script draws, then filters or scrolls it until the option shows."""

    async def option() -> Element | None:
        await tab.settle(menu.frame)
        tab.effects.controls, tab.effects.text = 0, ""
        return menu.frame.handle(await menu.run("drawnOption", text))

    if not await menu.run("noteClosed", text):
        await pointer.click(tab, await pointer.aim(menu, env.scope.secrets.mask))
    found = await option()
    labels = await menu.run("drawnLabels")
    if not labels and tab.effects.removed:
        # It was open without saying so, and that click closed it.
        await menu.run("noteClosed", text)
        await pointer.click(tab, await pointer.aim(menu, env.scope.secrets.mask))
        found = await option()
    if found:
        return found
    if await menu.frame.run("selectFilter"):
        await _type(tab, text)
        found = await option()
    for _ in range(_MOST_MENU_PAGES):
        last = None if found else menu.frame.handle(await menu.run("lastDrawnOption"))
        if not last or not await last.run("scrollMenu"):
            break
        found = await option()
    if not found:
        raise _no_option(env, text, await menu.run("drawnLabels") or labels)
    return found


def _no_option(env: BrowserEnvironment, text: str, labels: list[str]) -> ActionError:
    options = listing([env.scope.secrets.mask(label) for label in labels], 1500) or "none"
    return ActionError(f"No single option matches {env.quote(text)}. The options: {options}")


@action(aims_at="focus", risk=risks.of_keys)
async def send_keys(env: BrowserEnvironment, keys: str) -> ActionResult:
    """Such as Enter, Control+a or Tab ArrowUp*20."""
    pressed = chords(keys)
    frame = (await focused(await env.tab())).frame

    async def work(tab: Tab) -> None:
        await frame.run("begin")
        for each in pressed:
            await tab.gate.race(tab.page.keyboard.press(each))

    return await env.act(work, f"Pressed {keys.strip()}.", frame)


@action(elements=("index",), risk=harmless)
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


@action(elements=("index",), risk="uploads a file")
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
