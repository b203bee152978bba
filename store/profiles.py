"""This class stores agent profiles."""

from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from ..domain.profiles import Profile
from .cipher import Cipher
from .database import Database, one_at_a_time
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

    async def allow_base(self, profile: Profile, base: str, allowed: bool) -> None:
        """Change only whether it may search the base. A built-in profile is stored first."""

        def work(connection: Connection) -> None:
            one_at_a_time(connection, "profiles")
            bases = connection.scalar(select(profiles.c.knowledge).filter_by(id=profile.id))
            if bases is None:
                connection.execute(insert(profiles), profile.model_dump(exclude={"settings"}))
            others = [name for name in bases or [] if name != base]
            _set_bases(connection, profile.id, [*others, base] if allowed else others)

        await self._database.write(work)

    async def remove(self, profile_id: str) -> bool:
        """Remove the profile, and return whether there was one."""
        query = delete(profiles).filter_by(id=profile_id)
        return await self._database.write(lambda c: c.execute(query).rowcount > 0)

    def _profile(self, row: dict[str, Any]) -> Profile:
        settings = self._cipher.open(row.pop("sealed_settings")) or {}
        return Profile.model_validate(row | {"settings": settings})


def forget_base(connection: Connection, base: str) -> None:
    """Take a knowledge base that no longer exists out of every profile."""
    one_at_a_time(connection, "profiles")
    for profile_id, bases in connection.execute(select(profiles.c.id, profiles.c.knowledge)).all():
        if base in bases:
            _set_bases(connection, profile_id, [name for name in bases if name != base])


def _set_bases(connection: Connection, profile_id: str, bases: list[str]) -> None:
    connection.execute(update(profiles).filter_by(id=profile_id).values(knowledge=bases))
