"""Code editors, which give and take their text through copying and pasting."""

from .frame import Element
from .tab import Tab


async def replace_code(tab: Tab, editor: Element, text: str) -> None:
    """Replace all that the focused editor holds."""
    keyboard, race = tab.page.keyboard, tab.gate.race
    await race(keyboard.press("ControlOrMeta+a"))
    if not text:
        await race(keyboard.press("Delete"))
    elif not await editor.frame.run("pasteCode", text):
        await race(keyboard.insert_text(text))


async def read_code(tab: Tab, editor: Element) -> str | None:
    """Return the whole text, or None if the editor does not give it. The caret ends at the top."""
    keyboard, race = tab.page.keyboard, tab.gate.race
    if not await editor.run("focusEditor"):
        return None
    await race(keyboard.press("ControlOrMeta+a"))
    text = await editor.frame.run("copyCode")
    await race(keyboard.press("ArrowLeft"))
    return text if text is None else text.replace("\r\n", "\n")
