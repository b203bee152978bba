"""A tab's requests: which to wait for, which were the action's writes, and which failed."""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession

from ...domain.actions import Write
from ..net.addresses import site_of
from ..scope import Scope
from .sent import write_of
from .spent import Cause

_AWAITED = {"Document", "XHR", "Fetch", "Script", "Stylesheet"}
_CALLS = {"Document", "XHR", "Fetch"}
_READS = {"GET", "HEAD", "OPTIONS"}
_REJECTIONS = (400, 422)
_TIMESTAMP = re.compile(r"\d{10,}")
_REPEATS_OF_POLLING = 2
_REPEATS_OF_A_LOOP = 3
_LONG_POLL = re.compile(r"poll(ing)?/?$|/(comet|sockjs|socket\.io|signalr|longpoll)", re.I)

# Seconds that a request may hold up a step.
_WRITE, _READ, _AT_LOAD, _BRIEFLY, _BODY = 15.0, 5.0, 3.0, 1.0, 2.0


@dataclass
class Request:
    method: str
    url: str
    kind: str
    frame: str
    deadline: float
    reported: bool
    """The action itself made this call, so the model hears if it fails."""
    write: Write | None
    own: bool
    status: int | None = None

    @property
    def name(self) -> str:
        return f"{self.method} {without_query(self.url)}"


