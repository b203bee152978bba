"""Everything that Handiwork keeps is behind this one object."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, delete

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from .bodies import bodies_for
from .cipher import Cipher
from .database import Database
from .datasets import Datasets, Snapshots
from .events import EventLog
from .failures import disk_failure
from .files import Files
from .locks import FileLocks, Locks
from .preferences import StoredPreferences
from .profiles import StoredProfiles
from .runs import Runs
from .schedule_history import ScheduleHistory
from .schedules import PendingWebhooks, StoredSchedules
from .sign_outs import SignOuts
from .tables import sessions
from .vault import Shelf

_TRIAL_BYTES = 2**16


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
        self.schedule_history = ScheduleHistory(self.database)
        self.webhooks = PendingWebhooks(self.database)
        self.profiles = StoredProfiles(self.database, self._cipher)
        self.preferences = StoredPreferences(self.database, self._cipher)
        self.sign_outs = SignOuts(self.database)
        self.unrecorded_failures: dict[str, str] = {}
        """This holds the error of each run, by id, whose end could not be written."""
        self.reported_failures: dict[tuple[str, int], str] = {}
        """This holds the same for the attempts of workers, by the run's id and the attempt."""
        self._home = settings.home
        self._checking: asyncio.Task[None] | None = None

    async def check(self) -> None:
        """Write to the home folder and the database, or raise a StorageError with the cause."""
        # Callers share one check, so that a flood of them does not queue up before real writes.
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._try_writes())
        await asyncio.shield(self._checking)

    async def _try_writes(self) -> None:
        def write_file() -> None:
            try:
                with tempfile.TemporaryFile(dir=self._home) as file:
                    file.write(bytes(_TRIAL_BYTES))
            except OSError as error:
                raise disk_failure("to the home folder", self._home, error) from error

        def write_row(connection: Connection) -> None:
            connection.execute(self.database.insert_new(sessions), {"id": "", "last_dataset": 0})
            connection.execute(delete(sessions).filter_by(id=""))

        await asyncio.to_thread(write_file)
        await self.database.write(write_row)

    async def remove_run(self, run_id: str) -> None:
        """Remove all that belongs to the run, except the sources that another run cites."""
        for file in await self.files.of_run(run_id):
            await self.files.remove(file)
        await self.state_of(run_id).clear()
        await self.copies_of(run_id).clear()
        await self.runs.remove(run_id)

    def shelf(self, name: str) -> Shelf:
        return Shelf(self.database, self._cipher, name)

    def state_of(self, run_id: str) -> Shelf:
        """Return the shelf for what a run needs only until it ends."""
        return self.shelf(f"run/{run_id}")

    def copies_of(self, run_id: str) -> Shelf:
        """Return the shelf that maps each file that is a copy to the version that it copies."""
        return self.shelf(f"copies/{run_id}")


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """Open the store, after creating or migrating the home folder and the database."""
    store = await asyncio.to_thread(Store, settings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(asyncio.to_thread, store.database.close)
        if not store.database.is_sqlite:
            from .postgres import advisory_locks, listening

            store.locks = await stack.enter_async_context(advisory_locks(store.database.url))
            await stack.enter_async_context(listening(store.database.url, store.events.wake))
        yield store
