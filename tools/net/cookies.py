"""The browser's cookies in a jar of the standard library, for one request and its redirects."""

from collections.abc import Iterable, Mapping
from http import cookiejar
from typing import Any

import httpx

from ...domain.settings.server import is_loopback

Cookie = Mapping[str, Any]
"""In Playwright's shape."""


def jar_of(cookies: Iterable[Cookie]) -> httpx.Cookies:
    # By default a cookie for one host alone would go to its subdomains too.
    strict = cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
    jar = cookiejar.CookieJar(cookiejar.DefaultCookiePolicy(strict_ns_domain=strict))
    for cookie in cookies:
        domain, expires = cookie["domain"], cookie.get("expires", -1)
        jar.set_cookie(
            cookiejar.Cookie(
                version=0,
                name=cookie["name"] or cookie["value"],
                value=cookie["value"] if cookie["name"] else None,
                port=None,
                port_specified=False,
                # This is the jar's name for a host without a dot, such as localhost.
                domain=domain if "." in domain else f"{domain}.local",
                domain_specified=domain.startswith("."),
                domain_initial_dot=domain.startswith("."),
                path=cookie.get("path", "/"),
                path_specified=True,
                # Browsers count plain HTTP to this machine as secure.
                secure=cookie.get("secure", False) and not is_loopback(domain.strip("[]")),
                expires=expires if expires >= 0 else None,
                discard=False,
                comment=None,
                comment_url=None,
                rest={},
            )
        )
    return httpx.Cookies(jar)
