"""Which site an address belongs to."""

from functools import cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from ...domain.addresses import canonical_host, literal


def site_of(url: str) -> str:
    """Return the registrable domain: `example.com.cn` for `https://api.example.com.cn/`.

    An IP address or a bare name is its own site. A URL without a valid host gives "".
    """
    try:
        host = canonical_host(urlsplit(url).hostname or "")
    except ValueError:
        return ""
    return host if literal(host) else _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> PublicSuffixList:
    """The list ships inside the package, so nothing is downloaded."""
    return PublicSuffixList()
