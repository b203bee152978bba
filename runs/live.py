"""A person can watch a run's browser, and take it over while the run stands still."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, Protocol

from ..domain.errors import ActionError, Conflict, NotFound
from ..domain.journal import UserInput
from ..domain.runs import RESUMABLE, Run
from ..nodes.context import RunContext
from ..tools.browser.environment import BrowserEnvironment
from ..tools.browser.live import Input, Mouse, apply, hand_back, screencast
from ..tools.browser.tab import Tab
from ..tools.browser.toolkit import BrowserToolkit
from .context import open_context
from .services import Services

_POLL_SECONDS = 0.2
_SAVED_TABS = "browser/tabs/"

Tell = Callable[[dict[str, Any]], Awaitable[None]]
"""A view passes each change of its state to one of these."""

NO_BROWSER: dict[str, Any] = {
    "type": "state",
    "live": False,
    "onWorker": False,  # To a client of version 0.1.0, true means that there is no live view.
    "control": False,
    "task": None,
    "tasks": [],
    "url": "",
    "tabs": [],
    "dialog": None,
}


class View(Protocol):
    """A view shows a browser of this process, as `LiveView` does, or one of a worker."""

    async def watch(self, show: Callable[[bytes], Awaitable[None]]) -> None: ...

    async def choose(self, task: str | None) -> None: ...

    async def take(self, task: str | None) -> None: ...

    async def send(self, given: Input) -> None: ...

    async def release(self) -> None: ...


class LiveView:
    """Each viewer has one. While in control it holds the run's lock, so nobody can resume."""

    def __init__(self, services: Services, run_id: str, tell: Tell) -> None:
        self._services, self._store, self._run_id, self._tell = (
            services,
            services.store,
            run_id,
            tell,
        )
        self._task: str | None = None
        self._control: AsyncExitStack | None = None
        self._held: dict[str, BrowserEnvironment] = {}
        self._has_acted = False
        self._told: dict[str, Any] = {}
        self._changing = asyncio.Lock()

    @property
    def has_control(self) -> bool:
        return self._control is not None

    async def watch(self, show: Callable[[bytes], Awaitable[None]]) -> None:
        """Show the current tab's frames until cancelled."""
        while True:
            tab = self._tab()
            async with AsyncExitStack() as casting:
                await self._report()
                if tab:
                    with suppress(ActionError):  # it has closed already
                        await casting.enter_async_context(screencast(tab, show))
                while self._tab() is tab:
                    await asyncio.sleep(_POLL_SECONDS)
                    if self._control and not await self._stands_still():
                        await self.release()
                    await self._report()

    async def choose(self, task: str | None) -> None:
        """Choose the sub-task whose tabs are shown. Without a match, the latest one's are."""
        self._task = task
        if self._control and (environment := self._environment()):
            await environment.keeper.restore()

    async def take(self, task: str | None) -> None:
        """Take control, or raise Conflict if the run is not resumable or someone else has it."""
        async with self._changing, AsyncExitStack() as stack:
            if self._control:
                return
            run = await self._claim(stack)
            context = self._services.live.get(run.id)
            if context is None or context.journal.attempt != run.attempt:
                context = await stack.enter_async_context(open_context(self._services, run))
            saved = await context.scope.workspace.state.all()
            tasks = [key.removeprefix(_SAVED_TABS) for key in saved if key.startswith(_SAVED_TABS)]
            if not (toolkit := _toolkit(context)) or not (tasks or toolkit.environments):
                raise Conflict("This run has not opened a page yet.")
            await stack.enter_async_context(toolkit.lend())
            for name in tasks:
                await toolkit.open(name)
            self._held = toolkit.environments
            stack.push_async_callback(self._hand_back, context)
            self._control, self._has_acted = stack.pop_all(), False
        await self.choose(task)
        await self._report()

    async def send(self, given: Input) -> None:
        if not self._control or not (environment := self._environment()):
            raise Conflict("Take the browser over first.")
        only_looks = isinstance(given, Mouse) and given.type in ("move", "wheel")
        if not (self._has_acted or only_looks):  # This overrules what the agent had decided.
            await self._store.runs.send(self._run_id, UserInput())
            self._has_acted = True
        await apply(environment, given)

    async def release(self) -> None:
        """Give control back. This finishes even if cancelled, or the run would stay locked."""

        async def release() -> None:
            async with self._changing:
                if self._control:
                    try:
                        await self._control.aclose()
                    finally:
                        self._control, self._held = None, {}

        await asyncio.shield(release())

    async def _claim(self, stack: AsyncExitStack) -> Run:
        for _ in range(10):  # an attempt that has just ended holds the lock a moment longer
            if not await self._stands_still():
                break
            if await self._store.locks.acquire(self._run_id):
                stack.push_async_callback(self._unlock)
                if (run := await self._store.runs.get(self._run_id)).status in RESUMABLE:
                    return run
            await asyncio.sleep(0.1)
        else:
            raise Conflict("Someone else has taken this browser over.")
        raise Conflict("Only a run that is waiting, interrupted or failed can be taken over.")

    async def _unlock(self) -> None:
        try:
            with suppress(NotFound):
                if (await self._store.runs.get(self._run_id)).status == "cancelled":
                    await self._store.state_of(self._run_id).clear()  # handing back saved again
        finally:
            await self._store.locks.release(self._run_id)

    async def _hand_back(self, context: RunContext) -> None:
        context.observations.clear()  # made before the person changed the page
        for environment in self._held.values():
            await hand_back(environment)

    async def _stands_still(self) -> bool:
        with suppress(NotFound):
            return (await self._store.runs.get(self._run_id)).status in RESUMABLE
        return False

    def _environments(self) -> dict[str, BrowserEnvironment]:
        if self._control:
            return self._held
        context = self._services.live.get(self._run_id)
        toolkit = context and _toolkit(context)
        return {n: e for n, e in toolkit.environments.items() if e.tabs.current} if toolkit else {}

    def _name(self) -> str | None:
        names = self._environments()
        latest = max(names, key=lambda name: (len(name), name), default=None)
        # The sub-task of a job's row is named after the tab in which it is done.
        own = (name for name in names if f"{self._task}-".startswith(f"{name}-"))
        return max(own, key=len, default=latest)

    def _environment(self) -> BrowserEnvironment | None:
        return self._environments().get(self._name() or "")

    def _tab(self) -> Tab | None:
        environment = self._environment()
        return environment and environment.tabs.current

    async def _report(self) -> None:
        environment, tab = self._environment(), self._tab()
        mask = environment.scope.secrets.mask if environment else str
        tabs = environment.tabs.by_number.items() if environment else ()
        dialog = tab and tab.dialog
        state = {
            **NO_BROWSER,
            "live": tab is not None,
            "control": self.has_control,
            "task": self._name(),
            "tasks": list(self._environments()),
            "url": mask(tab.url)[:2000] if tab else "",
            "tabs": [
                {"number": n, "title": mask(each.title or each.url)[:80], "current": each is tab}
                for n, each in tabs
            ],
            "dialog": dialog and {"kind": dialog.type, "message": mask(dialog.message)[:1000]},
        }
        if state != self._told:
            self._told = state
            await self._tell(state)


def _toolkit(context: RunContext) -> BrowserToolkit | None:
    toolkit = context.toolkits.get("browser")
    return toolkit if isinstance(toolkit, BrowserToolkit) else None
