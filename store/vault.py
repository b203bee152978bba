"""The vault holds values that are secret as a whole, such as cookies, passwords and open tabs."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, delete, select

from .cipher import Cipher
from .database import Database, one_at_a_time
from .tables import vault


class Shelf:
    """A shelf is one named group of the vault's JSON values."""

    def __init__(self, database: Database, cipher: Cipher, name: str) -> None:
        self._database = database
        self._cipher = cipher
        self._name = name
        self.writable: Callable[[Connection], bool] = lambda _: True
        """Each write asks this inside its transaction, and is dropped if the answer is no."""

    async def get(self, name: str) -> Any:
        """Return the value, or None if there is none."""
        query = select(vault.c.sealed).where(vault.c.shelf == self._name, vault.c.name == name)
        return self._cipher.open(await self._database.read(lambda c: c.scalar(query)))

    async def all(self) -> dict[str, Any]:
        query = select(vault).where(vault.c.shelf == self._name).order_by(vault.c.name)
        rows = await self._database.read(lambda c: c.execute(query).all())
        return {row.name: self._cipher.open(row.sealed) for row in rows}

    async def put(self, name: str, value: Any) -> None:
        sealed = self._cipher.seal(value)
        await self._database.write(lambda c: self._store(c, name, sealed))

    async def change(self, name: str, how: Callable[[Any], Any]) -> None:
        """Replace the value (None at first) by `how` of it, one writer at a time on any machine."""
        query = select(vault.c.sealed).filter_by(shelf=self._name, name=name)

        def work(connection: Connection) -> None:
            one_at_a_time(connection, f"vault {self._name}")
            changed = how(self._cipher.open(connection.scalar(query)))
            self._store(connection, name, self._cipher.seal(changed))

        await self._database.write(work)

    async def remove(self, name: str) -> bool:
        """Remove the value, and return whether there was one."""
        query = delete(vault).where(vault.c.shelf == self._name, vault.c.name == name)
        return await self._database.write(lambda c: c.execute(query).rowcount > 0)

    async def clear(self) -> None:
        await self._database.write(lambda c: c.execute(delete(vault).filter_by(shelf=self._name)))

    def _store(self, connection: Connection, name: str, sealed: bytes) -> None:
        if self.writable(connection):
            row = {"shelf": self._name, "name": name, "sealed": sealed}
            connection.execute(self._database.upsert(vault), row)
