"""What tools may reach."""

from ipaddress import ip_network
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, field_validator

from .fields import CommaList


class NetworkSettings(BaseModel):
    allow_hosts: CommaList = []
    allow_domains: CommaList = []
    deny_domains: CommaList = []
    proxy: SecretStr | None = None
    user_agent: str = Field(
        default="Mozilla/5.0 (compatible; Handiwork)", pattern=r"^[!-~]([ -~]*[!-~])?$"
    )

    @field_validator("allow_hosts", "allow_domains", "deny_domains")
    @classmethod
    def _hosts(cls, entries: list[str]) -> list[str]:
        """An entry that could never match would silently allow, or refuse, too much."""
        for entry in entries:
            try:
                ip_network(entry, strict=False)
            except ValueError:
                if not _names_a_host(entry.removeprefix("*.")):
                    raise ValueError(
                        f"{entry!r} is not like example.com, *.example.com, "
                        "localhost:3000 or 10.0.0.0/8"
                    ) from None
        return entries

    @field_validator("proxy")
    @classmethod
    def _proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        if proxy is not None:
            url = proxy.get_secret_value()
            scheme = url.partition("://")[0].lower() if "://" in url else "http"
            if scheme not in PROXY_SCHEMES or not _names_a_host(url):
                raise ValueError("write it like http://127.0.0.1:7890 or socks5://host:1080")
        return proxy


PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")


def _names_a_host(text: str) -> bool:
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        host, _ = url.hostname, url.port
    except ValueError:
        return False
    return bool(host) and not set(host) & set("*; ，") and url.path in ("", "/")
