"""Telling the model what an action changed."""

from collections.abc import Callable
from typing import Any

from .tab import Tab
from .wording import quote, shorten

_MOST_FAILURES = 3
_SIDES = {"up": "above", "down": "below", "left": "left", "right": "right"}


def describe_effects(
    tab: Tab, mask: Callable[[str], str], failures: list[str], notes: list[str], *, quietly: bool
) -> list[str]:
    effects, said = tab.effects, []
    url = shorten(mask(tab.url), 150)
    if effects.navigated and tab.failure:
        return [f"{url} did not load: {tab.failure}", *notes]
    if effects.navigated:
        said.append(f"Now at {url}" + (f" (HTTP {tab.status})" if tab.status >= 400 else ""))
    elif not quietly:
        if effects.controls:
            said.append(f"{effects.controls} new control{'s' * (effects.controls > 1)} appeared.")
        if effects.text:
            said.append(f"New text: {quote(mask(effects.text), 80)}")
        elif effects.removed:
            said.append("Some text went away.")
    if tab.dialog or tab.crashed:
        said.append(tab.gate.reason or "")
    if effects.chooser:
        said.append("It asks for a file: use upload_file on it.")
    said += [shorten(mask(failure), 400) for failure in failures[:_MOST_FAILURES]]
    if len(failures) > _MOST_FAILURES:
        said.append(f"{len(failures) - _MOST_FAILURES} more requests failed.")
    if waiting := tab.traffic.unanswered():
        said.append(f"No answer yet to {shorten(mask(waiting[0]), 150)}; `wait` if it matters.")
    return [*said, *effects.notes, *notes]


def describe_position(direction: str, found: dict[str, Any]) -> str:
    if not found.get("moved"):
        return f"It does not scroll any further {direction}."
    if found["extent"] is None:
        return f"Scrolled {direction}."
    side = _SIDES[direction]
    rest = found["extent"].get(side)
    return (
        f"Scrolled {direction}; {rest} pages {side}."
        if rest
        else f"Scrolled {direction}, as far as it goes."
    )
