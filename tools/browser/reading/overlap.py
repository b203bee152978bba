"""Joins pages into one list: what two pages share goes, rows that really are equal stay."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import parse_qsl, urlsplit

T = TypeVar("T")

# These say where a link stood, not what it leads to.
_TRACKING = re.compile(r"utm_\w+|s[pc]m|ref_?|from|pos(ition)?|page|rank|track_?id|qid|sr", re.I)


@dataclass(frozen=True, slots=True)
class Entry(Generic[T]):
    """A row or a card."""

    content: T
    texts: tuple[str, ...]
    link: str = ""
    """Or anything else that names it alone, such as an order number."""
    advert: bool = False
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Kept(Generic[T]):
    entry: Entry[T]
    source: int
    """Which reading it came from."""


class SeenRows(Generic[T]):
    """Takes the readings of one list in order. Each costs time in proportion to its own size."""

    def __init__(self) -> None:
        self.size = 0
        self._dropped = 0
        self._readings: list[list[tuple[Hashable, Kept[T]]]] = []
        self._pages: list[list[Hashable]] = []
        self._whole_pages: set[tuple[Hashable, ...]] = set()
        self._shown: list[tuple[Hashable, int]] = []
        self._seen: set[Hashable] = set()
        self._twins: set[Hashable] = set()

    def add(self, entries: Sequence[Entry[T]], *, appended: bool, scrolled: bool) -> int:
        """Keeps what is new, as the next source if there is any, and says how much that was."""
        if not entries:
            return 0
        keys = [_identity(entry) for entry in entries]
        shown = [(key, entry.offset) for key, entry in zip(keys, entries, strict=True)]
        sliding = scrolled and not appended
        known = self._still_shown(shown) if sliding else self._repeated(keys, entries)
        if not appended:
            self._shown.clear()
        self._shown += shown
        self._twins.update(key for key, times in Counter(keys).items() if times > 1)
        fresh = [
            (key, Kept(entry, len(self._readings)))
            for key, entry, old in zip(keys, entries, known, strict=True)
            if not old
        ]
        if fresh:
            self._readings.append(fresh)
            self._seen.update(keys)
            self.size += len(fresh)
            if not sliding:
                self._dropped += sum(known)
                self._pages += [] if appended else [keys]
                self._whole_pages.add(tuple(keys))
        return len(fresh)

    def result(self) -> tuple[list[Kept[T]], int]:
        """The joined list, and how many repeats were removed from it."""
        pinned, met = self._pinned(), set[Hashable]()
        kept: list[Kept[T]] = []
        for reading in self._readings:
            kept += [item for key, item in reading if key not in met]
            met.update(key for key, _ in reading if key in pinned)
        return kept, self._dropped + self.size - len(kept)

    def _repeated(self, keys: list[Hashable], entries: Sequence[Entry[T]]) -> list[bool]:
        """A link names its row wherever it turns up; without one, only the seam can tell."""
        if tuple(keys) in self._whole_pages:
            return [True] * len(keys)
        seam = _seam([key for key, _ in self._shown[-len(keys) :]], keys)
        if seam == 1 and keys[0] in self._twins:
            seam = 0
        links = Counter(entry.link for entry in entries)
        return [
            at < seam
            or (
                bool(entry.link)
                and links[entry.link] == 1
                and key in self._seen
                and key not in self._twins
            )
            for at, (key, entry) in enumerate(zip(keys, entries, strict=True))
        ]

    def _still_shown(self, shown: list[tuple[Hashable, int]]) -> list[bool]:
        """In a virtual list a row keeps its place, unless the list has measured itself anew."""
        # A border that shows once the list has scrolled moves every row by a pixel.
        before = {(key, offset + slip) for key, offset in self._shown for slip in (-2, -1, 0, 1, 2)}
        known = [place in before for place in shown]
        if any(known) or not self._shown:
            return known
        seam = _seam([key for key, _ in self._shown], [key for key, _ in shown])
        if shown[0][1] > self._shown[-1][1] and shown[0][0] in self._twins:
            seam = 0
        return [at < seam for at in range(len(shown))]

    def _pinned(self) -> set[Hashable]:
        """Rows that hold one place, counted from the top or the bottom, on every page."""
        if len(self._pages) < 2:
            return set()
        pinned: set[Hashable] = set()
        upside_down = [page[::-1] for page in self._pages] if len(self._pages) > 2 else []
        for pages in (self._pages, upside_down):
            for column in zip(*pages, strict=False):
                if len(set(column)) > 1:
                    break
                pinned.add(column[0])
        return pinned - self._twins


def _identity(entry: Entry[T]) -> Hashable:
    try:
        url = urlsplit(entry.link)
    except ValueError:
        return entry.texts, entry.link
    query = tuple(pair for pair in parse_qsl(url.query) if not _TRACKING.fullmatch(pair[0]))
    return entry.texts, url.netloc, url.path, query, url.fragment


def _seam(before: Sequence[Hashable], after: Sequence[Hashable]) -> int:
    """The length of the longest end of `before` that begins `after` (Knuth, Morris and Pratt)."""
    joined = [*after, object(), *before]
    border = [0] * len(joined)
    for at in range(1, len(joined)):
        length = border[at - 1]
        while length and joined[at] != joined[length]:
            length = border[length - 1]
        border[at] = length + (joined[at] == joined[length])
    return border[-1]
