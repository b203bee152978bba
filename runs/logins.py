"""Callers manage secrets and browser profiles through this class. No secret's value comes out."""

from ..domain.errors import NotFound
from ..domain.settings import Settings
from ..store.store import Store
from ..tools import secrets


class Logins:
    """Playwright is slow to import, so only the methods for browser profiles import it."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    async def secrets(self) -> dict[str, str]:
        """Return each secret's domain by its name."""
        return await secrets.list_secrets(self._store)

    async def add_secret(self, name: str, domain: str, value: str) -> None:
        await secrets.add_secret(self._store, name, domain, value)

    async def remove_secret(self, name: str) -> None:
        if not await secrets.remove_secret(self._store, name):
            raise NotFound(f"No secret is named {name!r}.")

    async def profiles(self) -> dict[str, list[str]]:
        """Return the sites that each browser profile has cookies or storage for."""
        from ..tools.browser.profiles import list_profiles

        return await list_profiles(self._store)

    async def sign_in(self, url: str, profile: str | None = None) -> None:
        """Open a window on this machine, and save its logins when the person closes it."""
        from ..tools.browser.login import login

        await login(self._settings, self._store, url, profile or self._settings.browser_profile)

    async def remove_profile(self, profile: str | None = None) -> None:
        from ..tools.browser.profiles import remove_profile

        if not await remove_profile(self._store, name := profile or self._settings.browser_profile):
            raise NotFound(f"No browser profile is named {name!r}.")

    async def sign_out(self, sign_in: str, expires_ms: int) -> None:
        """End a sign-in to Handiwork's own web UI, in every process on this database."""
        await self._store.sign_outs.add(sign_in, expires_ms)

    async def is_signed_out(self, sign_in: str) -> bool:
        return await self._store.sign_outs.has(sign_in)
