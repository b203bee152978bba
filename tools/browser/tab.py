"""One tab: what has happened to it, and waiting until it has settled."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Dialog, Page

from ...domain.errors import ActionError
from ..scope import Scope
from .frame import Frame, install_hook, install_loader
from .frames import Frames
from .link import Gate, Gone, Interrupted, Link
from .spent import Cause, SpentAddresses
from .traffic import Traffic

NAVIGATION_SECONDS = 30.0
_SETTLE_SECONDS = 3.0
_REQUESTS_SECONDS = 30.0
_PARSING_SECONDS = 10.0
_MOST_ROUNDS = 8
_LARGEST_BODY = 256 * 1024


@dataclass
class Effects:
    """What an action did to the page."""

    navigated: bool = False
    controls: int = 0
    """How many appeared."""
    text: str = ""
    """What appeared."""
    removed: bool = False
    tick: str = ""
    """The state of the target, if it is something that a click turns on or off."""
    popups: int = 0
    downloads: int = 0
    """How many of these two the page has announced."""
    chooser: tuple[Link, int] | None = None
    """The file input, if the page asked for a file."""
    notes: list[str] = field(default_factory=list)

    @property
    def opened_something(self) -> bool:
        """A menu that closes often leaves its choice behind as a control, with no new words."""
        return self.controls > 0 and (bool(self.text) or not self.removed)


class Tab:
    link: Link
    frames: Frames

    def __init__(
        self, page: Page, scope: Scope, spent: SpentAddresses, cause: Callable[[], Cause]
    ) -> None:
        self.page = page
        self.gate = Gate()
        self.traffic = Traffic(scope, cause, self.wake)
        self.effects = Effects()
        self.dialog: Dialog | None = None
        self.crashed = False
        self.url = page.url
        self.title = ""
        self.posted = False
        """The page is the reply to a POST, so loading it again would send the form again."""
        self.seen_loading = False
        """False for a popup's first page, which may be the reply to a POST for all we know."""
        self.safe_url = "about:blank"
        """The latest address that is safe to load again."""
        self.is_read_by_code = False
        """No model is told what a new page holds, so the walk that finds that out is saved."""
        self.status = 200
        self.failure: str | None = None
        """Why the page could not be loaded."""
        self._guard = scope.guard
        self._spent = spent
        self._cause = cause
        self._loading = False
        self._document: dict[str, Any] = {}
        self._woken = asyncio.Event()

    async def attach(self) -> None:
        async def adopt(session: CDPSession) -> Link:
            link = Link(session, self.gate)
            await self._prepare(link)
            return link

        # The browser answers these two itself, even while the page shows a dialog.
        session = await Gate().race(self.page.context.new_cdp_session(self.page))
        self.link = Link(session, self.gate)
        info = await Gate().race(session.send("Target.getTargetInfo"))
        self.frames = Frames(self.page, self.link, info["targetInfo"]["targetId"], adopt)
        self._arrive_unseen(self.page.url)
        await adopt(session)

    def _arrive_unseen(self, url: str) -> None:
        """A popup asks for its first page before anything here can listen."""
        self.traffic.page_url = self.url = url
        if url.startswith("http"):
            self._spent.note_request(url, self._cause(), whole_tab=False)
        self._note_safe_url()

    def _note_safe_url(self) -> None:
        if not self.shows_a_reply:
            self.safe_url = self.url

    async def _prepare(self, link: Link) -> None:
        def on_chooser(event: Any) -> None:
            self.effects.chooser = (link, event.get("backendNodeId", 0))
            self.wake()

        self.traffic.watch(link.session)
        handlers: dict[str, Callable[[Any], None]] = {
            "Page.frameRequestedNavigation": self._on_leaving,
            "Page.frameStartedLoading": self._on_leaving,
            "Page.frameNavigated": self._on_navigated,
            "Page.navigatedWithinDocument": self._on_moved,
            "Page.frameStoppedLoading": self._on_stopped,
            "Page.frameDetached": self._on_detached,
            "Page.windowOpen": self._on_window,
            "Page.fileChooserOpened": on_chooser,
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.loadingFailed": self._on_failure,
        }
        for name, handler in handlers.items():
            link.session.on(name, handler)
        if link.session is self.link.session:
            link.session.on("Page.domContentEventFired", lambda _: self._set_loading(False))
        # These take effect even if a dialog is in the way for now.
        free = Link(link.session, Gate())
        await self.gate.race(
            asyncio.shield(
                asyncio.gather(
                    free.send("Page.enable"),
                    free.send(
                        "Network.enable", maxTotalBufferSize=0, maxPostDataSize=_LARGEST_BODY
                    ),
                    free.send("Page.setInterceptFileChooserDialog", enabled=True),
                    install_hook(free),
                    # Another site's frame seldom shows a second document.
                    *([install_loader(free)] if link.session is self.link.session else []),
                    return_exceptions=True,
                )
            )
        )

    @property
    def shows_a_reply(self) -> bool:
        """Whether a write led to the page, so that a restore must not ask for it."""
        return self.posted or self._spent.use_of(self.url) is not None

    @property
    def policies(self) -> dict[str, str]:
        """The headers by which the site restricts what its page may do."""
        headers = {name.lower(): v for name, v in self._document.get("headers", {}).items()}
        return {name: value for name, value in headers.items() if name.endswith("-policy")}

    @property
    def is_leaving(self) -> bool:
        """Its next page has been asked for, and the site has yet to answer."""
        return self._loading and bool(self._document.get("pending"))

    def wake(self) -> None:
        self._woken.set()

    async def until(self, happened: Callable[[], object], seconds: float) -> bool:
        """Waits for events until something has happened. False if the time ran out first."""
        deadline = time.monotonic() + seconds
        while not happened() and not self.gate.reason:
            self._woken.clear()
            try:
                await asyncio.wait_for(self._woken.wait(), deadline - time.monotonic())
            except TimeoutError:
                return False
        return True

    def begin(self) -> None:
        """What happens from now on is the doing of an action."""
        self.effects = Effects()
        self.traffic.begin()

    async def navigate(self, url: str) -> None:
        """Starts loading; `settle` waits for the rest."""
        await self.leave("Page.navigate", url=url)

    async def leave(self, method: str, **params: Any) -> None:
        self._set_loading(True)
        try:
            async with asyncio.timeout(NAVIGATION_SECONDS):
                reply = await self.link.send(method, NAVIGATION_SECONDS + 1, **params)
        except TimeoutError:
            await self._give_up()
            raise ActionError(f"The site did not answer in {NAVIGATION_SECONDS:.0f} s.") from None
        except ActionError:
            self._set_loading(False)
            raise
        if reply.get("errorText") == "net::ERR_ABORTED":
            self._set_loading(False)

    async def settle(self, frame: Frame | None = None) -> None:
        """Until the navigation, requests and short timers that the action started are over."""
        with suppress(Interrupted):
            budget, deadline = _SETTLE_SECONDS, time.monotonic() + _REQUESTS_SECONDS
            self.traffic.begin_settling()
            for rounds_left in reversed(range(_MOST_ROUNDS)):
                await self.loaded()
                await self._answered(deadline)
                finished, started = self.traffic.finished, time.monotonic()
                quiet = await self._in_documents(frame, "settle", budget * 1000) is not None
                budget = max(budget - (time.monotonic() - started), 0.1)
                if rounds_left and (not quiet or self._is_busy(finished)):
                    continue
                if await self._take_stock(frame) and not self._is_busy(finished):
                    break

    async def catch_up(self) -> None:
        """For a popup, whose first request and first events came before `attach`."""
        self.begin()
        with suppress(Gone, Interrupted):
            found = await (await self.frames.top()).run("arrival", NAVIGATION_SECONDS * 1000 / 3)
            if not self.effects.navigated:
                self.status = found["status"]
                if self.url.startswith("chrome-error:"):
                    self._arrive_unseen(found["url"])
                    self.failure = "it did not load"
                if self.failure or self.status >= 400:
                    self.failure = self._guard.refusal(self.url) or self.failure
                refused = f"HTTP {self.status}" if self.status >= 400 else None
                self.traffic.note_popup(self.url, self.failure or refused)
        await self.settle()
        self.traffic.end()

    async def loaded(self) -> None:
        if await self.until(lambda: not self._loading, _PARSING_SECONDS):
            return
        if not self._document.get("pending"):
            self._set_loading(False)
            self.effects.notes.append("The page is still loading.")
        elif not await self.until(lambda: not self._loading, NAVIGATION_SECONDS - _PARSING_SECONDS):
            await self._give_up()
            self.effects.notes.append(f"No answer in {NAVIGATION_SECONDS:.0f} s: outcome unknown.")

    async def _answered(self, deadline: float) -> None:
        while not self.gate.reason:
            if (seconds := min(self.traffic.patience(), deadline - time.monotonic())) <= 0:
                return
            count = self.traffic.finished
            await self.until(lambda count=count: self.traffic.finished != count, seconds)

    async def _give_up(self) -> None:
        self._set_loading(False)
        await self.link.send("Page.stopLoading")

    def _is_busy(self, finished: int) -> bool:
        return self._loading or bool(self.traffic.patience()) or self.traffic.finished != finished

    async def _take_stock(self, acted_in: Frame | None) -> bool:
        """False if a document was replaced meanwhile."""
        if self.is_read_by_code and self.effects.navigated:
            return True
        found = await self._in_documents(acted_in, "aftermath")
        for news in found or ():
            self.effects.controls += news["controls"]
            self.effects.text = news["text"] or self.effects.text
            self.effects.tick = news["tick"] or self.effects.tick
            self.effects.removed |= news["removed"]
            self.effects.downloads = max(self.effects.downloads, news["downloading"])
        return found is not None

    async def _in_documents(
        self, acted_in: Frame | None, name: str, *args: Any
    ) -> list[Any] | None:
        """Runs a function in the top document and this one. None if either was replaced."""

        async def run(frame: Frame) -> Any:
            try:
                return await frame.run(name, *args, seconds=NAVIGATION_SECONDS)
            except Gone:
                self.frames.discard(frame)
                self.effects.navigated = True
                return Gone

        try:
            frames = {await self.frames.top()}
        except Gone:
            return None
        if acted_in and self.frames.is_current(acted_in):
            frames.add(acted_in)
        elif acted_in:
            self.effects.navigated = True
        results = await asyncio.gather(*map(run, frames))
        return None if Gone in results else results

    def _set_loading(self, loading: bool) -> None:
        self._loading = loading
        self.wake()

    def _on_leaving(self, event: Any) -> None:
        here = event.get("disposition", "currentTab") == "currentTab"
        # A link to an app or a script is requested like a page, but nothing ever loads.
        loads = event.get("url", "http").startswith("http")
        if event["frameId"] == self.frames.top_id and here and loads:
            self._set_loading(True)
        elif not loads and not event["url"].startswith(("javascript:", "about:", "blob:", "data:")):
            self.effects.notes.append("It leads to an address that is not a web page.")

    def _on_navigated(self, event: Any) -> None:
        frame = event["frame"]
        self.frames.forget(frame["id"])
        if frame["id"] != self.frames.top_id:
            return
        self.url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
        self.title = ""
        document = self._document if self._document.get("id") == frame["loaderId"] else {}
        self.seen_loading = bool(document)
        self.posted = document.get("method", "GET") != "GET"
        self._note_safe_url()
        self.status = document.get("status", 200)
        problem = document.get("error", "it did not load") if "unreachableUrl" in frame else None
        refusal = self._guard.refusal(self.url) if problem or self.status >= 400 else None
        self.failure = refusal or problem
        self.effects.navigated = True
        self.traffic.on_new_page(self.url)
        self._set_loading(True)

    def _on_moved(self, event: Any) -> None:
        if event["frameId"] == self.frames.top_id:
            self.effects.navigated |= event.get("navigationType") != "fragment" and (
                event["url"].partition("?")[0] != self.url.partition("?")[0]
            )
            self.url = event["url"]
            self._spent.note_move(self.url, self._cause())
            self._note_safe_url()
            if not self._document.get("pending"):
                self._set_loading(False)

    def _on_stopped(self, event: Any) -> None:
        if event["frameId"] == self.frames.top_id:
            self._set_loading(False)

    def _on_detached(self, event: Any) -> None:
        self.frames.forget(event["frameId"])
        self.traffic.forget_frame(event["frameId"])

    def _on_window(self, _: Any) -> None:
        self.effects.popups += 1

    def _on_request(self, event: Any) -> None:
        if event.get("type") != "Document":
            return
        request, whole_tab = event["request"], event.get("frameId") == self.frames.top_id
        if (method := request["method"]) == "GET":
            url = request["url"] + request.get("urlFragment", "")
            self._spent.note_request(url, self._cause(), whole_tab=whole_tab)
        else:
            self._cause().posted = True
        if whole_tab:
            self._document = {"id": event["requestId"], "method": method, "pending": True}

    def _on_response(self, event: Any) -> None:
        if event["requestId"] == self._document.get("id"):
            status, headers = event["response"]["status"], event["response"]["headers"]
            self._document |= {"status": status, "headers": headers, "pending": False}

    def _on_failure(self, event: Any) -> None:
        if event["requestId"] != self._document.get("id"):
            return
        self._document |= {"error": event["errorText"], "pending": False}
        # A reply that is accepted and yet shows no page is a file.
        if event.get("canceled") and self._document.get("status") == 200:
            self.effects.downloads = 1
