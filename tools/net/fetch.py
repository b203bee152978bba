"""HTTP without the browser: guarded for URLs from a model or a page, plain for the operator's."""

import asyncio
import mimetypes
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import cached_property
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

import httpx

from ...domain.addresses import endpoint_of
from ...domain.errors import ActionError, ConfigError
from ...domain.proxies import Upstream, upstream_for
from ...domain.settings import Settings
from ..text import decode
from .cookies import Cookie, jar_of
from .guard import Guard, Route
from .proxy import unreachable
from .upstream import tls_context

_MAX_REDIRECTS = 20
_NEXT_ADDRESS_SECONDS = 4
_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
# Any other header may be a credential, and so stays with the origin it was meant for.
_HARMLESS = {"user-agent", "accept", "accept-encoding", "accept-language", "content-type"}


@dataclass(frozen=True)
class Fetched:
    url: str
    """After redirects."""
    status: int
    media_type: str
    name: str
    """A file name, from Content-Disposition or else the URL. It has no folder part."""
    data: bytes = field(repr=False)
    content_type: str = ""
    retry_after: str = ""

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.content_type).text


async def fetch(
    guard: Guard,
    url: str,
    *,
    cookies: Iterable[Cookie] = (),
    headers: Mapping[str, str] | None = None,
    method: str = "GET",
    json: Any = None,
    max_bytes: int = 50_000_000,
    timeout: float = 30,
) -> Fetched:
    """The response, whatever its status. Raises ActionError if there is none within the limits."""
    jar, route = jar_of(cookies), Route()
    try:
        request = httpx.Request(method, url.strip(), headers=_HEADERS, json=json)
        request.headers["User-Agent"] = guard.user_agent
        request.headers.update(headers)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise ActionError(f"Cannot request {url[:100]!r}: {error}") from None
    try:
        async with asyncio.timeout(timeout):
            for _ in range(_MAX_REDIRECTS + 1):
                # The URL as httpx read it: parsers disagree about `http://a.example\@b.example`.
                route = await guard.route_url(str(request.url))
                outcome = await _exchange(request, route, jar, max_bytes)
                if isinstance(outcome, Fetched):
                    return outcome
                request = outcome
    except (httpx.TransportError, OSError) as error:
        raise unreachable(endpoint_of(str(request.url)), route, error) from None
    except (httpx.InvalidURL, ValueError) as error:
        raise ActionError(f"{request.url.host} sent an answer that is not valid: {error}") from None
    raise ActionError(f"{url[:100]} redirects more than {_MAX_REDIRECTS} times.")


def service_proxy(settings: Settings, url: str) -> Upstream | None:
    """The proxy that an endpoint of the operator's takes, if any. Its text suits an error."""
    try:
        target = endpoint_of(url)
    except ValueError as error:
        raise ConfigError(f"{url.partition('?')[0]!r} is not an http(s) URL: {error}.") from None
    return upstream_for(target, url.partition(":")[0].lower(), settings.proxy)


def service_client(settings: Settings, url: str, **options: Any) -> httpx.AsyncClient:
    """An unguarded client for an endpoint that the operator configured. `options` are httpx's."""
    upstream = service_proxy(settings, url)
    client = _ProxiedClient if upstream else httpx.AsyncClient
    proxy = upstream.url if upstream else None
    made = client(proxy=proxy, trust_env=False, **{"verify": tls_context(), **options})
    if isinstance(made, _ProxiedClient):
        made.upstream = upstream
    return made


class _ProxiedClient(httpx.AsyncClient):
    """Its errors name the proxy, which is the usual culprit and is easily forgotten."""

    upstream: Upstream | None = None

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        try:
            return await super().send(request, **options)
        except httpx.TransportError as error:
            error.args = (f"{str(error) or type(error).__name__}, through {self.upstream}",)
            raise


async def _exchange(
    request: httpx.Request, route: Route, jar: httpx.Cookies, max_bytes: int
) -> Fetched | httpx.Request:
    """The answer, or the request that a redirect asks for."""
    tls = await asyncio.to_thread(tls_context)
    proxy = route.upstream.url if route.upstream else None
    async with httpx.AsyncHTTPTransport(verify=tls, proxy=proxy) as transport:
        request.headers.encoding = "utf-8"  # Cookies can hold any text.
        jar.set_cookie_header(request)
        response = await _send(transport, request, route)
        try:
            response.request = request
            jar.extract_cookies(response)  # A download often sets one and then redirects.
            if response.has_redirect_location:
                return _redirected(request, response)
            data = await _read(response, max_bytes)
        finally:
            await response.aclose()
    content_type = response.headers.get("content-type", "")
    name = _file_name(request.url, response)
    media_type = content_type.partition(";")[0].strip().lower() or mimetypes.guess_type(name)[0]
    media_type = media_type or "application/octet-stream"
    status, wait = response.status_code, response.headers.get("retry-after", "")
    return Fetched(str(request.url), status, media_type, name, data, content_type, wait)


