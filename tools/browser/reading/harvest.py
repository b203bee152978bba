"""The rows gathered so far, with a snapshot of each page, and the dataset that they make."""

import asyncio
from typing import Generic, Protocol, TypeVar

from ....domain.datasets import Dataset, Source
from ...data.build import build_dataset
from ...scope import Scope
from .overlap import Entry, Kept, SeenRows
from .readings import Reading
from .sheet import Sheet
from .wording import say

T = TypeVar("T")


class Layout(Protocol[T]):
    """What differs between a table, a list of cards and a page's data."""

    @property
    def title(self) -> str: ...

    def entries(self, reading: Reading) -> list[Entry[T]]: ...

    def snapshot(self, entries: list[Entry[T]]) -> str: ...

    def select(self, kept: list[Kept[T]]) -> tuple[list[Kept[T]], list[str]]: ...

    async def sheet(self, kept: list[Kept[T]]) -> Sheet: ...


class Harvest(Generic[T]):
    def __init__(self, scope: Scope, layout: Layout[T], count: int | None) -> None:
        self.warnings: list[str] = []
        self._scope = scope
        self._layout = layout
        self._count = count
        self._seen_rows = SeenRows[T]()
        self._sources: list[Source] = []
        self._left_out = 0

    @property
    def size(self) -> int:
        return self._seen_rows.size

    async def add(self, reading: Reading, *, scrolled: bool) -> bool:
        """False if the reading holds nothing new."""
        entries = await asyncio.to_thread(self._layout.entries, reading)
        if not self._seen_rows.add(entries, appended=reading.appended, scrolled=scrolled):
            return False
        text = f"{self._layout.title}\n{self._layout.snapshot(entries)}".strip()
        title = reading.page_title
        if reading.kind == "data":
            behind = say(self._scope.language, "behind", path=reading.path)
            title = f"{behind} ({title})" if title else behind
        self._sources.append(await self._scope.workspace.snapshot("page", reading.url, title, text))
        return True

    async def has_enough(self) -> bool:
        """Adverts and repeats do not count towards the number asked for."""
        if self._count is None or self.size - self._left_out < self._count:
            return False
        kept, _ = await asyncio.to_thread(self._selection)
        self._left_out = self.size - len(kept)
        return len(kept) >= self._count

    async def dataset(
        self, stop: str, remarks: list[str], *, complete: bool, lead: str
    ) -> Dataset | None:
        """Not yet stored. None if no row was found. `stop` and `remarks` become notes.

        `lead` is the text above the list.
        """
        language = self._scope.language
        kept, notes = await asyncio.to_thread(self._selection)
        if not (kept := kept[: self._count]):
            return None
        if self._count and len(kept) < self._count:
            stop += f" {say(language, 'short', rows=len(kept), count=self._count)}"
            complete = False
        sheet = await self._layout.sheet(kept)
        columns = zip(sheet.headers, zip(*sheet.rows, strict=True), strict=True)
        if names := [name for name, cells in columns if not all(c.verified for c in cells)]:
            self.warnings.append(say(language, "scrambled", names=", ".join(names)))
        return await asyncio.to_thread(
            build_dataset,
            self._layout.title or self._sources[0].title or self._sources[0].location,
            sheet.headers,
            sheet.rows,
            self._sources,
            today=self._scope.now().date(),
            types=sheet.types,
            notes=[stop, *remarks, *notes, *sheet.notes, *self.warnings],
            complete=complete and sheet.whole,
            marks=sheet.marks,
            stated_unit="\n".join([self._layout.title, lead, *sheet.footer]),
            language=language,
        )

    def _selection(self) -> tuple[list[Kept[T]], list[str]]:
        kept, repeats = self._seen_rows.result()
        kept, notes = self._layout.select(kept) if kept else (kept, [])
        equal = len(kept) - len({(item.entry.texts, item.entry.link) for item in kept})
        counts = {"repeats": repeats, "equal": equal}
        return kept, [say(self._scope.language, p, n=n) for p, n in counts.items() if n] + notes
