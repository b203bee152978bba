"""What code can tell about typed figures on its own, without a model to read the sentence.

A figure is settled only if every word of its sentence is accounted for: by one row's labels, one
column's name, or a word that merely joins them. Any other word could change what is claimed.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...domain.datasets import Dataset
from ..data.values.headings import read_heading
from .agreement import Agreement, agreement
from .amounts import Amount, converted
from .facts import Fact, cell_fact, passage_fact
from .passages import Span, quotation, sentences_in, without_brackets, words_in
from .sources import Sources
from .typed import label_columns
from .written import Moment, Written, blanked, figures_in, read_unit

_JOINING = {
    *words_in("a an the s is are was were has have had of in on for at and with 的为是有在和年")
}
_CLAUSE_END = re.compile(r"[;，；]|,(?!\d)| and ")
_LONGEST_NAME, _MOST_ROWS = 30, 5000

Words = tuple[str, ...]


class Match(NamedTuple):
    agreement: Agreement
    fact: Fact


class _Clause(NamedTuple):
    figure: Written
    words: list[str]


def match_whole_facts(prose: str, figures: list[Written], sources: Sources) -> dict[int, Match]:
    """The figures that could be settled, by their start."""
    tables = [_Table(d) for d in sources.datasets.values() if len(d.rows) <= _MOST_ROWS]
    matches: dict[int, Match] = {}
    for span in sentences_in(prose):
        if not (own := [figure for figure in figures if span[0] <= figure.start < span[1]]):
            continue
        periods = _periods_above(prose, span[0])
        if not periods:
            matches |= _copied(prose, span, own, sources)
        for clauses in _statements(prose, span, own):
            clauses[0].words.extend(periods)
            readings = [r for table in tables if (r := table.read(clauses))]
            for at, (figure, _) in enumerate(clauses if readings else []):
                if match := _settle(figure, [r[at] for r in readings], sources):
                    matches.setdefault(figure.start, match)
    return matches


def _copied(prose: str, span: Span, own: list[Written], sources: Sources) -> dict[int, Match]:
    """A whole sentence of a source, word for word."""
    sentence = prose[slice(*span)]
    words, pattern = words_in(sentence), quotation(without_brackets(sentence))
    if len(words) < 3 + len(own) or "|" in sentence or not pattern:
        return {}
    for snapshot in (s for s in sources.snapshots if s.location):
        if not (found := pattern.search(snapshot.text)):
            continue
        line = snapshot.text.rfind("\n", 0, found.start()) + 1
        spans = sentences_in(snapshot.text[line : found.end() + 200])
        if not any(words_in(snapshot.text[line + a : line + b]) == words for a, b in spans):
            continue
        held = [
            f
            for f in sources.figures_of(snapshot)
            if f.end > found.start() and f.start < found.end()
        ]
        pairs = zip(figures_in(sentence), held, strict=False)
        same = {span[0] + mine.start: its for mine, its in pairs if mine.value == its.value}
        if all(figure.start in same for figure in own):
            return {f.start: Match("same", passage_fact(snapshot, same[f.start])) for f in own}
    return {}


def _periods_above(prose: str, at: int) -> list[str]:
    """The years in the heading and the lead-in above, which hold for what follows them."""
    above = prose[: prose.rfind("\n", 0, at) + 1]
    lines = [re.findall(p, above, re.MULTILINE)[-1:] for p in (r"^(?:#|\*\*).*", r"^.*[:：]\W*$")]
    figures = figures_in(" ".join(line for found in lines for line in found))
    return [str(f.value.year) for f in figures if isinstance(f.value, Moment) and f.value.year]


def _statements(prose: str, span: Span, figures: list[Written]) -> Iterator[list[_Clause]]:
    """A sentence is one statement with a clause for each figure. In a table, each cell is one."""
    start, end = span
    rest = blanked(prose[start:end], [(f.start - start, f.end - start) for f in figures])
    if rest.lstrip().startswith("|"):
        table = re.split(r"^(?! *\|).*\n", prose[:start], flags=re.MULTILINE)[-1]
        headers, cells = table.partition("\n")[0].split("|"), rest.split("|")
        places = [rest.count("|", 0, figure.start - start) for figure in figures]
        for figure, place in zip(figures, places, strict=True):
            if len(headers) == len(cells) and places.count(place) == 1:
                heading = read_heading(headers[place].strip(" *"))
                words = words_in(f"{rest} {heading.name}")
                yield [_Clause(in_unit(figure, heading.stated or ""), words)]
        return
    cuts = [0]
    for first, second in itertools.pairwise(figures):
        if not (joint := _CLAUSE_END.search(rest, first.end - start, second.start - start)):
            return
        cuts.append(joint.start())
    parts = (rest[a:b] for a, b in zip(cuts, [*cuts[1:], len(rest)], strict=True))
    yield [_Clause(figure, words_in(part)) for figure, part in zip(figures, parts, strict=True)]


def in_unit(figure: Written, stated: str) -> Written:
    """The figure with the unit and scale that a heading or another phrase gives it."""
    if not stated or not isinstance(amount := figure.value, Amount):
        return figure
    scale, unit = read_unit(stated)
    scale = scale if amount.scale == 1 else amount.scale
    return figure._replace(value=replace(amount, scale=scale, unit=amount.unit or unit))


def _settle(figure: Written, readings: list[list[Fact]], sources: Sources) -> Match | None:
    """Each reading holds the cells of one dataset that the clause could mean."""
    facts = [fact for reading in readings for fact in reading]
    found = {agreement(figure.value, fact, scales=sources.stated_scales) for fact in facts}
    if not facts or not all(fact.is_sure for fact in facts):
        return None
    single = [reading[0] for reading in readings if len(reading) == 1]
    if found == {"same"} and single and _has_unit_of(figure, single[0]):
        return Match("same", single[0])
    return Match("different", single[0]) if found == {"different"} and single else None


def _has_unit_of(figure: Written, fact: Fact) -> bool:
    typed, own = figure.value, fact.stated()[0]
    return not (
        isinstance(typed, Amount) and isinstance(own, Amount) and typed.unit and not own.unit
    )


class _Table:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._labels = label_columns(dataset)
        self._rows: dict[Words, set[int]] = {}
        for place in self._labels:
            for row, (values, receipts) in enumerate(
                zip(dataset.rows, dataset.receipts, strict=True)
            ):
                for text in {str(values[place] or ""), receipts[place].text}:
                    self._rows.setdefault(tuple(words_in(text[:200])), set()).add(row)
        # "Change" and "% Change" have the same words.
        self._columns: dict[Words, set[int]] = {}
        for place, column in enumerate(dataset.columns):
            own = self._columns.setdefault(tuple(words_in(column.name)), set())
            own |= {place} - {*self._labels}
        self._years = {word for word in words_in(dataset.title) if re.fullmatch(r"\d{4}", word)}

    def read(self, clauses: list[_Clause]) -> list[list[Fact]] | None:
        """The cells that each clause could mean; None if a word is not accounted for."""
        found: list[list[Fact]] = []
        rows: set[int] | None = {0} if len(self._dataset.rows) == 1 else None
        columns = None
        for figure, words in clauses:
            if not (named := self._named(words)):
                return None
            # A clause keeps the row or the column of the one before it, if it names none.
            own_rows, own_columns = named
            rows, columns = rows if own_rows is None else own_rows, own_columns or columns
            if not rows or (own_rows is None and not columns):
                return None
            found.append(self._cells(rows, columns, figure))
        return found

    def _named(self, words: list[str]) -> tuple[set[int] | None, set[int] | None] | None:
        rows: set[int] | None = None
        columns, at = [], 0
        while at < len(words):
            phrases = (tuple(words[at:end]) for end in range(at + _LONGEST_NAME, at, -1))
            name = next((p for p in phrases if p in self._columns or p in self._rows), ())
            if name and name in self._columns:
                columns += filter(None, [self._columns[name]])
            elif name:
                rows = self._rows[name] if rows is None else rows & self._rows[name]
            elif words[at] not in _JOINING and words[at] not in self._years:
                return None
            at += len(name) or 1
        return None if len(columns) > 1 else (rows, next(iter(columns), None))

    def _cells(self, rows: set[int], columns: set[int] | None, figure: Written) -> list[Fact]:
        dataset = self._dataset
        places = columns or {*range(len(dataset.columns))} - {*self._labels}
        if not columns and any(re.search(r"\d", dataset.columns[c].name) for c in places):
            return []  # The columns are periods, and the clause names none.
        cells = (cell_fact(dataset, row, place) for row in rows for place in places)
        facts = [fact for fact in cells if fact and len(fact.stated()) == 1]
        is_named = columns and len(columns) == 1
        return facts if is_named else [fact for fact in facts if _is_same_kind(figure, fact)]


def _is_same_kind(figure: Written, fact: Fact) -> bool:
    """With no column named, only a unit can say what is meant."""
    typed, own = figure.value, fact.stated()[0]
    if (
        not isinstance(typed, Amount)
        or not isinstance(own, Amount)
        or not (typed.unit and own.unit)
    ):
        return False
    return converted(own.size, own.unit, typed.unit) is not None
