"""Choosing the rows and passages of the sources that a text is about, within a budget."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ...domain.datasets import Dataset, Snapshot
from ...domain.threads import in_thread
from ...llm.tokens import count_tokens
from ..scope import Scope
from .amounts import Amount
from .passages import readable, sentences_in, words_in
from .sources import Sources
from .written import Written, figures_in

_LONG_LINE, _FIRST_ROWS, _NAMED_ROWS, _LINES_FOR_EACH = 500, 40, 40, 8
_MOST_PASSAGE_TOKENS = 3000


class Line(NamedTuple):
    snapshot: Snapshot
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.snapshot.text[self.start : self.end]

    def figures(self, sources: Sources) -> list[Written]:
        every = sources.figures_of(self.snapshot)
        first, last = (bisect_left(every, at, key=lambda f: f.start) for at in self[1:])
        return every[first:last]


async def passages_behind(scope: Scope, report: str, budget: int) -> list[str]:
    """The lines that state the figures of an agent's report, for a writer to point at."""
    wanted = {f.value.size for f in figures_in(report) if isinstance(f.value, Amount)}
    if not wanted:
        return []
    sources = Sources(scope.goal, scope.language)
    await sources.load_small(scope.workspace)

    def find() -> list[str]:
        sentences = [report[start:end] for start, end in sentences_in(report)]
        lines, _ = lines_about(sources, sentences, min(budget, _MOST_PASSAGE_TOKENS))
        return [
            " ".join(readable(line.text).split())
            for line in lines
            if any(getattr(f.value, "size", None) in wanted for f in line.figures(sources))
        ]

    return await in_thread(find)


def rows_about(dataset: Dataset, text: str) -> list[int]:
    """The first rows, the last, and those whose words the text uses most."""
    count = len(dataset.rows)
    rows = [" ".join(v for v in row if isinstance(v, str))[:300] for row in dataset.rows[:5000]]
    named = _Index(rows).best(text, _NAMED_ROWS) if count > _FIRST_ROWS else []
    return sorted({*range(min(count, _FIRST_ROWS)), *named, count - 1} - {-1})


def lines_about(sources: Sources, sentences: Sequence[str], budget: int) -> tuple[list[Line], bool]:
    """The lines in their order, and whether they are all that was read."""
    lines = list(_lines(sources))
    texts = [readable(line.text) for line in lines]
    if sum(map(len, texts)) <= budget * 5 and count_tokens("\n".join(texts)) <= budget:
        return lines, True
    index, chosen = _Index(texts), set()
    ranked = (index.best(sentence, _LINES_FOR_EACH) for sentence in dict.fromkeys(sentences))
    for at in (at for rank in zip_longest(*ranked) for at in rank if at is not None):
        added = _with_context(lines, at) - chosen
        if (cost := sum(count_tokens(texts[each]) for each in added)) <= budget:
            chosen, budget = chosen | added, budget - cost
    return [lines[at] for at in sorted(chosen)], False


def _lines(sources: Sources) -> Iterator[Line]:
    """A dataset's rows are left out, and so is what a newer look at the same page also shows."""
    rows = {
        tuple(words_in(" ".join(dict.fromkeys(r.text for r in row if "://" not in r.text))))
        for dataset in sources.datasets.values()
        for row in dataset.receipts[:5000]
        if all(receipt.verified for receipt in row)
    }
    seen: set[tuple[str, str]] = set()
    for snapshot in sources.snapshots:
        own = set()
        for match in re.finditer(r".*\S.*", snapshot.text) if snapshot.location else ():
            cells = dict.fromkeys(cell.strip() for cell in readable(match[0]).split("|"))
            words = tuple(words_in(" ".join(cells)))
            if (
                not words
                or (snapshot.location, match[0]) in seen
                or (len(cells) > 1 and words in rows)
            ):
                continue
            own.add((snapshot.location, match[0]))
            spans = sentences_in(match[0]) if len(match[0]) > _LONG_LINE else [(0, len(match[0]))]
            for start, end in spans:
                for at in range(start, end, 2 * _LONG_LINE):
                    stop = min(end, at + 2 * _LONG_LINE)
                    yield Line(snapshot, match.start() + at, match.start() + stop)
        seen |= own


def _with_context(lines: list[Line], at: int) -> set[int]:
    """A line with its neighbours, the heading above it, and the first line of its table."""
    above = [n for n in range(at, max(at - 200, -1), -1) if lines[n].snapshot is lines[at].snapshot]
    heading = next((n for n in above if lines[n].text.startswith("#")), at)
    before_table = next((n for n in above if "|" not in lines[n].text), above[-1])
    near = {at - 1, at, at + 1, heading, before_table - 1, before_table, before_table + 1}
    return {n for n in near if 0 <= n < len(lines) and lines[n].snapshot is lines[at].snapshot}


class _Index:
    """It ranks texts by the rare words that they share with a query."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._count = len(texts)
        self._holders: dict[str, list[int]] = {}
        for at, text in enumerate(texts):
            for term in _terms(text):
                self._holders.setdefault(term, []).append(at)

    def best(self, query: str, most: int) -> list[int]:
        scores: Counter[int] = Counter()
        for holders in filter(None, map(self._holders.get, sorted(_terms(query)))):
            scores.update(
                dict.fromkeys(holders, round(100 * math.log(1 + self._count / len(holders))))
            )
        return [at for at, _ in scores.most_common(most)]


def _terms(text: str) -> set[str]:
    """The beginnings of words, which stand in for their stems, and pairs of Chinese characters."""
    words = words_in(text)
    pairs = (a + b for a, b in pairwise(words) if not (a + b).isascii())
    return {*(word.replace(",", "")[:6] for word in words), *pairs}
