"""This class stores agent profiles."""

from typing import Any

from sqlalchemy import delete, select

from ..domain.profiles import Profile
from .cipher import Cipher
from .database import Database
from .tables import profiles


class StoredProfiles:
    """Only a profile's `settings` are encrypted, since they may hold keys at any depth."""

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database = database
        self._cipher = cipher

    async def all(self) -> list[Profile]:
        query = select(profiles).order_by(profiles.c.id)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [self._profile(dict(row)) for row in rows]

    async def put(self, profile: Profile) -> None:
        row = profile.model_dump()
        row["sealed_settings"] = self._cipher.seal_if_set(row.pop("settings") or None)
        await self._database.write(lambda c: c.execute(self._database.upsert(profiles), row))

    async def remove(self, profile_id: str) -> bool:
        """Remove the profile, and return whether there was one."""
        query = delete(profiles).filter_by(id=profile_id)
        return await self._database.write(lambda c: c.execute(query).rowcount > 0)

    def _profile(self, row: dict[str, Any]) -> Profile:
        settings = self._cipher.open(row.pop("sealed_settings")) or {}
        return Profile.model_validate(row | {"settings": settings})
