"""Settings saved from the UI rank below flags, the environment, `.env` and `config.toml`."""

from typing import Any, NamedTuple

from ..domain.preferences import Preferences, SavedModel
from ..domain.settings import Settings
from ..domain.settings.connectors import McpServer
from ..domain.settings.model import ModelChoice
from .profiles import with_overrides

_ADDRESS = ("provider", "base_url")
_FIELDS = {
    "provider": "“Provider” in Settings",
    "base_url": "“Base URL” in Settings",
    "api_key": "“API key” in Settings",
    "model": "“Model” in Settings",
    "context_tokens": "“Context” in Settings",
}


class Configuration(NamedTuple):
    given: Settings
    """The operator set these with flags, the environment and files."""
    saved: Preferences
    in_force: Settings


def with_preferences(given: Settings, saved: Preferences) -> Settings:
    """Complete the operator's settings with the saved ones, or raise InvalidInput."""
    fixed = fixed_by_operator(given)
    values: dict[str, Any] = {"location": saved.location}
    if saved.model and not fixed & {*_ADDRESS}:
        values |= saved.model.model_dump()
    values = {name: value for name, value in values.items() if value and name not in fixed}
    if values.keys() & {*_ADDRESS}:
        values = {**_for_any_address(given), **values}
    if saved.mcp_servers:
        servers = {name: s.model_dump() for name, s in saved.mcp_servers.items() if s}
        own: dict[str, McpServer] = given.mcp_servers
        values["mcp_servers"] = {**servers, **own}
    settings = with_overrides(given, values) if values else given
    if saved.model and not fixed & {*_ADDRESS}:
        return settings.set_in(
            {name: field for name, field in _FIELDS.items() if name not in fixed}
        )
    return settings


def as_typed(given: Settings, model: SavedModel) -> Settings:
    """Return settings with this model alone, whatever the operator has set, so as to try it."""
    bare = given.model_copy(update={**dict.fromkeys(_FIELDS), "roles": {}, "fallback": None})
    return with_preferences(bare, Preferences(model=model))


def fixed_by_operator(given: Settings) -> set[str]:
    """Name the settings that a saved value cannot replace. A key counts only with its address."""
    names = {*_ADDRESS, "model", "context_tokens", "price", "location"} & given.model_fields_set
    return {name for name in names if getattr(given, name) is not None}


def _for_any_address(given: Settings) -> dict[str, Any]:
    """Return what the operator set without naming an endpoint. Keys are left behind."""

    def movable(choice: ModelChoice | None) -> bool:
        return choice is not None and (choice.has_address or choice.api_key is None)

    kept = {name: getattr(given, name) for name in ("model", "price", "extra_body")}
    kept |= {n: c for n in ("fallback", "embeddings") if movable(c := getattr(given, n))}
    return {**kept, "roles": {role: c for role, c in given.roles.items() if movable(c)}}
