"""What a conversation has read, loaded only as far as one text needs it."""

import re
from collections.abc import AsyncIterator, Iterable
from functools import cached_property

from ...domain.datasets import Dataset, DatasetOutline, Snapshot
from ...domain.figures import CellAddress
from ...domain.language import Language
from ...domain.threads import in_thread
from ...store.workspace import Workspace
from ..data.values.units import SCALE, SCALES
from .facts import Origin
from .passages import readable
from .written import Written, figures_in

_DATASET_ID = re.compile(r"\bd[1-9]\d*\b", re.ASCII)
_STATED_SCALE = re.compile(rf"(?<![\d.A-Za-z])(?<!\d )(?:(?<=[$¥€£])|(?![A-Za-z]\b))({SCALE})")
_SMALL_CELLS, _MOST_CELLS = 20_000, 60_000
# Snapshots are measured as they are stored, where text takes about a third of its length.
_SMALL_BYTES, _MOST_BYTES = 500_000, 1_000_000
_MOST_TABLE_LINES = 3000
_SNAPSHOTS_AT_ONCE = 100


class Sources:
    """It holds the newest small datasets and snapshots, and the datasets that a text names."""

    def __init__(self, goal: str, language: Language) -> None:
        self.goal = goal
        self.language: Language = language
        self.outlines: dict[str, DatasetOutline] = {}
        self.datasets: dict[str, Dataset] = {}
        self.snapshots: list[Snapshot] = []
        """The newest comes first."""
        self.unread: list[str] = []
        """The ids of the snapshots that were left in the store."""
        self._sought: set[re.Pattern[str]] = set()
        self._figures: dict[str, list[Written]] = {}

    @property
    def is_whole(self) -> bool:
        """Whether it holds all that was read, so that what it lacks is nowhere."""
        return not self.unread and len(self.datasets) == len(self.outlines)

    @property
    def is_empty(self) -> bool:
        return not (self.outlines or self.unread or any(s.location for s in self.snapshots))

    async def load_named(self, workspace: Workspace, text: str) -> None:
        self.outlines = self.outlines or {o.id: o for o in await workspace.datasets()}
        await self._load(workspace, _DATASET_ID.findall(text))

    async def load_small(self, workspace: Workspace) -> None:
        await self.load_named(workspace, "")
        cells = {o.id: o.row_count * len(o.columns) for o in reversed(self.outlines.values())}
        await self._load(workspace, _within(cells, _SMALL_CELLS, _MOST_CELLS))
        if not self.snapshots and not self.unread:
            sizes = await workspace.store.snapshots.sizes(workspace.session_id)
            chosen = dict.fromkeys(_within(sizes, _SMALL_BYTES, _MOST_BYTES))
            loaded = await workspace.store.snapshots.of_session(workspace.session_id, chosen)
            # A table can pack to a tenth of its length, and is mostly figures.
            long = {s.id for s in loaded if s.text.count("\n| ") > _MOST_TABLE_LINES}
            self.unread = [name for name in sizes if name not in chosen or name in long]
            self._add([snapshot for snapshot in loaded if snapshot.id not in long])

    async def scan_unread(self, workspace: Workspace) -> AsyncIterator[list[Snapshot]]:
        """Yield those left in the store, newest first and a few at a time, and keep none."""
        for start in range(0, len(self.unread), _SNAPSHOTS_AT_ONCE):
            ids = self.unread[start : start + _SNAPSHOTS_AT_ONCE]
            yield (await workspace.store.snapshots.of_session(workspace.session_id, ids))[::-1]

    async def load_quoted(self, workspace: Workspace, quotations: set[re.Pattern[str]]) -> bool:
        """Load the newest snapshot that holds each quotation, and say whether there was any."""
        if not (wanted := quotations - self._sought):
            return False
        self._sought |= wanted
        found: dict[re.Pattern[str], Snapshot] = {}
        async for some in self.scan_unread(workspace):
            found |= await in_thread(_first_holders, wanted - found.keys(), some)
            if len(found) == len(wanted):
                break
        loaded = {snapshot.id for snapshot in found.values()}
        self.unread = [name for name in self.unread if name not in loaded]
        self._add([*found.values()])
        return bool(found)

    def figures_of(self, snapshot: Snapshot) -> list[Written]:
        if snapshot.id not in self._figures:
            self._figures[snapshot.id] = figures_in(readable(snapshot.text))
        return self._figures[snapshot.id]

    def scales_for(self, origins: Iterable[Origin]) -> set[int]:
        """The multiples stated, as by "In millions", on the pages where these values were read."""
        scales: set[int] = set()
        for origin in set(origins):
            if isinstance(origin, CellAddress):
                dataset = self.datasets[origin.dataset]
                scales |= _scales_in("\n".join([dataset.title, *dataset.notes]))
                scales |= _scales_in(dataset.columns[origin.column].name)
                places = {source.location for source in dataset.sources}
            else:
                places = {s.location for s in self.snapshots if s.id == origin.snapshot}
            scales.update(*(self._scales.get(place.partition("#page=")[0], ()) for place in places))
        return scales

    @cached_property
    def stated_scales(self) -> set[int]:
        """The multiples that any source states apart from a number."""
        return set().union(*self._scales.values())

    @cached_property
    def _scales(self) -> dict[str, set[int]]:
        scales: dict[str, set[int]] = {}
        for snapshot in self.snapshots:
            scales.setdefault(snapshot.location, set()).update(_scales_in(snapshot.text))
        return scales

    async def _load(self, workspace: Workspace, names: Iterable[str]) -> None:
        for name in names:
            if name in self.outlines and name not in self.datasets:
                self.datasets[name] = await workspace.dataset(name)

    def _add(self, oldest_first: list[Snapshot]) -> None:
        """A page that was seen at several steps counts once."""
        different = {(s.location, s.text): s for s in [*oldest_first, *reversed(self.snapshots)]}
        self.snapshots = sorted(different.values(), key=lambda s: s.fetched_at)[::-1]


def _first_holders(
    quotations: set[re.Pattern[str]], snapshots: list[Snapshot]
) -> dict[re.Pattern[str], Snapshot]:
    return {q: s for s in reversed(snapshots) for q in quotations if q.search(s.text)}


def _within(sizes: dict[str, int], each: int, total: int) -> Iterable[str]:
    for name, size in sizes.items():
        if size <= min(each, total):
            total -= size
            yield name


def _scales_in(text: str) -> set[int]:
    return {SCALES[word] for word in _STATED_SCALE.findall(text)}
