"""The one place that decides where a run's tools may connect."""

import asyncio
import re
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from ...domain.addresses import (
    Address,
    Endpoint,
    HostRule,
    canonical_host,
    endpoint_of,
    is_fake_ip,
    is_this_machine,
    literal,
    private_kind,
    within,
)
from ...domain.errors import ActionError, ConfigError, Unreachable
from ...domain.proxies import Upstream, upstream_for
from ...domain.settings import Settings

_DNS_SECONDS = 10
_DNS_SECONDS_BEHIND_PROXY = 3
_DNS_CACHE_SECONDS = 60

# ASCII only, because Chinese text touches a URL without a space. The path is consumed too:
# a URL in the query of a link that the user pasted is not the user's word.
_NAMED = re.compile(
    r"(?:(?P<scheme>https?://)(?:[\w.~%:+-]+@)?|(?<![\w.@/-])(?=[\w.-]+[:：]\d++(?!\.\d)|\[))"
    r"(?P<host>\[[0-9a-f:.]+\]|[\w-]++(?:\.[\w-]++)*+)(?:[:：](?P<port>\d+))?+"
    r"(?![\w@])(?:[/?#][\w./?#%&=:+~@-]*)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Route:
    """How to reach a target: through `upstream`, or else at these addresses and no others."""

    addresses: tuple[str, ...] = ()
    upstream: Upstream | None = None


class Guard:
    """One run's rules. `message` is the user's own words, never a page's or a model's."""

    def __init__(self, settings: Settings, message: str) -> None:
        self._settings = settings
        self.user_agent = settings.user_agent
        """How a fetch without the browser names itself."""
        self._allow_hosts = _rules(settings, "allow_hosts", subdomains=False)
        self._allow_domains = _rules(settings, "allow_domains", subdomains=True)
        self._deny_domains = _rules(settings, "deny_domains", subdomains=True)
        self._own = _own_endpoints(settings)
        self._named: set[Endpoint] = set()
        self._seen_public: set[str] = set()
        self._answers: dict[str, tuple[float, list[Address]]] = {}
        self._refusals: dict[Endpoint, str] = {}
        self.trust(message)

    def trust(self, message: str) -> None:
        """Open each host and port that the user names, unless others can reach this server."""
        if not self._settings.on_loopback:
            return
        for match in _NAMED.finditer(message):
            scheme, host, port = match.groups()
            with suppress(ValueError):
                target = endpoint_of(f"{scheme or 'http://'}{host}:{port or ''}")
                # Without a scheme, "0:30" is a time, although a browser takes it for 0.0.0.0.
                if scheme or (port and (host[0] == "[" or target.host == host.lower())):
                    self._named.add(target)

    async def check(self, url: str) -> None:
        """Raises ActionError unless the run may open this URL."""
        await self.route_url(url)

    async def route_url(self, url: str) -> Route:
        scheme = url.strip().partition(":")[0].lower()
        if scheme not in ("http", "https"):
            raise ActionError(f"Only http:// and https:// URLs are allowed, not {url[:100]!r}.")
        try:
            target = endpoint_of(url)
        except ValueError as error:
            raise ActionError(f"{url[:100]!r} is not a valid URL: {error}.") from None
        return await self.route(target, scheme)

    async def route(self, target: Endpoint, scheme: str) -> Route:
        """Raises ActionError if the run may not connect there."""
        self._check_domain(target)
        try:
            upstream = upstream_for(target, scheme, self._settings.proxy)
        except ConfigError as error:
            raise ActionError(str(error)) from None
        addresses = await self._resolve(target.host, behind_proxy=upstream is not None)
        await self._check_not_own(target, addresses)
        if any(rule.matches(target, a) for rule in self._deny_domains for a in addresses):
            raise ActionError(f"{target.host} is blocked by HANDIWORK_DENY_DOMAINS.")
        public = [address for address in addresses if _is_public(target, address)]
        # The proxy looks the name up again, so it may pick any of the addresses.
        if upstream and public == addresses:
            self._seen_public.add(target.host)
            return Route(upstream=upstream)
        if not addresses:
            raise Unreachable(f"Cannot find the host {target.host}: DNS has no address for it.")
        if public:
            self._seen_public.add(target.host)
        allowed = [a for a in addresses if self._is_allowed(target, a) or a in public]
        if not allowed or (upstream and public):
            raise ActionError(
                self._why_private(target, next(a for a in addresses if a not in public))
            )
        return Route(tuple(map(str, allowed)))

    def refusal(self, url: str) -> str | None:
        """Why the browser's latest connection for this URL was refused or failed, if it was."""
        try:
            return self._refusals.get(endpoint_of(url))
        except ValueError:
            return None

    def record(self, target: Endpoint, refusal: str | None) -> None:
        """For the proxy: all that it can tell the browser itself is "failed"."""
        if refusal:
            self._refusals[target] = refusal
        else:
            self._refusals.pop(target, None)

    def _check_domain(self, target: Endpoint) -> None:
        if any(rule.matches(target) for rule in self._deny_domains):
            raise ActionError(f"{target.host} is blocked by HANDIWORK_DENY_DOMAINS.")
        listed = any(rule.matches(target) for rule in self._allow_domains + self._allow_hosts)
        if self._allow_domains and not listed:
            raise ActionError(
                f"{target.host} is blocked: HANDIWORK_ALLOW_DOMAINS does not list it."
            )

    async def _check_not_own(self, target: Endpoint, addresses: list[Address]) -> None:
        for own, what in self._own.items():
            if own.port != target.port:
                continue
            its = await self._resolve(own.host, behind_proxy=True)
            # Unrelated sites share public addresses, so there only the address itself is refused.
            shared = [
                a for a in addresses if a in its and (private_kind(a) or literal(target.host))
            ]
            local = any(map(is_this_machine, its)) and any(map(is_this_machine, addresses))
            if own == target or shared or local:
                raise ActionError(f"{target} is blocked: it is {what}. No setting allows that.")

    def _is_allowed(self, target: Endpoint, address: Address) -> bool:
        if any(rule.matches(target, address) for rule in self._allow_hosts):
            return True
        # Users name public sites all the time. One that then points inwards is rebinding.
        rebound = target.host in self._seen_public
        disguised = private_kind(address) == "link-local" and not literal(target.host)
        return target in self._named and not rebound and not disguised

    def _why_private(self, target: Endpoint, address: Address) -> str:
        verb = "is" if literal(target.host) else f"leads to {address},"
        fix = f"add {target} to HANDIWORK_ALLOW_HOSTS"
        if self._settings.on_loopback and target not in self._named:
            fix += ", or name that host and port in their own message"
        kind = private_kind(address)
        return f"{target} is blocked: it {verb} a {kind} address. To allow it, the user can {fix}."

    async def _resolve(self, host: str, *, behind_proxy: bool) -> list[Address]:
        if address := literal(host):
            return [address]
        if within(host, "localhost"):
            return [ip_address("127.0.0.1"), ip_address("::1")]
        expires, addresses = self._answers.get(host, (0.0, []))
        if expires <= time.monotonic():
            addresses = await look_up(
                host, _DNS_SECONDS_BEHIND_PROXY if behind_proxy else _DNS_SECONDS
            )
            if addresses or behind_proxy:
                self._answers[host] = (time.monotonic() + _DNS_CACHE_SECONDS, addresses)
        return addresses


async def look_up(host: str, seconds: float) -> list[Address]:
    """IPv4 first, which works on more networks. Empty if DNS has no answer in time."""
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except OSError:
        return []
    addresses = dict.fromkeys(ip_address(canonical_host(str(entry[4][0]))) for entry in found)
    return sorted(addresses, key=lambda address: address.version)


def _is_public(target: Endpoint, address: Address) -> bool:
    return private_kind(address) is None or (is_fake_ip(address) and not literal(target.host))


def _rules(settings: Settings, name: str, *, subdomains: bool) -> list[HostRule]:
    try:
        return [HostRule.parse(entry, subdomains=subdomains) for entry in getattr(settings, name)]
    except ValueError as error:
        raise ConfigError(f"HANDIWORK_{name.upper()}: {error}") from None


def _own_endpoints(settings: Settings) -> dict[Endpoint, str]:
    """What would let a page give orders to Handiwork, or to its browser."""
    api = "Handiwork's own API"
    urls = {f"http://localhost:{settings.port}": api, settings.link_base: api}
    if settings.cdp_url:
        urls[settings.cdp_url.get_secret_value()] = "the browser's own debugging port"
    own: dict[Endpoint, str] = {}
    for url, what in urls.items():
        with suppress(ValueError):
            own[endpoint_of(url)] = what
    return own
