"""Services are what one process shares between its runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from ..domain.errors import ConfigError, InvalidInput
from ..domain.preferences import Preferences
from ..domain.profiles import Profile
from ..domain.settings import Settings
from ..llm.models import Models
from ..llm.tokens import warm_up
from ..nodes.context import RunContext
from ..store.store import Store, open_store
from ..tools.action import Action
from ..tools.browser.chromium import Chromium
from .preferences import with_preferences
from .profiles import Profiles, with_overrides


class _Profiles(Profiles):
    """Each run starts by reading its profile, so that is when saved settings are read again."""

    def __init__(self, store: Store, refresh: Callable[[], Awaitable[None]]) -> None:
        super().__init__(store)
        self._refresh = refresh

    async def all(self) -> dict[str, Profile]:
        await self._refresh()
        return await super().all()


class Services:
    def __init__(self, settings: Settings, store: Store, chromium: Chromium | None = None) -> None:
        self.given = settings
        """These settings come from flags, the environment and files alone."""
        self.preferences = Preferences()
        self.settings = settings
        """These settings are in force: `given`, completed with `preferences`."""
        self.store = store
        self.profiles: Profiles = _Profiles(store, self.refresh)
        self.chromium = chromium or Chromium(settings)
        self.live: dict[str, RunContext] = {}
        """This process holds the browsers of these runs, by id, whether they work or wait."""
        self.actions: Sequence[Action] = ()
        """A program that embeds Handiwork adds these actions to the tools agent."""
        self._models: dict[str, Models] = {}
        self._retired: list[Models] = []
        self._saving = asyncio.Lock()

    def settings_for(self, profile: Profile) -> Settings:
        own = {*profile.settings}
        if own & {"provider", "base_url"}:  # The server's key does not go to another address.
            own |= {"provider", "base_url", "api_key"}
        places = {name: f"`{name}` in the settings of the agent {profile.id}" for name in own}
        return with_overrides(self.settings, profile.settings).set_in(places)

    def models_for(self, profile: Profile) -> Models:
        """Return the profile's models. Like profiles share them, since they learn an endpoint."""
        key = repr(profile.settings)
        if key not in self._models:
            self._models[key] = Models(self.settings_for(profile))
        return self._models[key]

    async def refresh(self) -> None:
        """Take up what any process has saved since."""
        saved = await self.store.preferences.get()
        if saved.model != self.preferences.model:
            self._retired += self._models.values()  # runs under way still use them
            self._models = {}
        if saved != self.preferences:
            self.preferences, self.settings = saved, with_preferences(self.given, saved)

    async def preview(self, change: Preferences) -> Settings:
        """Return the settings that this change would put in force, or raise InvalidInput."""
        profiles = await self.profiles.all()
        after = with_preferences(self.given, self.preferences.changed(change))
        if (after.provider, after.base_url) != (self.settings.provider, self.settings.base_url):
            for profile in profiles.values():
                if _borrows_address(profile.settings):
                    problem = f"the key of the agent {profile.id!r} would go to the new address"
                    raise InvalidInput("model", f"{problem}. Give that agent its own first.")
        return after

    async def save(self, change: Preferences) -> None:
        async with self._saving:
            await self.preview(change)
            await self.store.preferences.change(change)
            await self.refresh()

    async def close(self) -> None:
        await self.chromium.close()
        for models in (*self._retired, *self._models.values()):
            await models.aclose()


def _borrows_address(choice: dict[str, Any]) -> bool:
    """Return whether a profile's settings hold a key for whichever endpoint the server has."""
    if choice.get("provider") or choice.get("base_url"):
        return False
    inner = [choice.get("fallback"), *(choice.get("roles") or {}).values()]
    return bool(choice.get("api_key")) or any(map(_borrows_address, filter(None, inner)))


@asynccontextmanager
async def open_services(
    settings: Settings, chromium: Chromium | None = None
) -> AsyncIterator[Services]:
    if settings.tiktoken:
        warm_up()
    async with open_store(settings) as store:
        services = Services(settings, store, chromium)
        try:
            with suppress(ConfigError):  # a lost key is reported by the first run that needs it
                await services.refresh()
            yield services
        finally:
            await services.close()
