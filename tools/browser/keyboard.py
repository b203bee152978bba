"""Typing text as a person's keyboard and input method would."""

import re

from .tab import Tab

_MOST_KEYSTROKES = 60
# What an input method sends around the text that it commits.
_COMPOSING = {"key": "Process", "windowsVirtualKeyCode": 229}


async def type_text(tab: Tab, text: str, *, at_once: bool = False) -> None:
    """Over the selection. A line break is inserted, because Enter could send the text.

    `at_once` is for a field that no script listens to, where single keys only cost time.
    """
    if text and at_once:
        await tab.link.send("Input.insertText", text=text)
        return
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
