"""Going gently with each site: a few requests at a time, and fewer once it says that it is busy."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...domain.errors import ActionError

AT_ONCE = 4
LONGEST_WAIT = 900.0
_FIRST_WAIT, _LONGEST_OWN_WAIT = 1.0, 60.0
_FIRST_GAP, _LONGEST_GAP = 0.25, 10.0
_CALM_BEFORE_FASTER = 10


@dataclass
class Site:
    """One host's pace."""

    at_once: int = AT_ONCE
    gap: float = 0
    """The least time between the starts of two requests."""
    not_before: float = 0
    open: int = 0
    refusals: int = 0
    """How many times in a row it has said that it is busy."""
    calm: int = 0
    slowed_at: float = 0
    freed: asyncio.Event = field(default_factory=asyncio.Event)

    def slow_down(self, retry_after: float | None, started: float) -> None:
        now = time.monotonic()
        # The requests that were already under way meet the same refusal, which counts once.
        if started >= self.slowed_at:
            self.slowed_at, self.refusals = now, self.refusals + 1
            self.gap = min(max(self.gap * 2, _FIRST_GAP), _LONGEST_GAP)
        own = min(_FIRST_WAIT * 2 ** (max(self.refusals, 1) - 1), _LONGEST_OWN_WAIT)
        self.not_before = max(self.not_before, now + (own if retry_after is None else retry_after))
        self.at_once, self.calm = 1, 0

    def speed_up(self) -> None:
        self.refusals, self.calm = 0, self.calm + 1
        if self.calm % _CALM_BEFORE_FASTER == 0:
            self.at_once = self.at_once if self.gap else min(self.at_once + 1, AT_ONCE)
            self.gap = self.gap / 2 if self.gap > _FIRST_GAP / 4 else 0


class Pacer:
    def __init__(self) -> None:
        self._sites: dict[str, Site] = {}

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[Site]:
        """Wait until the address's site may be asked. Raises ActionError if that is far off."""
        host = _host_of(url)
        while True:
            site = self._sites.setdefault(host, Site())
            if (wait := site.not_before - time.monotonic()) > LONGEST_WAIT:
                raise ActionError(f"{host} has asked to be left alone for {wait / 60:.0f} minutes.")
            if wait > 0:
                await asyncio.sleep(wait)
            elif site.open >= site.at_once:
                site.freed.clear()
                await site.freed.wait()
            else:
                break
        site.open, site.not_before = site.open + 1, time.monotonic() + site.gap
        try:
            yield site
        finally:
            site.open -= 1
            site.freed.set()
            if not (site.open or site.gap) and site.at_once == AT_ONCE:
                del self._sites[host]  # A job may visit another site for each row.


def _host_of(url: str) -> str:
    try:
        return urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""