async def _send(
    transport: httpx.AsyncHTTPTransport, request: httpx.Request, route: Route
) -> httpx.Response:
    """To a checked address. The Host header and the certificate still go by the name."""
    target = endpoint_of(str(request.url))
    headers = request.headers.raw

    async def attempt(host: str, seconds: float | None) -> httpx.Response:
        extensions: dict[str, Any] = {"timeout": {"connect": seconds}}
        if route.upstream is None:
            extensions["sni_hostname"] = target.host
        url = request.url.copy_with(host=host)
        pinned = httpx.Request(
            request.method, url, headers=headers, stream=request.stream, extensions=extensions
        )
        return await transport.handle_async_request(pinned)

    *others, last = route.addresses or (target.host,)
    errors: list[Exception] = []
    for address in (*others, last):
        try:
            return await attempt(address, None if address == last else _NEXT_ADDRESS_SECONDS)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            errors.append(error)
    raise errors[0]


def _redirected(request: httpx.Request, response: httpx.Response) -> httpx.Request:
    location = quote_from_bytes(_raw_header(response, b"location"), safe=bytes(range(33, 127)))
    url = request.url.join(location)
    old = request.url
    same_origin = (url.scheme, url.raw_host, url.port) == (old.scheme, old.raw_host, old.port)
    as_is = response.status_code in (307, 308) or request.method == "HEAD"
    dropped = {"host", "content-length", "cookie"} | (set() if as_is else {"content-type"})
    headers = {
        name: value
        for name, value in request.headers.items()
        if name not in dropped and (same_origin or name in _HARMLESS)
    }
    if as_is:
        return httpx.Request(request.method, url, headers=headers, content=request.content)
    return httpx.Request("GET", url, headers=headers)


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    stated = response.headers.get("content-length", "")
    if stated.isdecimal() and response.request.method != "HEAD":
        _check_size(int(stated), max_bytes)
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        _check_size(len(data), max_bytes)
    body = bytes(data)
    for coding in reversed(response.headers.get_list("content-encoding", split_commas=True)):
        if body and coding.lower() in ("gzip", "x-gzip", "deflate"):
            body = await asyncio.to_thread(_inflate, body, max_bytes)
        elif body and coding.lower() in ("br", "zstd"):
            raise ValueError(f"it is compressed with {coding}, which was not asked for")
    return body


def _inflate(data: bytes, max_bytes: int) -> bytes:
    """Stops at the limit. httpx's own decoder would first expand a whole chunk in memory."""
    for framing in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):  # gzip or zlib, else bare deflate
        with suppress(zlib.error):
            inflater = zlib.decompressobj(framing)
            body = inflater.decompress(data, max_bytes + 1)
            _check_size(len(body), max_bytes)
            if inflater.eof:
                return body
    raise ValueError("its compressed body is damaged")


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ActionError(f"The response is larger than the limit of {max_bytes:,} bytes.")


def _raw_header(response: httpx.Response, name: bytes) -> bytes:
    return next((value for key, value in response.headers.raw if key.lower() == name), b"")


def _file_name(url: httpx.URL, response: httpx.Response) -> str:
    """Servers send names as RFC 6266 says, or percent-encoded, or as bare UTF-8 or GBK."""
    header = Message()
    header["disposition"] = _raw_header(response, b"content-disposition").decode("latin-1")
    params = header.get_params([], header="disposition")
    names: list[Any] = [value for key, value in params if key == "filename" and value]
    if extended := [name for name in names if isinstance(name, tuple)]:
        name = collapse_rfc2231_value(extended[0])
    else:
        raw = names[0].encode("latin-1") if names else url.raw_path.partition(b"?")[0]
        name = decode(unquote_to_bytes(raw)).text
    return re.sub(r"(?s).*[/\\]|[\x00-\x1f]", "", name).strip(" .") or url.host
