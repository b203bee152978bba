"""A person finds, renames and deletes whole conversations through this class."""

from ..domain.conversations import Conversation
from ..domain.errors import NotFound
from ..domain.runs import ACTIVE
from ..store.conversations import StoredConversations
from .engine import Engine

_MOST_WORDS = 10


class Conversations:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stored = StoredConversations(engine.store.database)

    async def find(self, search: str, limit: int, offset: int) -> list[Conversation]:
        await self._engine.reader.settle_all()
        words = search.replace("\0", " ").split()[:_MOST_WORDS]
        return await self._stored.find(words, limit, offset)

    async def get(self, session_id: str) -> Conversation:
        if found := await self._stored.find([], 1, session_id=session_id):
            return found[0]
        raise NotFound(f"No conversation has the id {session_id}.")

    async def rename(self, session_id: str, title: str) -> Conversation:
        """Give it that title. An empty one brings back its first message."""
        await self.get(session_id)
        await self._stored.rename(session_id, " ".join(title.split()))
        return await self.get(session_id)

    async def delete(self, session_id: str) -> None:
        """Stop and delete each of its runs."""
        await self.get(session_id)
        for run in await self._engine.reader.find(session_id=session_id):
            if run.status in ACTIVE:
                await self._engine.cancel(run.id)
            await self._engine.delete(run.id)
