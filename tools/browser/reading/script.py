"""Calls into the reading scripts, which are put into a document the first time it is read."""

from pathlib import Path
from typing import Any
from weakref import WeakSet

from ..frame import Element, Frame
from ..scripts import load_library

_MODULES = sorted(Path(__file__).with_name("js").glob("*.js"))
_SECONDS = 60  # A page of tens of thousands of rows takes longer than a click may.
_equipped = WeakSet[Frame]()


async def run(subject: Frame | Element, name: str, *args: Any) -> Any:
    """The result of an exported function. An element is its first argument."""
    frame = subject.frame if isinstance(subject, Element) else subject
    if frame not in _equipped:
        library = load_library(*_MODULES, beside_observer=True)
        await frame.call(f"() => {{ globalThis.handiworkReading ??= {library} }}")
        _equipped.add(frame)
    return await subject.call(f"handiworkReading.{name}", *args, seconds=_SECONDS)
