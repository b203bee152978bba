"""These functions point a step at the page's elements. Anything short of certainty is an error."""

import asyncio
import re

from ...domain.actions import REGIONS, Call, Intent, Target, Traits
from ...domain.errors import ActionError
from ...domain.links import without_addresses
from ...domain.procedures import Element, Step
from ...tools.browser.environment import BrowserEnvironment
from ...tools.environment import Environment
from ..recorded import argument_of
from .replay import is_same

_LOOKS, _PAUSE_SECONDS = 4, 0.4
_MOVING = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d{4}年)?\d\d?月\d\d?日|\d\d?:\d\d(?::\d\d)?"
    r"|(?<=[(（])\d{1,3}(?:,\d{3})*(?=[)）])"
    r"|\d[\d,]*(?= ?(?:results?|items?|rows?|records?|entries|matches|[条个项件]))",
    re.IGNORECASE,
)


async def aim(environment: Environment, step: Step, traits: Traits, errand: str) -> Call:
    """Look a few times, since a page may still be drawing itself, or else raise ActionError."""
    for _ in range(_LOOKS - 1 if step.find and not step.optional else 0):
        try:
            return await _aim(environment, step, traits, errand)
        except ActionError:
            await asyncio.sleep(_PAUSE_SECONDS)
    return await _aim(environment, step, traits, errand)


async def _aim(environment: Environment, step: Step, traits: Traits, errand: str) -> Call:
    call = Call(name=step.do, arguments=step.arguments)
    wanted = {argument_of(part): element for part, element in step.find.items()}
    for name, element in wanted.items():
        try:  # An intent with a risk is held to its exact context.
            call = await environment.locate(call, _intent(name, element, "replay"))
        except ActionError:
            if isinstance(environment, BrowserEnvironment):
                wanted[name] = await _as_spelt(environment, element)
            try:
                call = await environment.locate(call, _intent(name, wanted[name], "replay"))
            except ActionError:
                call = await environment.locate(call, _intent(name, wanted[name], None))
    present = await environment.inspect(call)
    if present.targets.keys() & {*traits.elements, "point"} - wanted.keys():
        raise ActionError("It points at an element by number. Describe the element under `find`.")
    for name, element in wanted.items():
        if name not in present.targets:
            raise ActionError(f'There is no {element.role} "{element.name}".')
        _compare(present.targets[name], element, None if present.risk or step.risk else errand)
    if present.targets and present.risk and not step.risk:
        raise ActionError(f"It now does more than when it was recorded: it {present.risk}.")
    return call


def _intent(argument: str, element: Element, risk: str | None) -> Intent:
    return Intent(targets={argument: Target(**element.model_dump(exclude={"form"}))}, risk=risk)


async def _as_spelt(environment: BrowserEnvironment, wanted: Element) -> Element:
    """Return the element in the page's own letter case, if the page has only one such spelling."""
    openings = (
        {wanted.name, wanted.name.lower(), wanted.name.title()} if wanted.role in REGIONS else {""}
    )
    found = [
        each
        for frame in await (await environment.tab()).frames.all()
        for opening in openings
        for each in await frame.run("candidates", wanted.role, opening)
        if is_same(each["name"], wanted.name)
    ]
    spelt: dict[str, str] = {}
    for key, text in (("name", wanted.name), ("context", wanted.context)):
        spellings = {each[key] for each in found if is_same(each[key], text)}
        spelt[key] = spellings.pop() if len(spellings) == 1 else text
    return wanted.model_copy(update=spelt)


def _compare(found: Target, wanted: Element, errand: str | None) -> None:
    """Without an errand, not even a count may differ."""
    what = f'The {wanted.role} "{wanted.name}"'
    if found.role != wanted.role or not is_alike(
        found.name, wanted.name, errand if wanted.role in REGIONS else None
    ):
        raise ActionError(f'{what} is not there, but the {found.role} "{found.name}" is.')
    in_row = wanted.in_row
    if not is_alike(found.context, wanted.context, None if in_row else errand):
        raise ActionError(f'{what} belongs to "{found.context}", not to "{wanted.context}".')
    if wanted.origin and found.origin != wanted.origin:
        raise ActionError(f"{what} is on {found.origin}, not on {wanted.origin}.")
    if missing := [label for label in wanted.form if label not in found.form]:
        raise ActionError(f'{what} is not in a form where "{missing[0]}" is filled in.')


def is_alike(found: str, wanted: str, errand: str | None) -> bool:
    """A count, day or time may move on, unless the user named it. An id or a year may not."""
    if found == wanted or errand is None:
        return found == wanted
    if _MOVING.sub("#", found) != _MOVING.sub("#", wanted):
        return False
    asked = _numbers(without_addresses(errand))
    pairs = zip(_MOVING.findall(found), _MOVING.findall(wanted), strict=False)
    return all(now == then or not _numbers(then) <= asked for now, then in pairs)


def _numbers(text: str) -> set[str]:
    return {digits.lstrip("0") for digits in re.findall(r"\d+", text)}
