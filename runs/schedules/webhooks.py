"""These functions call a webhook without ever showing the key in its URL."""

import base64
import json
import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import httpx

from ...domain.addresses import endpoint_of
from ...domain.errors import ActionError, InvalidInput
from ...domain.schedules import Webhook
from ...domain.settings import Settings
from ...store.database import now_ms
from ...tools.net.fetch import Fetched, fetch
from ...tools.net.guard import Guard, look_up
from ..profiles import HIDDEN
from .formats import format_for
from .signing import check_secret, signed

_CALL_SECONDS = 15
_DNS_SECONDS = 3
_MAX_REPLY_BYTES = 1_000_000
_SHORTEST_KEY = 6


class Failure(NamedTuple):
    reason: str
    lasting: bool = False
    """Trying again would not help."""


async def check_webhook(settings: Settings, webhook: Webhook) -> Webhook:
    """Return the webhook with its format settled, or raise InvalidInput."""
    url = webhook.url.strip()
    try:
        host = endpoint_of(_origin(url)).host
    except (httpx.InvalidURL, ValueError):
        raise InvalidInput("webhook.url", "is not an http:// or https:// URL") from None
    if url.endswith(f"/{HIDDEN}"):
        raise InvalidInput("webhook.url", f"{HIDDEN} stands for a hidden part: send the real one")
    # A name that DNS lacks today may be there tomorrow. Each call is checked again anyway.
    if await look_up(host, _DNS_SECONDS):
        try:
            await _guard(settings, url).check(_origin(url))
        except ActionError as error:
            raise InvalidInput("webhook.url", str(error)) from None
    settled = Webhook(url=url, format=webhook.format or format_for(host), secret=webhook.secret)
    if webhook.secret == HIDDEN:
        raise InvalidInput(
            "webhook.secret", f"{HIDDEN} stands for a hidden part: send the real one"
        )
    check_secret(settled)
    return settled


def without_key(webhook: Webhook) -> Webhook:
    url = f"{_origin(webhook.url)}/{HIDDEN}"
    return Webhook(url=url, format=webhook.format, secret=webhook.secret and HIDDEN)


async def call(settings: Settings, webhook: Webhook, body: dict[str, Any]) -> Failure | None:
    url, headers, body = signed(webhook, body, now_ms())
    headers |= {"User-Agent": "Handiwork", "Accept": "*/*"}
    if url.userinfo:
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers["Authorization"] = f"Basic {login}"
    try:
        reply = await fetch(
            _guard(settings, webhook.url),
            str(url),
            method="POST",
            headers=headers,
            json=body,
            max_bytes=_MAX_REPLY_BYTES,
            timeout=_CALL_SECONDS,
        )
        failure = _judge(webhook, url, reply)
    except ActionError as error:
        failure = Failure(str(error))
    return failure and failure._replace(
        reason=" ".join(_scrubbed(failure.reason, url).split())[:300]
    )


def _judge(webhook: Webhook, url: httpx.URL, reply: Fetched) -> Failure | None:
    # Most redirects turn the POST into a GET, whose 200 says nothing about the message.
    if httpx.URL(reply.url) != url:
        return Failure("It redirects. Give the address that it redirects to.", lasting=True)
    if not 200 <= reply.status < 300:
        passing = reply.status >= 500 or reply.status in (408, 425, 429)
        return Failure(f"It answered HTTP {reply.status}.", lasting=not passing)
    if webhook.format in ("feishu", "dingtalk", "wecom"):
        # These answer 200 to a message that they refuse, with a code in the body.
        try:
            said = json.loads(reply.data)
            code, words = said.get("errcode", said.get("code")), said.get("errmsg", said.get("msg"))
        except (ValueError, AttributeError):
            return Failure(f"Its answer is not that of a {webhook.format} bot.", lasting=True)
        if code not in (None, 0, "0"):
            return Failure(f"It answered with code {code}: {words}")
    return None


def _guard(settings: Settings, url: str) -> Guard:
    """The user gave this address, so it counts as one that they named in a message."""
    return Guard(settings, _origin(url))


def _origin(url: str) -> str:
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode('ascii')}"


def _scrubbed(text: str, url: httpx.URL) -> str:
    """Errors quote URLs, whole or cut short, and a service may quote the key that it was sent."""
    text = re.sub(r"\w+://\S+", f"{_origin(str(url))}/{HIDDEN}", text)
    pieces = re.split(r"[/?&=:]", (url.userinfo + url.raw_path).decode("ascii"))
    for piece in sorted({*pieces, *map(unquote, pieces)}, key=len, reverse=True):
        if len(piece) >= _SHORTEST_KEY:
            text = text.replace(piece, HIDDEN)
    return text
