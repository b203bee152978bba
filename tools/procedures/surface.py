"""What a row's procedure needs of its environment, beyond the actions."""

from typing import Any, NamedTuple

from ...domain.actions import ActionResult, Call
from ...domain.errors import ActionError
from ...domain.pages import Page
from ...domain.procedures import Element
from ..environment import Environment
from ..net.busy import BUSY, SiteRefused
from .bindings import ADDRESS_ARGUMENT, Wanted
from .outlines import page_of_text


class Busy(NamedTuple):
    """The site has answered 429 or 503."""

    retry_after: float | None


class Surface:
    """This one is for an agent without a browser, whose page is what its last tool returned."""

    may_change = False
    """Whether its page can change while nothing is done."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.busy: Busy | None = None
        self._page = Page(status=0)

    @property
    def address(self) -> str:
        """The address to which an action that names none would send its requests."""
        return ""

    async def begin(self, *, blank: bool, first_address: str = "") -> None:
        """Start a row, so that nothing of the last one can be taken for this one's.

        With `blank`, the last one's page is also taken out of the model's sight.
        """
        self._page = Page(status=0)

    async def hand_over(self) -> None:
        """Get a row that code has begun ready for the model."""

    async def close(self) -> None:
        """Let go of what the rows needed."""

    async def watch(self) -> None:
        """Get ready for an action."""
        self.busy, self._page = None, Page(status=0)

    def note_refusal(self, call: Call, refusal: SiteRefused) -> None:
        self._page = Page(status=refusal.status)
        self.busy = Busy(refusal.retry_after) if refusal.status in BUSY else None

    def note(self, call: Call, result: ActionResult) -> None:
        """Take in what an action returned."""
        if not result.error:
            text = self.environment.scope.secrets.mask(result.text)
            self._page = page_of_text(str(call.arguments.get(ADDRESS_ARGUMENT, call.name)), text)

    async def page(self) -> Page:
        """Return this row's present page, with secrets masked."""
        return self._page

    async def nudge(self) -> None:
        """Give a page that loads as it is scrolled a reason to."""

    async def find(self, element: Element, name: Wanted | None, context: Wanted | None) -> int:
        """Return the index of the one element that fits, or raise ActionError."""
        raise ActionError("This agent has no page on which to find an element.")

    async def shown_by(self, index: int) -> str | None:
        """Return what a field holds, or `checked`. None means that it hides what it holds."""
        return None

    async def login(self) -> Any:
        """Return what of a login belongs to this tab alone, for `adopt`."""
        return None

    async def adopt(self, login: Any) -> None:
        """Take on another tab's login."""
