"""This class stores the settings that were saved from the UI."""

from sqlalchemy import Connection, delete, insert, select

from ..domain.preferences import Preferences, RemoteServer, SavedModel
from .cipher import Cipher
from .database import Database, one_at_a_time
from .tables import mcp_servers, preferences

_ONLY_ROW = 1
_MODEL_COLUMNS = SavedModel.model_fields.keys() - {"api_key"}


class StoredPreferences:
    """The model's key, and each MCP server's URL and headers, are encrypted."""

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database = database
        self._cipher = cipher

    async def get(self) -> Preferences:
        return await self._database.read(self._read)

    async def change(self, change: Preferences) -> None:
        """Apply the change to what is stored now, so that two servers keep each other's changes."""

        def work(connection: Connection) -> None:
            one_at_a_time(connection, "preferences")
            self._write(connection, self._read(connection).changed(change))

        await self._database.write(work)

    def _read(self, connection: Connection) -> Preferences:
        # One statement sees one state, even while another server is saving.
        query = select(preferences, mcp_servers).select_from(preferences.outerjoin(mcp_servers))
        rows = connection.execute(query.order_by(mcp_servers.c.position)).mappings().all()
        if not rows:
            return Preferences()
        model = {name: rows[0][name] for name in _MODEL_COLUMNS}
        model["api_key"] = self._cipher.open(rows[0]["sealed_api_key"])
        servers: dict[str, RemoteServer | None] = {
            row["name"]: RemoteServer(
                url=self._cipher.open(row["sealed_url"]),
                type=row["type"],
                headers=self._cipher.open(row["sealed_headers"]),
            )
            for row in rows
            if row["name"]
        }
        return Preferences(
            model=SavedModel.model_validate(model) if any(model.values()) else None,
            mcp_servers=servers,
            location=rows[0]["location"],
        )

    def _write(self, connection: Connection, saved: Preferences) -> None:
        model = (saved.model or SavedModel()).model_dump(mode="json")
        model["sealed_api_key"] = self._cipher.seal_if_set(model.pop("api_key"))
        connection.execute(delete(preferences))
        connection.execute(
            insert(preferences), {"id": _ONLY_ROW, "location": saved.location, **model}
        )
        for position, (name, server) in enumerate(saved.mcp_servers.items()):
            if server:
                row = {
                    "name": name,
                    "preferences_id": _ONLY_ROW,
                    "position": position,
                    "type": server.type,
                    "sealed_url": self._cipher.seal(server.url),
                    "sealed_headers": self._cipher.seal(server.headers),
                }
                connection.execute(insert(mcp_servers), row)
