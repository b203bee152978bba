"""The addresses that writes led to. Requesting one again might repeat the write."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ...domain.actions import Intent
from .risk import is_named_delete

Use = Literal["acted", "may_act", "shows", "doubted"]
"""What an address was to the write that led to it.

acted    A risky action asked for it first, so it is the write itself.
may_act  Nothing tells whether it carried the write out.
shows    It came after a POST, or was never requested, so it should only show the outcome.
doubted  A harmless-looking control asked for it with a query. It is more likely a filter.
"""

_MOST_KEPT, _MOST_READ = 500, 2000


@dataclass
class Cause:
    """The action behind what a sub-task's tabs do, until the next action takes its place."""

    intent: Intent = field(default_factory=Intent)
    restoring: bool = False
    posted: bool = False
    """It has sent a request other than GET."""
    calls: int = 0
    pages: int = 0
    """How many requests it has made, and how many of them were for documents."""

    @property
    def writes(self) -> bool:
        return self.intent.sends == "data" or self.intent.risk is not None

    def use_of(self, url: str) -> Use | None:
        """Judge a document that it requests by GET. None means that it only reads."""
        if self.posted and (self.writes or self.intent.sends != "query"):
            return "shows"
        if self.writes:
            return "acted" if self.intent.risk and not self.pages else "may_act"
        # A Delete link is not asked about unless its address says so too, yet it may act.
        if any(is_named_delete(target.name) for target in self.intent.targets.values()):
            return "may_act"
        return "doubted" if self.intent.sends == "unknown" and "?" in url else None


class SpentAddresses:
    """They belong to the run, since one sub-task's tab may lead where another's has written."""

    def __init__(self) -> None:
        self.uses: dict[str, Use] = {}
        self._read: dict[str, None] = {}
        """The latest comes last. To forget one only makes a restore more careful."""

    def use_of(self, url: str) -> Use | None:
        return self.uses.get(_key(url)) or self.uses.get(url.partition("#")[0])

    def note_request(self, url: str, cause: Cause, *, whole_tab: bool) -> None:
        """Record a GET for a document, or one hop of its redirects."""
        use, key = cause.use_of(url), _key(url)
        cause.pages += 1
        if use:
            self._spend(key, use)
            return
        # Opening it on purpose shows that it is a page to read.
        if whole_tab and not cause.restoring and self.uses.get(key) != "acted":
            self.uses.pop(key, None)
        if key not in self.uses:
            self._read[key] = self._read.pop(key, None)
            if len(self._read) > _MOST_READ:
                del self._read[next(iter(self._read))]

    def note_move(self, url: str, cause: Cause) -> None:
        """Record an address that the page gave itself without loading it."""
        if cause.writes:
            self._spend(_key(url), "shows")
        elif self.use_of(url) in (None, "shows", "doubted"):
            self.note_request(url, Cause(restoring=cause.restoring), whole_tab=True)

    def _spend(self, key: str, use: Use) -> None:
        """An address that was read before, such as the list that a form returns to, stays safe."""
        if key not in self._read and key.startswith("http"):
            self.uses.setdefault(key, use)
            if len(self.uses) > _MOST_KEPT:
                del self.uses[next(iter(self.uses))]


def _key(url: str) -> str:
    """A fragment counts only if it is a route, such as `#/orders`."""
    return re.sub(r"#(?![/!]).*", "", url)
