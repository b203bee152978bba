"""Working inside a Chrome that is already running, over CDP."""

import logging
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
from playwright.async_api import Browser, BrowserContext, Error, Playwright, Route, WebSocketRoute

from ...domain.addresses import endpoint_of
from ...domain.errors import ActionError, ConfigError
from ...domain.settings import Settings
from ..net.fetch import service_client
from ..net.guard import Guard
from ..net.proxy import guarded_proxy

log = logging.getLogger(__name__)

_PROBE = "probe.invalid"


async def attach(playwright: Playwright, settings: Settings, url: str) -> Browser:
    try:
        address = url if url.startswith("ws") else await _socket_address(settings, url)
        browser = await playwright.chromium.connect_over_cdp(address, no_defaults=True)
    except (Error, httpx.HTTPError, ValueError, LookupError) as error:
        # Playwright's own message may quote the URL, and with it a token.
        cause = (
            type(error).__name__ if isinstance(error, Error) else str(error).partition(" for ")[0]
        )
        raise ConfigError(
            f"HANDIWORK_CDP_URL: no Chrome answers at {endpoint_of(url)} ({cause}). Start it with "
            "--remote-debugging-port=9222 and a --user-data-dir of its own, or unset the setting."
        ) from None
    # Without a listener, Playwright would dismiss the dialogs in the person's own tabs.
    browser.contexts[0].on("dialog", lambda _: None)
    return browser


async def _socket_address(settings: Settings, url: str) -> str:
    """Playwright can ask this itself, but sends the question to HTTP_PROXY even for loopback."""
    parts = urlsplit(url)
    version = parts._replace(path=f"{parts.path.rstrip('/')}/json/version").geturl()
    async with service_client(settings, url, timeout=10) as client:
        return (await client.get(version)).raise_for_status().json()["webSocketDebuggerUrl"]


async def reaches_proxy(browser: Browser, settings: Settings) -> bool:
    """A Chrome on another machine or in a container has a loopback of its own."""
    guard = Guard(settings.model_copy(update={"deny_domains": [_PROBE]}), "")
    async with (
        guarded_proxy(guard) as proxy,
        await browser.new_context(proxy={"server": proxy}) as context,
    ):
        with suppress(Error):
            await (await context.new_page()).goto(f"http://{_PROBE}/")
    if guard.refusal(f"http://{_PROBE}/"):
        return True
    log.warning(
        "The Chrome at HANDIWORK_CDP_URL cannot reach this machine's loopback, so the guard "
        "cannot see its redirects, service workers or DNS answers."
    )
    return False


async def guard_requests(context: BrowserContext, guard: Guard) -> None:
    """The weaker guard, for a browser out of the proxy's reach: it checks URLs, not connections."""

    async def allows(url: str) -> bool:
        refusal = None
        try:
            await guard.check("http" + url.removeprefix("ws") if url.startswith("ws") else url)
        except ActionError as error:
            refusal = str(error)
        with suppress(ValueError):
            guard.record(endpoint_of(url), refusal)
        return refusal is None

    async def request(route: Route) -> None:
        await (route.fallback() if await allows(route.request.url) else route.abort("accessdenied"))

    async def web_socket(route: WebSocketRoute) -> None:
        if await allows(route.url):
            route.connect_to_server()
        else:
            await route.close()

    await context.route("**/*", request)
    await context.route_web_socket("**/*", web_socket)
