"""This module tells a site that is down from a page that has changed."""

from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from ...domain.errors import ActionError, Unreachable
from ...tools.browser.environment import BrowserEnvironment
from ...tools.environment import Environment
from ...tools.net.busy import SiteRefused


class Outage(NamedTuple):
    host: str
    cause: str


async def outage_of_page(environment: Environment) -> Outage | None:
    """Return what kept the current page from loading, unless our own guard did."""
    tab = environment.tabs.current if isinstance(environment, BrowserEnvironment) else None
    if tab is None or not (tab.failure or tab.status >= HTTPStatus.INTERNAL_SERVER_ERROR):
        return None
    try:
        await environment.scope.guard.check(tab.url)
    except ActionError as error:
        return outage_behind(error, tab.url)
    return _outage(tab.url, tab.failure or f"HTTP {tab.status}")


def outage_behind(error: ActionError, url: str) -> Outage | None:
    """Return the outage that made a request for this address fail, if one did."""
    if isinstance(error, SiteRefused) and error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return _outage(url, f"HTTP {error.status}")
    return _outage(url, str(error)) if isinstance(error, Unreachable) else None


def _outage(url: str, cause: str) -> Outage:
    return Outage(urlsplit(url).netloc.rpartition("@")[2] or url, cause.rstrip("."))
