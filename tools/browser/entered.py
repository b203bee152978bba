"""What a person types during a take-over is held in memory, so that no picture of it is kept."""

from contextlib import suppress
from pathlib import Path

from .frame import Element
from .link import Gone
from .scripts import load_script
from .tab import Tab

_SCRIPT = Path(__file__).with_name("entered.js")
# A shorter text would be found in ordinary words.
_SHORTEST_SECRET = 5


class Entered:
    def __init__(self) -> None:
        self._texts: dict[Element, str] = {}
        self._secret: set[Element] = set()

    @property
    def secrets(self) -> list[str]:
        """These went into a field that was a password's at some time."""
        texts = (self._texts[field] for field in self._secret)
        return [text for text in texts if len(text) >= _SHORTEST_SECRET]

    async def note(self, field: Element) -> None:
        with suppress(Gone):
            text, is_secret = await field.call(load_script(_SCRIPT, "contentOfField"))
            self._texts[field] = str(text) or self._texts.get(field, "")
            if is_secret:
                self._secret.add(field)

    async def is_shown(self, tab: Tab) -> bool:
        """Tell whether the tab shows any of it. This raises ActionError if the tab cannot say."""
        if typed := [text for text in self._texts.values() if text]:
            for frame in await tab.frames.all():
                if await frame.call(load_script(_SCRIPT, "showsAny"), typed, self.secrets):
                    return True
        return False
