"""`Home` is the half of the engine's interface that needs no runner: all that is stored."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from ..domain.figures import Figure
from ..domain.settings import Settings
from ..store.database import now_ms
from ..store.store import Store, open_store
from .files import FileAccess
from .final_answer import final_answer
from .reader import RunReader

if TYPE_CHECKING:
    from ..tools.knowledge.library import Library
    from .logins import Logins
    from .preferences import Configuration
    from .profiles import Profiles
    from .recipes.library import RecipeLibrary


class Home:
    """Each part is imported when it is first used, so that a short command starts quickly."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._given = settings
        self.store = store
        """Only code in `runs/` may use this."""
        self.reader = RunReader(settings, store)
        self.files = FileAccess(store)

    @property
    def settings(self) -> Settings:
        return self._given

    @property
    def _own_actions(self) -> list[str]:
        """These are the names of the actions that a program has added to the tools agent."""
        return []

    @property
    def recipes(self) -> "RecipeLibrary":
        from .recipes.library import RecipeLibrary

        return RecipeLibrary(self.store, self.settings, self._own_actions)

    @property
    def agents(self) -> "Profiles":
        from .profiles import Profiles

        return Profiles(self.store)

    @property
    def knowledge(self) -> "Library":
        from ..tools.knowledge.library import Library

        return Library(self.store, self.settings)

    @property
    def logins(self) -> "Logins":
        from .logins import Logins

        return Logins(self.settings, self.store)

    async def configuration(self) -> "Configuration":
        """Return the operator's settings, the saved preferences, and what the two put in force."""
        from .preferences import Configuration, with_preferences

        saved = await self.store.preferences.get()
        return Configuration(self._given, saved, with_preferences(self._given, saved))

    async def figures(self, run_id: str) -> list[Figure]:
        """Return the figures of the run's answer, each with its state and receipt."""
        answer = await final_answer(self.store, await self.reader.get(run_id))
        return answer.figures if answer else []

    async def call_webhooks(self) -> None:
        """Make the webhook calls, and send the mails, that are due now."""
        from .schedules.outbox import Outbox

        await Outbox(self.settings, self.store).send_due(now_ms())

    async def check_storage(self) -> None:
        """Write to the database and the home folder, or raise a StorageError with the cause."""
        await self.store.check()

    async def check_database(self) -> str:
        """Try the storage, the checkpoints and the key, and return where the database is."""
        from ..store.checkpoints import open_checkpoints

        database = self.store.database
        await self.check_storage()
        async with open_checkpoints(database.url):
            await self.logins.secrets()  # which fails if the key has changed
        return str(database.url.database if database.is_sqlite else database.url)


@asynccontextmanager
async def open_home(settings: Settings) -> AsyncIterator[Home]:
    async with open_store(settings) as store:
        yield Home(settings, store)
