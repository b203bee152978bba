"""Connections through the user's own proxy."""

import asyncio
import base64
import ssl
from functools import cache
from urllib.parse import unquote, urlsplit

import httpx
from python_socks import ProxyType
from python_socks.async_.asyncio.v2 import Proxy

from ...domain.addresses import Endpoint
from ...domain.proxies import Upstream

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@cache
def tls_context() -> ssl.SSLContext:
    """Slow the first time, so call it on a thread. Honours SSL_CERT_FILE."""
    return httpx.create_ssl_context()


async def tunnel(upstream: Upstream, target: Endpoint) -> Streams:
    """Open a SOCKS5 or CONNECT tunnel. Raises OSError, or ProxyError if the proxy refuses."""
    kind = ProxyType.SOCKS5 if upstream.url.startswith("socks") else ProxyType.HTTP
    tls = await _tls_for(upstream)
    proxy = Proxy(kind, *upstream.endpoint, *_login(upstream), rdns=True, proxy_ssl=tls)
    stream = await proxy.connect(*target)
    return stream.reader, stream.writer


async def connect(upstream: Upstream) -> Streams:
    """Connect to an HTTP proxy itself, for requests that it will only forward."""
    return await asyncio.open_connection(*upstream.endpoint, ssl=await _tls_for(upstream))


def login_headers(upstream: Upstream) -> list[tuple[bytes, bytes]]:
    name, password = _login(upstream)
    token = base64.b64encode(f"{name}:{password}".encode())
    return [(b"Proxy-Authorization", b"Basic " + token)] if name else []


async def _tls_for(upstream: Upstream) -> ssl.SSLContext | None:
    return await asyncio.to_thread(tls_context) if upstream.url.startswith("https:") else None


def _login(upstream: Upstream) -> tuple[str, str]:
    parts = urlsplit(upstream.url)
    return unquote(parts.username or ""), unquote(parts.password or "")
