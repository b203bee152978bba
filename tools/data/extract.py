"""Having the model read a document of any length, and checking what it reports."""

import asyncio
from typing import NamedTuple

from ...domain.actions import ActionResult
from ...domain.errors import ActionError, ContentRefused, ContextOverflow, UnusableReply
from ...llm.question import Message, Question, shape_of
from ...llm.tokens import count_tokens
from ...prompts import compact_json, prompt
from ..figures.check import check
from ..figures.marks import marked
from ..scope import Scope
from .chunks import Chunk, chunks_of, split
from .copying import Extraction, datasets_of
from .documents import Document
from .notes import say
from .text_tables import TextTable, select, tables_in
from .waves import together, waves

_SPARE_TOKENS = 200
_SMALLEST_CHUNK = 200
_HALVINGS = 2


class _Reading(NamedTuple):
    replies: list[Extraction]
    lost: str | None = None
    """The note that says why some of the chunk was not read."""


async def extract(scope: Scope, document: Document, goal: str) -> ActionResult:
    """Text, or a dataset of rows, from every part of the document."""
    if not document.text.strip():
        raise ActionError("There is no text to read here.")
    record = await asyncio.to_thread(document.record)
    source = await scope.workspace.snapshot(
        document.kind, document.location, document.title, record
    )
    tables = await asyncio.to_thread(tables_in, document.text)
    reader = _Reader(scope, document, tables, goal)
    readings = await reader.read_all()
    name = source.title or source.location
    warnings = [
        say(scope.language, reading.lost, number, len(readings), name)
        for number, reading in enumerate(readings, 1)
        if reading.lost
    ]
    if blank := [str(n) for n, page in enumerate(document.pages, 1) if not page]:
        warnings.append(say(scope.language, "scanned", ", ".join(blank[:20]), name))
    replies = [reply for reading in readings for reply in reading.replies]
    if not replies:
        return ActionResult(text="\n".join(warnings), error=True, warnings=warnings)
    parts = dict.fromkeys(reply.text.strip() for reply in replies if reply.relevant)
    text, _ = marked(await check(scope, "\n\n".join(filter(None, parts)), asks_model=False))
    lines, ids = [text], []
    made = await asyncio.to_thread(datasets_of, scope, document, tables, source, replies)
    for dataset in made:
        dataset.title, dataset.complete = dataset.title or name or goal, not warnings
        dataset.notes += warnings
        stored = await scope.workspace.add_dataset(dataset)
        ids.append(stored.id)
        lines.append(f"{len(stored.rows)} rows are in {stored.id}.")
    if not any(lines):
        lines = ["The text that was read has nothing on this."]
    return ActionResult(
        text="\n".join(filter(None, lines + warnings)), datasets=ids, warnings=warnings
    )


class _Reader:
    def __init__(
        self, scope: Scope, document: Document, tables: list[TextTable], goal: str
    ) -> None:
        self._scope, self._document, self._tables, self._goal = scope, document, tables, goal
        self._shape = shape_of(Extraction, self._check)
        self._system = prompt("extract")
        self.columns: list[str] = []
        """Those of the first reply that has rows. Later parts are held to them."""

    async def read_all(self) -> list[_Reading]:
        chunks = await asyncio.to_thread(chunks_of, self._document, self._goal, self._budget())
        readings: list[_Reading] = []
        for wave in waves(chunks):
            found = await together(self._read(chunk, len(chunks) > 1) for chunk in wave)
            if not self.columns:
                with_rows = (r.columns for f in found for r in f.replies if r.rows)
                self.columns = next(with_rows, [])
                found = await together(map(self._conform, wave, found))
            readings += found
        return readings

    def _check(self, reply: Extraction) -> None:
        for part in reply.tables:
            select(part, self._tables, self._document.text)
        for number, row in enumerate(reply.rows, 1):
            if len(row.values) != len(reply.columns) or not row.values:
                raise ValueError(
                    f"Row {number} has {len(row.values)} values for {len(reply.columns)} columns. "
                    "Give one value for each column, and null for a gap."
                )

    async def _conform(self, chunk: Chunk, reading: _Reading) -> _Reading:
        if all(not reply.rows or reply.columns == self.columns for reply in reading.replies):
            return reading
        return await self._read(chunk, True)

    def _budget(self) -> int:
        fixed = self._system + self._request(Chunk(""), True) + compact_json(self._shape.schema)
        budget = self._scope.decider.room("extractor") - count_tokens(fixed) - _SPARE_TOKENS
        if budget < _SMALLEST_CHUNK:
            raise ActionError("The goal leaves no room in the model's context. Shorten it.")
        return budget

    def _request(self, chunk: Chunk, partial: bool) -> str:
        return prompt(
            "extract_part",
            goal=self._goal,
            title=self._document.title[:200],
            chunk=chunk,
            partial=partial,
            columns=self.columns,
            today=self._scope.now().date(),
        )

    async def _read(self, chunk: Chunk, partial: bool, halvings: int = 0) -> _Reading:
        request = self._scope.secrets.mask(self._request(chunk, partial))
        messages = [Message("system", self._system), Message("user", request)]
        try:
            reply = await self._scope.decider.decide(Question("extractor", messages, self._shape))
        except ContentRefused:
            return _Reading([], "refused")
        except (ContextOverflow, UnusableReply) as error:
            # A reply that was cut off had too many rows to give, and half the text has fewer.
            unusable = isinstance(error, UnusableReply)
            size = count_tokens(chunk.text)
            if unusable and (halvings >= _HALVINGS or size < _SMALLEST_CHUNK):
                return _Reading([], "unusable")
            if size < _SMALLEST_CHUNK:
                raise
            pieces = await asyncio.to_thread(self._smaller, chunk, size)
            found = [await self._read(piece, True, halvings + unusable) for piece in pieces]
            lost = next((reading.lost for reading in found if reading.lost), None)
            return _Reading([reply for reading in found for reply in reading.replies], lost)
        return _Reading([reply])

    def _smaller(self, chunk: Chunk, size: int) -> list[Chunk]:
        budget = min(self._budget(), size * 2 // 3)
        if chunk.text == self._document.html:
            return chunks_of(self._document, self._goal, budget)
        return split(chunk, budget)