class Traffic:
    def __init__(
        self, scope: Scope, cause: Callable[[], Cause], on_change: Callable[[], None]
    ) -> None:
        self.page_url = ""
        self.finished = 0
        self._scope = scope
        self._cause = cause
        self._on_change = on_change
        self._open: dict[str, Request] = {}
        self._acting = False
        self._loaded = False
        self._unprompted: Counter[int] = Counter()
        self._answered: Counter[str] | None = None
        self._silent: set[str] = set()
        """Other sites that have left a request unanswered, as a blocked tracker does."""
        self._writes: list[Write] = []
        self._failures: list[str] = []

    def watch(self, session: CDPSession) -> None:
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", lambda event: self._close(event["requestId"]))
        session.on("Network.loadingFailed", self._on_failure)

    def begin(self) -> None:
        self._acting, self._loaded, self._answered = True, False, None
        self._note_silence()
        for request in self._open.values():
            request.deadline = 0

    def end(self) -> None:
        self._acting = False

    def begin_settling(self) -> None:
        """The input is over, so a request that keeps coming back now does so by itself."""
        self._answered = Counter()

    def resume_waiting(self, seconds: float) -> None:
        """Gives the calls that earlier actions left unanswered more time."""
        for request in self._open.values():
            if request.reported:
                request.deadline = time.monotonic() + seconds

    def on_new_page(self, url: str) -> None:
        """What a new page requests while it loads is its own doing, not the action's."""
        self.page_url, self._loaded = url, True
        self._unprompted.clear()
        self._note_silence()
        self._open = {key: r for key, r in self._open.items() if r.kind == "Document"}

    def forget_frame(self, frame: str) -> None:
        """The end of its requests is told to another session, or to none."""
        for key in [key for key, request in self._open.items() if request.frame == frame]:
            self._close(key)

    def patience(self) -> float:
        """Seconds until no open request is worth waiting for."""
        latest = max((request.deadline for request in self._open.values()), default=0)
        return max(latest - time.monotonic(), 0)

    def unanswered(self) -> list[str]:
        return [r.name for r in self._open.values() if r.reported and r.deadline and not r.status]

    def drain(self) -> tuple[list[Write], list[str]]:
        """The writes and the failures since the last call."""
        failures, self._failures = self._failures, []
        return self.take_writes(), list(dict.fromkeys(failures))

    def take_writes(self) -> list[Write]:
        writes, self._writes = self._writes, []
        return writes

    def note_popup(self, url: str, problem: str | None) -> None:
        """Count a form that was sent into a new tab, whose request came before any listener."""
        cause = self._cause()
        if cause.intent.form and not cause.calls and url.startswith("http"):
            unseen = {"url": url, "hasPostData": True}
            write = write_of(without_query(url), unseen, cause.intent, self._scope.secrets.mask)
            self._judge(write, problem)

    def _on_request(self, event: Any) -> None:
        url, method, kind = event["request"]["url"], event["request"]["method"], event.get("type")
        if kind not in _AWAITED or not url.startswith("http"):
            return
        if (earlier := self._open.get(event["requestId"])) and "redirectResponse" in event:
            if earlier.write and method in _READS:
                self._report(earlier, None)
                earlier.write, earlier.method, earlier.url = None, method, url
            elif not earlier.write:
                earlier.url = url
            return
        if kind == "Document" or self._is_prompted(event):
            self._open[event["requestId"]] = self._request_of(event)

    def _request_of(self, event: Any) -> Request:
        url, method, kind = event["request"]["url"], event["request"]["method"], event["type"]
        homes = (self.page_url, event.get("documentURL", ""))
        own = kind == "Document" or site_of(url) in map(site_of, homes)
        reported = self._acting and kind in _CALLS and not self._loaded
        write = self._write_of(event["request"]) if reported and own else None
        if not own and site_of(url) in self._silent:
            seconds = 0
        elif kind != "Document" and _LONG_POLL.search(without_query(url)):
            seconds = _BRIEFLY
        elif self._loaded:
            seconds = _AT_LOAD if own else _BRIEFLY
        else:
            seconds = _WRITE if write else _READ
        frame, deadline = event.get("frameId", ""), time.monotonic() + seconds
        return Request(method, url, kind, frame, deadline, reported and seconds > 0, write, own)

    def _write_of(self, request: Any) -> Write | None:
        """A GET is a write only as the first request of a risky action."""
        cause, method = self._cause(), request["method"]
        cause.calls += 1
        if method in _READS and not (cause.intent.risk and cause.calls == 1):
            return None
        cause.posted |= method not in _READS and cause.intent.sends != "nothing"
        name = f"{method} {without_query(request['url'])}"
        return write_of(name, request, cause.intent, self._scope.secrets.mask)

    def _note_silence(self) -> None:
        late = (r for r in self._open.values() if 0 < r.deadline < time.monotonic())
        self._silent |= {site_of(r.url) for r in late if not r.own and r.status is None}

    def _is_prompted(self, event: Any) -> bool:
        """False for polling: a request from a repeating timer, or one that keeps coming back."""
        calls = event.get("initiator", {}).get("stack", {}).get("callFrames", [])
        if any(call["functionName"] == "backgroundTimer" for call in calls):
            return False
        request = event["request"]
        key = hash(_TIMESTAMP.sub("", f"{request['url']} {request.get('postData', '')}"))
        name = f"{request['method']} {without_query(request['url'])}"
        looping = (self._answered or {}).get(name, 0) >= _REPEATS_OF_A_LOOP
        if looping or not self._acting:
            self._unprompted[key] += 1
        if looping and request["method"] in _READS:
            return False
        return self._acting and self._unprompted[key] < _REPEATS_OF_POLLING

    def _on_response(self, event: Any) -> None:
        if not (request := self._open.get(event["requestId"])):
            return
        status = request.status = event["response"]["status"]
        self._silent.discard(site_of(request.url))
        self._report(request, f"HTTP {status}" if status >= 400 else None)
        # A body that the page never reads, or a stream, has no end to wait for.
        request.deadline = min(request.deadline, time.monotonic() + _BODY)
        if status >= 400 or status == 204 or event["response"]["mimeType"] == "text/event-stream":
            self._close(event["requestId"])

    def _on_failure(self, event: Any) -> None:
        request = self._open.get(event["requestId"])
        if request and request.status is None and not event.get("canceled"):
            self._report(request, event["errorText"])
        self._close(event["requestId"])

    def _report(self, request: Request, problem: str | None) -> None:
        problem = problem and (self._scope.guard.refusal(request.url) or problem)
        if request.write:
            request.write.rejected = request.status in _REJECTIONS
            self._judge(request.write, problem)
        if request.reported and problem:
            self._failures.append(f"{request.name} failed: {problem.rstrip('.')}.")

    def _judge(self, write: Write, problem: str | None) -> None:
        write.ok = not problem
        write.detail = "; ".join(filter(None, [problem, write.detail])) if problem else ""
        self._writes.append(write)

    def _close(self, key: str) -> None:
        if request := self._open.pop(key, None):
            if self._answered is not None and request.kind in _CALLS:
                self._answered[request.name] += 1
            self.finished += 1
            self._on_change()


def without_query(url: str) -> str:
    return re.split(r"[?#]", url, maxsplit=1)[0]
