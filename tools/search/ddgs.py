"""ddgs, which asks several public engines and needs no key."""

import asyncio
import math
import random
import threading
from concurrent.futures import Future
from typing import Any

from ...domain.errors import ActionError
from ..net.fetch import service_proxy
from ..scope import Scope
from .hits import MOST_HITS, Found, Query, found, hit_of

# ddgs asks these first. They answer while every search engine refuses, which would hide that.
_ENCYCLOPAEDIAS = {"wikipedia", "grokipedia"}


async def search_ddgs(scope: Scope, query: Query) -> Found:
    # A thread of its own: ddgs cannot be cancelled, and must not tie up the pool that others use.
    reply: Future[list[dict[str, Any]]] = Future()
    reply.set_running_or_notify_cancel()
    threading.Thread(target=_ask, args=(scope, query, reply), name="ddgs", daemon=True).start()
    entries = await asyncio.wrap_future(reply)
    if query.pictures:
        hits = [hit_of(entry, title="title", url="url", picture="image") for entry in entries]
    else:
        hits = [hit_of(entry, title="title", url="href", snippet="body") for entry in entries]
    return found(query, hits)


def _ask(scope: Scope, query: Query, reply: Future[list[dict[str, Any]]]) -> None:
    try:
        reply.set_result(_entries(scope, query))
    except Exception as error:
        # ddgs says this of a rate limit or a captcha too, so it is no evidence of anything.
        unsure = "No results found" in str(error)
        reason = "returned nothing, as it also does when it is refused" if unsure else str(error)
        reply.set_exception(ActionError(reason))


def _entries(scope: Scope, query: Query) -> list[dict[str, Any]]:
    from ddgs import DDGS

    settings = scope.settings
    country = settings.region or ("cn" if scope.language == "zh" else "us")
    proxy = service_proxy(settings, "https://duckduckgo.com")
    # It waits for its sources in rounds, so one that hangs must leave time for the next.
    client = DDGS(
        proxy=proxy.url if proxy else None, timeout=math.ceil(settings.search_timeout / 2)
    )
    return (client.images if query.pictures else client.text)(
        query.text,
        region=f"{'uk' if country == 'gb' else country}-{scope.language}",
        max_results=MOST_HITS,
        backend=_backends(query, settings.region),
    )


def _backends(query: Query, region: str | None) -> str:
    from ddgs.engines import ENGINES

    if query.pictures:
        # Of its picture sources, mainland China reaches Bing alone.
        return "bing" if region == "cn" else "auto"
    names = [name for name in ENGINES["text"] if name not in _ENCYCLOPAEDIAS]
    return ",".join(random.sample(names, len(names)))  # As `auto` does, to spread the load.
