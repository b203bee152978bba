"""Everything that Handiwork keeps, behind one object."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, delete

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from .bodies import bodies_for
from .cipher import Cipher
from .citations import hand_over_cited
from .database import Database
from .datasets import Datasets, Snapshots
from .events import EventLog
from .files import Files
from .locks import FileLocks, Locks
from .preferences import StoredPreferences
from .profiles import StoredProfiles
from .runs import Runs
from .schedules import PendingWebhooks, StoredSchedules
from .tables import runs
from .vault import Shelf


class Store:
    def __init__(self, settings: Settings) -> None:
        try:
            settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._cipher = Cipher(settings)
        except OSError as error:
            raise ConfigError(f"HANDIWORK_HOME: cannot write to {settings.home}: {error}") from None
        self.database = Database(settings)
        self.database.migrate(self._cipher)
        self.events = EventLog(self.database)
        self.runs = Runs(self.database, self.events)
        self.locks: Locks = FileLocks(Path(f"{self.database.url.database}.owners"))
        self.datasets = Datasets(self.database)
        self.snapshots = Snapshots(self.database)
        bodies = bodies_for(settings, self.database)
        self.files = Files(self.database, bodies, settings.home / "copies")
        self.schedules = StoredSchedules(self.database, self._cipher)
        self.webhooks = PendingWebhooks(self.database)
        self.profiles = StoredProfiles(self.database, self._cipher)
        self.preferences = StoredPreferences(self.database, self._cipher)

    async def remove_run(self, run_id: str) -> None:
        """Remove all that belongs to the run, except the sources that another run cites."""

        def remove_rows(connection: Connection) -> None:
            hand_over_cited(connection, run_id)
            connection.execute(delete(runs).filter_by(id=run_id))

        for file in await self.files.of_run(run_id):
            await self.files.remove(file)
        await self.state_of(run_id).clear()
        await self.copies_of(run_id).clear()
        await self.events.change(run_id, remove_rows)

    def shelf(self, name: str) -> Shelf:
        return Shelf(self.database, self._cipher, name)

    def state_of(self, run_id: str) -> Shelf:
        """What a run needs only until it ends."""
        return self.shelf(f"run/{run_id}")

    def copies_of(self, run_id: str) -> Shelf:
        """For each file of the run that is an earlier version saved again, that version's id."""
        return self.shelf(f"copies/{run_id}")


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """Creates the home folder and the database, or migrates them, as needed."""
    store = await asyncio.to_thread(Store, settings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(asyncio.to_thread, store.database.close)
        if not store.database.is_sqlite:
            from .postgres import advisory_locks, listening

            store.locks = await stack.enter_async_context(advisory_locks(store.database.url))
            await stack.enter_async_context(listening(store.database.url, store.events.wake))
        yield store
