"""Adding documents to knowledge bases, and searching them."""

import asyncio
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from ...domain.errors import ActionError, ConfigError, Conflict, InvalidInput, ModelError, NotFound
from ...domain.files import MAX_UPLOAD_BYTES, safe_name
from ...domain.knowledge import Added, Found, KnowledgeBase, KnowledgeDocument, Passage
from ...domain.settings import Settings
from ...store.knowledge import Knowledge
from ...store.store import Store
from .meaning import open_meaning
from .passages import passages_of
from .terms import query_terms

_BASE_NAME = re.compile(r"\w([\w .-]{0,62}\w)?")
_CANDIDATES = 50
_MOST_QUERY_CHARACTERS = 500
# A search embeds at most this many passages that were added without a vector.
_CATCH_UP = 200
# Reciprocal rank fusion's usual constant.
_FUSION = 60


class Library:
    """Cheap to make, and holds nothing open."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._knowledge = Knowledge(store.database)
        self._settings = settings

    async def add(self, base: str, name: str, data: bytes, *, replace: bool = True) -> Added:
        """Makes the base if it is new, and replaces its document of the same name."""
        _check(base)
        name = unicodedata.normalize("NFC", safe_name(name))
        if not replace and any(d.name == name for d in await self._knowledge.documents(base)):
            raise Conflict(f"The knowledge base {base!r} already has {name}.")
        try:
            if len(data) > MAX_UPLOAD_BYTES:
                raise ActionError(f"it is larger than {MAX_UPLOAD_BYTES // 2**20} MB")
            passages = await asyncio.to_thread(passages_of, name, data)
        except ActionError as error:
            raise InvalidInput("file", f"cannot add {name}: {error}") from None
        added = Added(document=await self._knowledge.add(base, name, passages))
        if self._settings.embeddings:
            try:
                await self.embed(base)
            except (ConfigError, ModelError) as error:
                added.warnings.append(f"For now, {name} is found by its words alone. {error}")
        return added

    async def embed(self, base: str) -> None:
        """Give every passage a vector from the present embedding model."""
        await self.documents(base)
        async with open_meaning(self._knowledge, self._settings) as meaning:
            await meaning.catch_up([base])

    async def bases(self) -> list[KnowledgeBase]:
        return await self._knowledge.bases()

    async def documents(self, base: str) -> list[KnowledgeDocument]:
        _check(base)
        if found := await self._knowledge.documents(base):
            return found
        names = ", ".join(known.name for known in await self.bases()) or "none"
        raise NotFound(f"No knowledge base is named {base!r}. The bases are: {names}.")

    async def read(self, base: str, document_id: str, limit: int, offset: int) -> list[Passage]:
        """Return part of a document. A passage begins with the end of the one before it."""
        await self.documents(base)
        return await self._knowledge.read(base, document_id, limit, offset)

    async def remove(self, base: str, name_or_id: str) -> None:
        _check(base)
        await self._knowledge.remove(base, unicodedata.normalize("NFC", safe_name(name_or_id)))

    async def search(self, bases: Sequence[str], query: str, limit: int = 5) -> Found:
        if not query.strip() or len(query) > _MOST_QUERY_CHARACTERS:
            raise InvalidInput("query", f"must have 1 to {_MOST_QUERY_CHARACTERS} characters")
        known = {base.name for base in await self.bases()}
        warnings = [f"The knowledge base {b!r} has no documents." for b in bases if b not in known]
        bases = [base for base in bases if base in known]
        rankings = [await self._knowledge.matching(bases, query_terms(query), _CANDIDATES)]
        if bases and self._settings.embeddings:
            rankings.append(await self._by_meaning(bases, query, warnings))
        passages = await self._knowledge.passages(_fused(rankings)[:limit])
        return Found(passages=passages, warnings=warnings)

    async def _by_meaning(self, bases: list[str], query: str, warnings: list[str]) -> list[int]:
        try:
            async with open_meaning(self._knowledge, self._settings) as meaning:
                if await meaning.catch_up(bases, _CATCH_UP):
                    return await meaning.nearest(bases, query, _CANDIDATES)
            # Ranking only some passages would put them ahead of better ones.
            why = "Passages are still being embedded; `handiwork knowledge embed BASE` does it all."
        except (ConfigError, ModelError) as error:
            why = str(error)
        warnings.append(f"The knowledge base was searched by words alone. {why}")
        return []


def _check(base: str) -> None:
    if not _BASE_NAME.fullmatch(base):
        raise InvalidInput(
            "base", "must be 1 to 64 letters or digits, with spaces, dots or hyphens between them"
        )


def _fused(rankings: list[list[int]]) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage in enumerate(ranking, 1):
            scores[passage] += 1 / (_FUSION + rank)
    return sorted(scores, key=lambda passage: -scores[passage])
