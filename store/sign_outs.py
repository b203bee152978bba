"""This class stores which of the web UI's sign-ins were ended before they expired."""

from sqlalchemy import Connection, delete, select

from .database import Database, now_ms
from .tables import sign_outs


class SignOuts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, sign_in: str, expires_ms: int) -> None:
        def work(connection: Connection) -> None:
            connection.execute(delete(sign_outs).where(sign_outs.c.expires_ms < now_ms()))
            row = {"id": sign_in, "expires_ms": expires_ms}
            connection.execute(self._database.insert_new(sign_outs), row)

        await self._database.write(work)

    async def has(self, sign_in: str) -> bool:
        query = select(sign_outs.c.id).filter_by(id=sign_in)
        return await self._database.read(lambda c: c.scalar(query)) is not None
