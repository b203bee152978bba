"""Preferences are the settings that a person saves from the UI."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, field_validator

from .runs import Wire
from .settings.model import Price

_OWN_MACHINE = re.compile(r"([\d.]+|\[.*\]|[^./:]+|[^/]*\.(local|internal))(:\d+)?(/|$)")


def _server_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,64}", name):
        raise ValueError("use up to 64 letters, digits, dots, hyphens or underscores")
    return name


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError("a header's name has only English letters, digits and hyphens")
    return name


def _web_address(text: str) -> str:
    """People leave the scheme out. A machine of their own has no certificate, and others do."""
    if "://" not in text and " " not in text:
        text = f"{'http' if _OWN_MACHINE.match(text) else 'https'}://{text}"
    scheme, _, rest = text.partition("://")
    if scheme.lower() not in ("http", "https") or not re.match(r"[^/\s]", rest):
        raise ValueError("must be a web address, such as https://example.com/v1")
    return f"{scheme.lower()}://{rest}"


def _shown_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^/@?#]+(/[^\s?#]*)?", url):
        raise ValueError("is shown again, so it cannot hold a login, a space, “?” or “#”")
    return url


ServerName = Annotated[str, AfterValidator(_server_name)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class _Strict(Wire):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_max_length=4000)


class SavedModel(_Strict):
    provider: str | None = None
    base_url: Annotated[WebAddress, AfterValidator(_shown_address)] | None = None
    api_key: str | None = Field(
        default=None,
        repr=False,
        description="Left out, the saved key stays, but only if the address is the same.",
    )
    model: str | None = None
    context_tokens: int | None = Field(default=None, ge=4096)
    price: Price | None = None

    @field_validator("context_tokens")
    @classmethod
    def _fits_its_column(cls, tokens: int | None) -> int | None:
        if tokens and tokens >= 2**63:
            raise ValueError("is too large")
        return tokens

    @property
    def address(self) -> tuple[str | None, str]:
        return self.provider or None, (self.base_url or "").rstrip("/")


class RemoteServer(_Strict):
    """It has no `command`: a program on this machine is never started over HTTP."""

    url: WebAddress = Field(repr=False)
    type: Literal["sse", "http"] | None = None
    headers: dict[Annotated[str, AfterValidator(_header_name)], str] = Field(default={}, repr=False)


class Preferences(_Strict):
    """As a change, what is left out stays and null removes."""

    model: SavedModel | None = None
    mcp_servers: dict[ServerName, RemoteServer | None] = Field(default={})
    location: str | None = Field(default=None, max_length=200)

    def changed(self, change: "Preferences") -> "Preferences":
        update = {name: getattr(change, name) for name in change.model_fields_set}
        servers = {**self.mcp_servers, **change.mcp_servers}
        update["mcp_servers"] = {name: server for name, server in servers.items() if server}
        old, new = self.model, change.model
        if old and new and new.api_key is None and new.address == old.address:
            update["model"] = new.model_copy(update={"api_key": old.api_key})
        return self.model_copy(update=update)
