"""Agent profiles are either built in or stored in the database."""

import json
import re
from typing import Any

from pydantic import ValidationError

from ..domain.errors import InvalidInput, NotFound
from ..domain.profiles import ALIASES, BUILT_IN, Profile
from ..domain.settings import Settings
from ..domain.settings.model import ModelChoice
from ..llm.nesting import TOO_DEEP, is_too_deep
from ..nodes.agents import REACT_AGENTS, RENDERERS
from ..store.store import Store

HIDDEN = "***"

_OVERRIDABLE = [*ModelChoice.model_fields, "roles", "fallback", "mcp_servers"]
_URL = re.compile(r"(?P<scheme>\w+://)(?P<user>[^/]*@)?(?P<host>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_PLAIN_PATH = re.compile(r"(/([a-z-]{1,16}|v\d\w{0,5}))*/?")


class Profiles:
    """Profiles are read afresh for each run, so a change needs no restart."""

    def __init__(self, store: Store) -> None:
        self._stored = store.profiles

    async def get(self, profile_id: str) -> Profile:
        profiles = await self.all()
        if found := profiles.get(profile_id) or profiles.get(ALIASES.get(profile_id, "")):
            return found
        raise NotFound(f"No agent is named {profile_id!r}. The agents are: {', '.join(profiles)}.")

    async def all(self) -> dict[str, Profile]:
        return BUILT_IN | {profile.id: profile for profile in await self._stored.all()}

    async def put(self, profile: Profile, settings: Settings, *, from_file: bool) -> None:
        """Store the profile if it fits the server's settings, or raise InvalidInput."""
        _check_names(profile)
        if is_too_deep(profile.settings):
            raise InvalidInput("settings", TOO_DEEP)
        try:
            written = json.dumps(profile.settings, allow_nan=False)
        except (TypeError, ValueError) as error:  # TOML also has dates and infinity.
            raise InvalidInput("settings", f"must hold only what JSON can: {error}") from None
        if f'{HIDDEN}"' in written:
            raise InvalidInput("settings", f"{HIDDEN} stands for a hidden value: send the real one")
        servers = with_overrides(settings, profile.settings).mcp_servers
        if "mcp_servers" in profile.settings and not from_file:
            for name, server in servers.items():
                if server.is_local:
                    problem = "starts a local command, so it can only be imported from a file"
                    raise InvalidInput(f"settings.mcp_servers.{name}", problem)
        await self._stored.put(profile)

    async def allow_base(self, profile_id: str, base: str, allowed: bool) -> None:
        await self._stored.allow_base(await self.get(profile_id), base, allowed)

    async def share_base(self, base: str) -> None:
        """Let the built-in agents search a new base, unless it was meant for a certain agent."""
        if not any(base in profile.knowledge for profile in (await self.all()).values()):
            for profile_id in BUILT_IN:
                await self.allow_base(profile_id, base, True)

    async def remove(self, profile_id: str) -> None:
        """Remove a stored profile. A built-in one that it had replaced comes back."""
        if not await self._stored.remove(profile_id):
            raise NotFound(f"No stored agent is named {profile_id!r}.")


def _check_names(profile: Profile) -> None:
    agents = [*REACT_AGENTS, *RENDERERS]
    for field, given, known in (
        ("solo", [profile.solo] if profile.solo else [], [*REACT_AGENTS]),
        ("agents", profile.agents or [], agents),
        (
            "instructions",
            profile.instructions,
            ["all", "planner", "supervisor", "summary", *REACT_AGENTS],
        ),
        ("settings", profile.settings, _OVERRIDABLE),
    ):
        if unknown := [name for name in given if name not in known]:
            raise InvalidInput(field, f"{unknown[0]!r} is not one of {', '.join(known)}")


def without_keys(profile: Profile) -> Profile:
    """Return a copy for callers, with possible keys starred out and URLs cut after their host."""
    return profile.model_copy(update={"settings": _hidden("", profile.settings)})


def _hidden(name: str, value: Any) -> Any:
    if name in ("api_key", "headers", "env", "args", "command", "extra_body"):
        return HIDDEN
    if isinstance(value, dict):
        return {key: _hidden(key, item) for key, item in value.items()}
    if isinstance(value, str) and (url := _URL.fullmatch(value)):
        plain = not url["user"] and _PLAIN_PATH.fullmatch(url["rest"])
        return value if plain else f"{url['scheme']}{url['host']}/{HIDDEN}"
    return value


def with_overrides(settings: Settings, overrides: dict[str, Any]) -> Settings:
    """Return a copy of the settings with these replaced, or raise InvalidInput."""
    trial = settings.model_copy()
    for name, value in overrides.items():
        try:
            Settings.__pydantic_validator__.validate_assignment(trial, name, value)
        except ValidationError as error:
            raise InvalidInput(f"settings.{name}", error.errors()[0]["msg"]) from None
    if "mcp_servers" in overrides:  # Validating has added those of the `mcpServers` file again.
        trial.mcp_servers = {name: trial.mcp_servers[name] for name in overrides["mcp_servers"]}
    return settings.model_copy(update={name: getattr(trial, name) for name in overrides})
