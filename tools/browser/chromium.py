"""One browser process, and a guarded context in it for each run."""

import asyncio
import logging
import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast

from playwright.async_api import (
    Browser,
    BrowserContext,
    Error,
    Playwright,
    StorageState,
    async_playwright,
)
from playwright.async_api import TimeoutError as PlaywrightTimeout

from ...domain.errors import ConfigError
from ...domain.settings import Settings
from ..net.guard import Guard
from ..net.proxy import guarded_proxy
from .attach import attach, guard_requests, reaches_proxy
from .finder import check_browser, find_browser, install_command
from .lazy_storage import LazyStorage
from .watchdog import Watchdog

log = logging.getLogger(__name__)

# Chrome reads only the last --disable-features, so ours repeats Playwright's. A test compares them.
_PLAYWRIGHT_DISABLES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning,"
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
_OUR_DISABLES = (
    # Each window, headless too, would load two web pages for its address bar: over 1 s of CPU.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # It would ask Google about the form on every page that has one.
    "AutofillServerCommunication",
    # It would build a site's next page in a new frame and compositor: a quarter of a load's CPU.
    "RenderDocument",
)
_FLAGS = [
    f"--disable-features={_PLAYWRIGHT_DISABLES},{','.join(_OUR_DISABLES)}",
    # The proxy resolves names. So whatever would go round it, such as a call home, finds no host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    # UDP cannot go through the proxy. Chrome and its headless shell spell the flag differently.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--disable-blink-features=AutomationControlled",
]
_CLOSE_SECONDS = 10


@dataclass(frozen=True)
class _Running:
    playwright: Playwright
    browser: Browser
    watchdog: Watchdog
    user_agent: str | None
    """What to send instead of the browser's own, if that says "Headless"."""
    proxied: bool
    description: str


