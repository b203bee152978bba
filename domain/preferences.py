"""Preferences are the settings that a person saves from the UI."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, field_validator

from .runs import Wire
from .settings.model import Price

ServerName = Annotated[str, Field(pattern=r"^[\w.-]{1,64}$")]


class _Strict(Wire):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_max_length=4000)


class SavedModel(_Strict):
    provider: str | None = None
    # No login and no query, since this address is shown again and a key never is.
    base_url: str | None = Field(default=None, pattern=r"^https?://[^/\s@?#]+(/[^\s?#]*)?$")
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

    url: str = Field(pattern=r"^https?://[^/\s]+", repr=False)
    type: Literal["sse", "http"] | None = None
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], str] = Field(
        default={}, repr=False
    )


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
