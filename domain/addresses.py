"""Host names and addresses, read as a browser reads them. Nothing here connects anywhere."""

import re
import socket
import unicodedata
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

import idna

Address = IPv4Address | IPv6Address

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}

_NUMBER = re.compile(r"0x[0-9a-f]*|0[0-7]*|[1-9][0-9]*")
_NAT64 = IPv6Network("64:ff9b::/96")
_IPV6_INTERNET = IPv6Network("2000::/3")
# Azure's host agent has a public-looking address; older Pythons miss most of 192.0.0.0/24.
_ALSO_PRIVATE = (IPv4Network("168.63.129.16/32"), IPv4Network("192.0.0.0/24"))
_FAKE_IP = IPv4Network("198.18.0.0/15")


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def endpoint_of(url: str) -> Endpoint:
    """Where a browser would connect for this URL. Raises ValueError if nowhere."""
    parts = urlsplit(url.strip().replace("\\", "/"))
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("it has no host")
    port = DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
    return Endpoint(canonical_host(parts.hostname), port)


def canonical_host(host: str) -> str:
    """One spelling for each host: `0x7f.1` is `127.0.0.1`, `例子.CN.` is `xn--fsqu00a.cn`."""
    if ":" in host:
        address = IPv6Address(host.strip("[]").partition("%")[0])
        return str(address.ipv4_mapped or address)
    host = unquote(host)
    if not host.isascii():
        labels = idna.uts46_remap(unicodedata.normalize("NFC", host), std3_rules=False).split(".")
        host = ".".join(
            x if x.isascii() else f"xn--{x.encode('punycode').decode()}" for x in labels
        )
    host = host.lower().removesuffix(".")
    if not re.fullmatch(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*", host) or len(host) > 253:
        raise ValueError(f"{host!r} is not a host name")
    labels = host.split(".")
    return str(_ipv4(labels)) if labels[-1].isdigit() or _NUMBER.fullmatch(labels[-1]) else host


def _ipv4(labels: list[str]) -> IPv4Address:
    """Up to four decimal, octal or hexadecimal numbers, of which the last fills the rest."""
    if len(labels) <= 4 and all(map(_NUMBER.fullmatch, labels)):
        *first, last = (
            int(x[2:] or "0", 16) if x.startswith("0x") else int(x, 8 if x[0] == "0" else 10)
            for x in labels
        )
        if all(number < 256 for number in first) and last < 256 ** (4 - len(first)):
            return IPv4Address(bytes(first) + last.to_bytes(4 - len(first)))
    raise ValueError(f"{'.'.join(labels)!r} is not an address")


def literal(host: str) -> Address | None:
    """The address that a canonical host spells out, unless it is a name."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def within(host: str, domain: str) -> bool:
    return host == domain or (host.endswith(f".{domain}") and literal(host) is None)


def private_kind(address: Address) -> str | None:
    """`loopback`, `link-local` or `private`; None for an address on the public internet."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return private_kind(inner)
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    unusual = address.is_multicast or any(address in network for network in _ALSO_PRIVATE)
    if unusual or not address.is_global or (address.version == 6 and address not in _IPV6_INTERNET):
        return "private"
    return None


def is_fake_ip(address: Address) -> bool:
    """Clash, Surge and sing-box answer every DNS query from this range, and route by the name."""
    return address in _FAKE_IP


def is_this_machine(address: Address) -> bool:
    if private_kind(address) == "loopback":
        return True
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    try:
        # Only an address of one of this machine's interfaces can be bound.
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True


@dataclass(frozen=True)
class HostRule:
    """One entry of a list of hosts: `wiki`, `localhost:3000`, `*.corp.example` or `10.0.0.0/8`."""

    host: str = ""
    port: int | None = None
    subdomains: bool = False
    network: IPv4Network | IPv6Network | None = None

    @classmethod
    def parse(cls, entry: str, *, subdomains: bool = False) -> Self:
        if re.fullmatch(r"[0-9a-fA-F:.]+/[0-9.]+", entry):
            return cls(network=ip_network(entry, strict=False))
        if literal(entry):
            return cls(canonical_host(entry))
        bare = entry.removeprefix("*").removeprefix(".")
        parts = urlsplit(bare if "://" in bare else f"//{bare}")
        return cls(canonical_host(parts.hostname or ""), parts.port, subdomains or bare != entry)

    def matches(self, target: Endpoint, address: Address | None = None) -> bool:
        """Only a range looks at `address`: anybody can point a name at a listed address."""
        if self.network:
            address = address or literal(target.host)
            return address is not None and address in self.network
        named = within(target.host, self.host) if self.subdomains else target.host == self.host
        return named and self.port in (None, target.port)
