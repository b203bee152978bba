"""Pointing a step at the page's elements. Anything short of certainty is an error."""

import asyncio
import re

from ....domain.actions import REGIONS, Call, Intent, Target
from ....domain.errors import ActionError
from ....domain.recipes import Element, Step
from ....tools.browser.environment import BrowserEnvironment
from ....tools.browser.frame import Element as Handle
from ....tools.browser.intents import INDEX_ARGUMENTS
from ....tools.browser.reading.script import run
from ....tools.environment import Environment
from ..deeds import argument_of

_LOOKS, _PAUSE_SECONDS = 4, 0.4
_MOVING = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d{4}年)?\d\d?月\d\d?日|\d\d?:\d\d(?::\d\d)?"
    r"|(?<=[(（])\d{1,3}(?:,\d{3})*(?=[)）])"
    r"|\d[\d,]*(?= ?(?:results?|items?|rows?|records?|entries|matches|[条个项件]))",
    re.IGNORECASE,
)
_ONWARD = re.compile(
    r"\W*(?:next(?: page)?|(?:load|show) more|下一?页|后一?页|加载更多)\W*|[›»>]", re.IGNORECASE
)


async def aim(environment: Environment, step: Step, errand: str) -> Call:
    """Looks a few times, since a page may still be drawing itself. Raises ActionError."""
    for _ in range(_LOOKS - 1 if step.find and not step.optional else 0):
        try:
            return await _aim(environment, step, errand)
        except ActionError:
            await asyncio.sleep(_PAUSE_SECONDS)
    return await _aim(environment, step, errand)


async def _aim(environment: Environment, step: Step, errand: str) -> Call:
    call = Call(name=step.do, arguments=step.arguments)
    wanted = {argument_of(part): element for part, element in step.find.items()}
    for name, element in wanted.items():
        targets = {name: Target(**element.model_dump(exclude={"form"}))}
        try:  # An intent with a risk is held to its exact context.
            call = await environment.locate(call, Intent(targets=targets, risk="replay"))
        except ActionError:
            call = await environment.locate(call, Intent(targets=targets))
    present = await environment.inspect(call)
    if present.targets.keys() & {*INDEX_ARGUMENTS, "point"} - wanted.keys():
        raise ActionError("It points at an element by number. Describe the element under `find`.")
    for name, element in wanted.items():
        if name not in present.targets:
            raise ActionError(f'There is no {element.role} "{element.name}".')
        _compare(present.targets[name], element, None if present.risk or step.risk else errand)
    if present.targets and present.risk and not step.risk:
        raise ActionError(f"It now does more than when it was recorded: it {present.risk}.")
    return call


async def has_next_page(environment: Environment) -> bool:
    """Whether the page has a pager that leads on."""
    if not isinstance(environment, BrowserEnvironment):
        return False
    for frame in await (await environment.tab()).frames.all():
        controls = [
            c for role in ("link", "button") for c in await frame.run("candidates", role, "")
        ]
        for control in (c for c in controls if _ONWARD.fullmatch(c["name"])):
            pager = await run(Handle(frame, control["id"]), "describePager")
            if await run(frame, "findPager", pager, 0):
                return True
    return False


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
    asked = _numbers(re.sub(r"https?://[!-~]+", " ", errand))
    pairs = zip(_MOVING.findall(found), _MOVING.findall(wanted), strict=False)
    return all(now == then or not _numbers(then) <= asked for now, then in pairs)


def _numbers(text: str) -> set[str]:
    return {digits.lstrip("0") for digits in re.findall(r"\d+", text)}
