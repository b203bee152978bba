"""Scrolling, dialogs and screenshots."""

from typing import Any

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from .. import vision
from ..environment import BrowserEnvironment, Direction
from ..tab import Tab
from . import risks


@action(effect="waits", elements=("index",), needs="page")
async def scroll(
    env: BrowserEnvironment,
    direction: Direction,
    index: int | None = None,
    pages: float | None = None,
) -> ActionResult:
    if pages is not None and not 0 < pages < 1e6:
        raise ActionError("`pages` must be more than 0.")
    element = None if index is None else await env.element(index)
    return await env.scroll(element, direction, pages or 1)


@action(effect="waits", needs="page")
async def scroll_to_text(env: BrowserEnvironment, text: str) -> ActionResult:
    if not text.strip():
        raise ActionError("Give the text to look for.")
    found: dict[str, Any] = {}

    async def work(tab: Tab) -> None:
        match = await (await tab.frames.top()).run("scrollToText", text)
        for frame in [] if match else (await tab.frames.all())[1:]:
            match = match or await frame.run("scrollToText", text)
        if not match:
            raise ActionError(f"The page does not show {env.quote(text)}, or has yet to load it.")
        found.update(match)

    result = await env.act(work, "Scrolled to it.", quietly=True)
    if found.get("count", 0) > 1:
        result.text += f" Match {found['number']} of {found['count']}; repeat for the next."
    return result


@action(aims_at="dialog", needs="dialog", risk=risks.of_answering)
async def handle_dialog(
    env: BrowserEnvironment, accept: bool, text: str | None = None
) -> ActionResult:
    tab = env.tabs.asking()
    if tab is None or (dialog := tab.dialog) is None:
        raise ActionError("No dialog is open.")
    reply = dialog.default_value if text is None else env.scope.secrets.fill(text, tab.url)
    env.tabs.switch(tab)
    env.tabs.take_dialog(tab)
    result = await env.act(
        lambda tab: tab.gate.race(dialog.accept(reply) if accept else dialog.dismiss()),
        "Accepted the dialog." if accept else "Dismissed the dialog.",
    )
    result.changed = True
    return result


@action(reads_only=True, needs="page")
async def screenshot(env: BrowserEnvironment) -> ActionResult:
    """Save one for the user."""
    tab = await env.tab()
    if await env.entered.is_shown(tab):
        raise ActionError("The page shows what the user typed into it, so no picture is kept.")
    name = f"screenshot-{env.scope.now():%H%M%S}.png"
    file = await env.scope.workspace.save_file(
        name, await vision.capture(tab, "png"), "artifact", title=tab.title, origin=tab.url
    )
    return ActionResult(text=f'Saved the screenshot as "{file.name}".', files=[file.id])
