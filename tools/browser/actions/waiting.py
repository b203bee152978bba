"""Waiting for a time, for words to show, or for a figure to reach a value."""

import asyncio
import operator
import re
import time
from collections.abc import Callable

from ....domain.actions import ActionResult
from ....domain.errors import ActionError
from ...action import action
from ...figures.amounts import Amount
from ...figures.written import figures_in
from ..environment import BrowserEnvironment
from ..frame import Frame
from ..link import Gone
from ..tab import Tab

_LONGEST_WAIT = 60
_ROUND_SECONDS = 1.0
"""New frames are noticed this often."""
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"≤": operator.le, "≥": operator.ge, "==": operator.eq, "=": operator.eq}
_CONDITION = re.compile(rf"\s*({'|'.join(_COMPARISONS)})\s*(-?\d+(?:\.\d+)?)\s*")
_LEAD = re.compile(r"[\W_]*(?:[A-Z]{1,3}\W*|[为是约]\W*)?")
"""What may stand between a label and its figure: punctuation and a currency."""
_SPLIT_DECIMAL = re.compile(r"(?<=\d) \. ?(?=\d)")


def _check(seconds: float) -> None:
    if not 0 <= seconds <= _LONGEST_WAIT:
        raise ActionError(f"Wait between 0 and {_LONGEST_WAIT} seconds.")


@action(effect="waits", needs="page", lets_time_pass=True)
async def wait(env: BrowserEnvironment, seconds: float) -> ActionResult:
    _check(seconds)

    async def work(tab: Tab) -> None:
        # What the page does meanwhile is not the agent's doing.
        tab.traffic.end()
        await tab.until(lambda: tab.effects.navigated, seconds)

    return await env.act(work, "Waited.")


@action(reads_only=True, needs="page", lets_time_pass=True)
async def wait_for(
    env: BrowserEnvironment, text: str, figure: str | None = None, seconds: float | None = None
) -> ActionResult:
    """Until text shows, or the figure after it is as given ("<=9.5"). The next action follows at
    once."""
    _check(seconds := seconds or _LONGEST_WAIT)
    if not text.strip():
        raise ActionError("Give the text to wait for.")
    watch = _Watch(text, _test_for(figure))

    async def work(tab: Tab) -> None:
        tab.traffic.end()
        await watch.run(tab, seconds)

    result = await env.act(work, "", quietly=True)
    said = f"The page {'shows' if watch.seen else 'did not come to show'} {env.quote(text)}"
    if figure and watch.seen:
        said += f", {'and the figure is' if watch.met else 'but the figure was never'} {figure}"
    result.text, result.error = f"{said}. {result.text}".strip(), result.error or not watch.met
    return result


def _test_for(figure: str | None) -> Callable[[str], bool]:
    if not figure:
        return lambda _: True
    if not (condition := _CONDITION.fullmatch(figure)):
        raise ActionError('`figure` is <, <=, =, >= or > and a plain number, such as "<=9.5".')
    compare, bound = _COMPARISONS[condition[1]], float(condition[2])

    def holds(following: str) -> bool:
        following = _SPLIT_DECIMAL.sub(".", following)
        found = next(iter(figures_in(following)), None)
        if not (found and _LEAD.fullmatch(following[: found.start])):
            return False
        value = found.value
        size = value.size if isinstance(value, Amount) else value.year if found.is_bare else None
        return size is not None and compare(float(size), bound)

    return holds


class _Watch:
    def __init__(self, text: str, holds: Callable[[str], bool]) -> None:
        self.seen = self.met = False
        self._text = text
        self._holds = holds

    async def run(self, tab: Tab, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.met and (left := deadline - time.monotonic()) > 0:
            await tab.loaded()
            until = time.monotonic() + min(left, _ROUND_SECONDS)
            try:
                frames = await tab.frames.all()
            except Gone:
                continue
            watching = [asyncio.create_task(self._follow(tab, f, until)) for f in frames]
            try:
                for finished in asyncio.as_completed(watching):
                    await finished
                    if self.met:
                        break
            finally:
                for task in watching:
                    task.cancel()
                await asyncio.gather(*watching, return_exceptions=True)

    async def _follow(self, tab: Tab, frame: Frame, until: float) -> None:
        known: list[str] = []
        while not self.met and (left := until - time.monotonic()) > 0:
            try:
                known = await frame.run("changeAfter", self._text, known, left * 1000)
            except Gone:
                tab.frames.discard(frame)
                return
            self.seen |= bool(known)
            self.met |= any(map(self._holds, known))
