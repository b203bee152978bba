"""Which of the user's proxies, if any, leads to an address. Models and tools both ask here."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from pydantic import SecretStr

from .addresses import Endpoint, HostRule, literal, private_kind, within
from .errors import ConfigError
from .settings.network import PROXY_SCHEMES


@dataclass(frozen=True)
class Upstream:
    """A proxy, and the setting that named it. Its text has no password, and so suits an error."""

    url: str = field(repr=False)
    setting: str

    def __str__(self) -> str:
        return f"the proxy {self.endpoint} ({self.setting})"

    @property
    def endpoint(self) -> Endpoint:
        parts = urlsplit(self.url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme, 1080)
        return Endpoint(parts.hostname or "", port)


def upstream_for(target: Endpoint, scheme: str, own: SecretStr | None = None) -> Upstream | None:
    """Return `own` (HANDIWORK_PROXY), else the system's proxy. Raises ConfigError for a bad one.

    This machine and its network are reached direct.
    """
    address = literal(target.host)
    if within(target.host, "localhost") or (address and private_kind(address)):
        return None
    proxies = getproxies()
    if _is_exempt(target, proxies.get("no", "")):
        return None
    if own:
        return _upstream(own.get_secret_value(), "HANDIWORK_PROXY")
    key = next((key for key in (scheme, "all") if proxies.get(key)), None)
    # Windows and macOS keep their own list of exceptions.
    if key is None or proxy_bypass(str(target)):
        return None
    return _upstream(proxies[key], f"{key.upper()}_PROXY")


def _upstream(url: str, setting: str) -> Upstream:
    scheme, _, rest = url.rpartition("://")
    # GNOME and Clash write socks:// for SOCKS5.
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError):
        parts = urlsplit(f"//{rest}")
        if scheme in PROXY_SCHEMES and parts.hostname and parts.port != 0:
            return Upstream(f"{scheme}://{rest}", setting)
    raise ConfigError(f"{setting} must be like http://127.0.0.1:7890 or socks5://host:1080.")


def _is_exempt(target: Endpoint, no_proxy: str) -> bool:
    """urllib's own reading of NO_PROXY knows neither `*.example` nor address ranges."""
    for entry in no_proxy.replace(",", " ").split():
        with suppress(ValueError):
            if entry == "*" or HostRule.parse(entry, subdomains=True).matches(target):
                return True
    return False