class Chromium:
    """It starts on first use and again if it is lost, and exits whenever this process does."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = asyncio.Lock()
        self.opening_tabs = asyncio.Semaphore(min(os.cpu_count() or 1, 4))
        """Each new tab starts a process. Dozens at once would all be taken for frozen."""
        self._running: _Running | None = None
        self._chores: set[asyncio.Future[Any]] = set()

    async def start(self) -> str:
        """Start now, and say in a line what is running. Raises ConfigError with the fix."""
        return (await self._ready()).description

    @asynccontextmanager
    async def context(
        self,
        guard: Guard,
        storage_state: StorageState | None = None,
        *,
        resizable: bool = False,
        lazy: bool = False,
        on_lost: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[BrowserContext]:
        """With `resizable`, pages follow their window's size, as a person expects.

        With `lazy`, a site gets its local storage only once it is visited. `on_lost` is called if
        the browser or Playwright's driver dies or freezes.
        """
        running = await self._ready()
        later = None
        if lazy and storage_state and running.proxied:
            later = LazyStorage(guard, storage_state)
            storage_state = later.at_start
        async with guarded_proxy(cast(Guard, later or guard)) as proxy:
            options = self._options(running, proxy, resizable)
            opening = self._finish(
                running.browser.new_context(storage_state=storage_state, **options)
            )
            running.watchdog.listen(on_lost)
            try:
                context = await asyncio.shield(opening)
                if later:
                    later.context = context
                if not running.proxied:
                    await guard_requests(context, guard)
                if self._settings.cdp_url:
                    cookies = await running.browser.contexts[0].cookies()
                    await context.add_cookies(cast(Any, cookies))
                yield context
            finally:
                running.watchdog.forget(on_lost)
                closing = self._finish(_discard(opening))
                if opening.done():
                    await asyncio.shield(closing)

    async def check(self) -> None:
        """Ask now whether it still answers, so that a loss is not noticed a second late."""
        if self._running:
            await self._running.watchdog.answers()

    async def close(self) -> None:
        """An attached Chrome is only let go of."""
        await asyncio.gather(*self._chores, return_exceptions=True)
        async with self._lock:
            running, self._running = self._running, None
            if running:
                await _stop(running)

    def _finish(self, work: Awaitable[Any]) -> asyncio.Future[Any]:
        """Work that goes on when its run is cancelled: half done, it would leak a browser."""
        chore = asyncio.ensure_future(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)
        return chore

    def _options(self, running: _Running, proxy: str, resizable: bool) -> dict[str, Any]:
        options: dict[str, Any] = {
            "accept_downloads": True,
            "user_agent": running.user_agent,
            "locale": self._settings.locale,
            "timezone_id": self._settings.timezone,
        }
        if resizable:
            options["no_viewport"] = True
        else:
            options["viewport"] = {"width": 1280, "height": 900}
            options["screen"] = {"width": 1920, "height": 1080}
        if running.proxied:
            # Chrome exempts loopback and link-local addresses from a proxy, unless told this.
            options["proxy"] = {"server": proxy, "bypass": "<-loopback>"}
        if place := self._settings.geolocation:
            options["geolocation"] = {"latitude": place[0], "longitude": place[1], "accuracy": 50}
            options["permissions"] = ["geolocation"]
        return options

    async def _ready(self) -> _Running:
        async def ready() -> _Running:
            async with self._lock:
                if self._running and not await self._running.watchdog.answers():
                    self._finish(_stop(self._running))
                    self._running = None
                if self._running is None:
                    self._running = await _start(self._settings)
                return self._running

        return await asyncio.shield(self._finish(ready()))


async def _stop(running: _Running) -> None:
    await _quietly(running.browser.close())
    await _quietly(running.playwright.stop())


async def _start(settings: Settings) -> _Running:
    await check_browser(settings)
    try:
        playwright = await async_playwright().start()
    except NotImplementedError:
        raise ConfigError("On Windows the browser needs asyncio's ProactorEventLoop.") from None
    try:
        if settings.cdp_url:
            browser = await attach(playwright, settings, settings.cdp_url.get_secret_value())
            proxied = await reaches_proxy(browser, settings)
            how = "attached over CDP" if proxied else "attached over CDP, with the weaker guard"
        else:
            (browser, how), proxied = await _launch(playwright, settings), True
        own = await _user_agent(browser)
        watchdog = await Watchdog.of(browser, launched=not settings.cdp_url)
    except BaseException:
        await _quietly(playwright.stop())
        raise
    ordinary = own.replace("HeadlessChrome", "Chrome") if "HeadlessChrome" in own else None
    return _Running(
        playwright, browser, watchdog, ordinary, proxied, f"version {browser.version}, {how}"
    )


async def _launch(playwright: Playwright, settings: Settings) -> tuple[Browser, str]:
    path = await find_browser(settings)
    language = [f"--accept-lang={settings.locale}"] if settings.locale else []

    async def launch(*, sandbox: bool) -> tuple[Browser, str]:
        browser = await playwright.chromium.launch(
            executable_path=path,
            headless=not settings.headed,
            chromium_sandbox=sandbox,
            args=_FLAGS + language,
            # After Ctrl-C or SIGTERM, runs still need the browser to save their tabs and logins.
            handle_sigint=False,
            handle_sigterm=False,
            timeout=90_000,
        )
        return browser, f"{path}, sandbox {'on' if sandbox else 'off'}"

    try:
        # Chromium refuses to start its sandbox as root.
        if sys.platform == "linux" and os.geteuid() == 0:
            return await launch(sandbox=False)
        try:
            return await launch(sandbox=True)
        except Error as error:
            if sys.platform != "linux" or isinstance(error, PlaywrightTimeout):
                raise
        launched = await launch(sandbox=False)
    except Error as error:
        raise ConfigError(f"The browser {path} did not start: {_explain(error)}") from None
    log.warning("Chromium runs without its sandbox, which needs unprivileged user namespaces.")
    return launched


def _explain(error: Error) -> str:
    if re.search(r"Missing X server|XServer|\$DISPLAY", error.message):
        return "its display cannot be opened. Check DISPLAY, or drop --headed (HANDIWORK_HEADED)."
    complaints = re.findall(r"\[err\] (.+)", error.message) or error.message.splitlines()[:1]
    return (
        f"{complaints[-1][:300].rstrip('.')}. "
        f"Name another in HANDIWORK_BROWSER_PATH, or run: {install_command()}"
    )


async def _user_agent(browser: Browser) -> str:
    session = await browser.new_browser_cdp_session()
    version = await session.send("Browser.getVersion")
    await session.detach()
    return version["userAgent"]


async def _discard(opening: Awaitable[BrowserContext]) -> None:
    with suppress(Exception):
        await _quietly((await opening).close())


async def _quietly(closing: Awaitable[None]) -> None:
    """What is being closed may be dead already, or frozen."""
    with suppress(Exception):
        async with asyncio.timeout(_CLOSE_SECONDS):
            await closing
