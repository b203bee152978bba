"""What a call would act on, and finding that again without its index."""

import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from ...domain.actions import REGIONS, Intent, Target
from ...domain.errors import ActionError
from ..action import Action, Arguments
from ..scope import Scope
from .forms import form_of, sends_of
from .frame import Element, Frame
from .keys import chords
from .refilling import place_of
from .risk import Facts, risk_of_click
from .tab import Tab
from .wording import quote, shorten

INDEX_ARGUMENTS = ("index", "next", "to")

_LONGEST_NAME = 120
_LONGEST_ROW = 115
"""Stored recipes hold rows cut at this length, and must still match."""


async def inspect(
    action: Action,
    arguments: Arguments,
    tab: Tab | None,
    element_of: Callable[[int], Awaitable[Element]],
    scope: Scope,
) -> Intent:
    traits = action.traits
    if traits.aims_at == "dialog" and tab and tab.dialog:
        message = scope.secrets.mask(tab.dialog.message)
        origin = "/".join(tab.url.split("/")[:3])
        target = Target(role="dialog", name=shorten(message, 500), origin=origin)
        risk = _risk(action, arguments, {"dialog": Facts(role="dialog", name=message)})
        return Intent(targets={"dialog": target}, risk=risk, always_ask=action.always_ask)
    elements = {
        name: await element_of(int(arguments[name]))
        for name in traits.elements
        if arguments.get(name) is not None
    }
    if tab and not elements and not tab.gate.reason:
        if traits.aims_at == "focus":
            elements["focus"] = await focused(tab)
        elif traits.aims_at == "point" and None not in (arguments.get("x"), arguments.get("y")):
            elements["point"] = await _descend(tab, "elementAt", arguments["x"], arguments["y"])
    facts = {name: Facts(**await element.run("describe")) for name, element in elements.items()}
    targets = {name: _target(facts[name], elements[name].frame, scope) for name in facts}
    risk = _risk(action, arguments, facts)
    intent = Intent(targets=targets, risk=risk, always_ask=action.always_ask)
    if pressed := _pressed(action, arguments, facts):
        intent.sends = sends_of(pressed)
        if intent.sends == "data" or (risk and (pressed.submits or pressed.form)):
            intent.form = form_of(pressed)
    elif not action.reads_only:
        intent.sends = "query" if traits.effect == "gathers" else "unknown"
    return intent


def _pressed(action: Action, arguments: Arguments, facts: dict[str, Facts]) -> Facts | None:
    """Find the control that a call presses, or the field in which it presses Enter."""
    if (first := next(iter(facts.values()), None)) is None:
        return None
    if action.traits.aims_at == "focus":
        keys = ("Enter",) if first.is_field else ("Enter", "Space")
        pressing = any(key.endswith(keys) for key in chords(str(arguments.get("keys", ""))))
        return first if pressing else None
    return first if action.traits.effect == "presses" and not first.is_field else None


async def focused(tab: Tab) -> Element:
    return await _descend(tab, "focusedElement")


async def _descend(tab: Tab, finder: str, *point: float) -> Element:
    """Follows the focus, or a point, down through frames."""
    frame = await tab.frames.top()
    while element := frame.handle(await frame.run(finder, *point)):
        if (corner := await element.run("frameCorner")) is None:
            return element
        point = tuple(value - offset for value, offset in zip(point, corner, strict=False))
        frame = await tab.frames.inside(element)
    raise ActionError("There is nothing at that place on the page.")


def _risk(action: Action, arguments: Arguments, facts: dict[str, Facts]) -> str | None:
    """A write that declares no risk is judged as a click on each of its targets."""
    if action.risk is not None or action.reads_only:
        return action.declared_risk(arguments, facts)
    return next(filter(None, map(risk_of_click, facts.values())), None)


def _target(facts: Facts, frame: Frame, scope: Scope) -> Target:
    mask = scope.secrets.mask
    return Target(
        role=facts.role,
        name=_brief(facts.name, scope),
        context=_context(facts.context, facts.in_row, scope),
        in_row=facts.in_row,
        frame=_place(frame, scope),
        origin=facts.origin,
        form={_brief(name, scope): mask(value) for name, value in facts.form.items()},
    )


def _brief(text: str, scope: Scope) -> str:
    return shorten(scope.secrets.mask(text), _LONGEST_NAME)


def _context(text: str, in_row: bool, scope: Scope) -> str:
    return shorten(scope.secrets.mask(text), _LONGEST_ROW if in_row else _LONGEST_NAME)


def _place(frame: Frame, scope: Scope) -> str:
    return scope.secrets.mask(place_of(frame))


class Candidate(NamedTuple):
    element: Element
    name: str
    context: str
    href: str


async def candidates(
    frames: list[Frame], role: str, opening: str, place: str, scope: Scope
) -> list[Candidate]:
    """Return the elements of this role, in the frames at this place, whose names begin so."""
    return [
        Candidate(
            Element(frame, each["id"]),
            _brief(each["name"], scope),
            _context(each["context"], each["in_row"], scope),
            each["href"],
        )
        for frame in frames
        if _place(frame, scope) == place
        for each in await frame.run("candidates", role, opening)
    ]


async def locate(frames: list[Frame], target: Target, scope: Scope, *, strict: bool) -> Element:
    """Unless `strict`, a heading may have changed and a table's title may have new figures."""
    opening = re.split(r"[<{…]", target.name, maxsplit=1)[0]
    found = await candidates(frames, target.role, opening, target.frame, scope)
    named = [each for each in found if each.name == target.name]
    if not named and target.role in REGIONS:
        named = [each for each in found if _no_digits(each.name) == _no_digits(target.name)]
    matches = [each for each in named if each.context == target.context]
    if not matches and not strict and not target.in_row:
        matches = named
    if matches and matches[0].href and len({each[2:] for each in matches}) == 1:
        matches = matches[:1]  # One link shown twice, as pagers above and below a list are.
    if len(matches) != 1:
        where = f" ({target.context})" if target.context else ""
        count = f"{len(matches)} elements match" if matches else "Nothing on the page matches"
        raise ActionError(f"{count} the {target.role} {quote(target.name)}{where}.")
    return matches[0].element


def _no_digits(text: str) -> str:
    return re.sub(r"\d+", "0", text)
