"""The risks that browser actions declare, judged from their arguments and their targets."""

from collections.abc import Mapping

from ...action import Arguments
from ..keys import chords
from ..risk import (
    Facts,
    risk_of_address,
    risk_of_choice,
    risk_of_click,
    risk_of_enter,
    risk_of_words,
)

Targets = Mapping[str, Facts]


def of_opening(arguments: Arguments, _: Targets) -> str | None:
    return risk_of_address(str(arguments.get("url", "")))


def of_typing(arguments: Arguments, targets: Targets) -> str | None:
    is_menu = targets["index"].role == "select"
    return risk_of_choice(str(arguments.get("text", ""))) if is_menu else None


def of_choosing(arguments: Arguments, targets: Targets) -> str | None:
    """Whatever is not a native menu is clicked, to open it."""
    return risk_of_choice(str(arguments.get("text", ""))) or risk_of_click(targets["index"])


def of_dragging(_: Arguments, targets: Targets) -> str | None:
    return risk_of_click(targets.get("to", targets["index"]))


def of_answering(arguments: Arguments, targets: Targets) -> str | None:
    dialog = targets.get("dialog")
    return risk_of_words(dialog.name) if dialog and arguments.get("accept") else None


def of_keys(arguments: Arguments, targets: Targets) -> str | None:
    if (focus := targets.get("focus")) is None:
        return None
    keys = [chord.rpartition("+")[2] for chord in chords(str(arguments.get("keys", "")))]
    presses = [n for n, key in enumerate(keys) if key in ("Enter", "NumpadEnter", "Space")]
    if presses and "Tab" in keys[: presses[-1]]:
        return "presses a control that cannot be known beforehand"
    if any(key.endswith("Enter") for key in keys):
        return risk_of_enter(focus)
    if "Delete" in keys and not focus.is_field:
        return "deletes"
    return risk_of_click(focus) if presses else None
