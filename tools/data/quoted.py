"""Locating the values that a model read from prose, each within the passage that it quoted."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..figures.amounts import Amount
from ..figures.passages import Mentions, Span, quotation, readable, sentences_in, without_brackets
from ..figures.written import Written, figures_in
from .documents import Document
from .text_tables import TextTable, key
from .values.text import is_missing, plain

_ADDRESS = re.compile(r"[a-z]+://\S+")
_CLAUSE = re.compile(r"(?:(?! and | while | but )(?:[^,;，；、\n]|,(?=\d)))+")
_RUN = re.compile(r"[ \t()$¥€£]+")
_BEFORE, _AFTER, _UNDER_HEADING = 200, 300, 2000


class Found(NamedTuple):
    text: str
    at: int | None
    """Where it stands in the document's text; None if it is not there."""


class Locator:
    """It finds each value of a row where that row's label and that column's name govern it."""

    def __init__(
        self, document: Document, tables: list[TextTable], columns: list[str], rows: list[list[str]]
    ) -> None:
        self._document, self._tables, self._columns = document, tables, columns
        self._key = _label_column(rows)
        self._labels = [row[self._key] for row in rows]
        self._text = readable(document.text)
        self._rows = Mentions(self._text, self._labels)
        self._names = Mentions(self._text, [n for c, n in enumerate(columns) if c != self._key])

    def locate(self, values: list[str], passage: str) -> list[Found]:
        label = key(values[self._key])
        pattern = quotation(without_brackets(passage))
        quoted = [match.span() for match in pattern.finditer(self._text)] if pattern else []
        found = []
        for place, value in enumerate(values):
            if not value or _ADDRESS.fullmatch(value):
                cell = Found(value, 0 if not value or self._is_linked(value, label) else None)
            elif place == self._key and any(map(str.isalpha, value)):
                cell = Found(value, next((a for a, _ in self._rows.of(label)), None))
            else:
                cell = self._in_table(values, place) or self._in_prose(value, place, label, quoted)
            is_gap = cell.at is None and is_missing(plain(value))
            found.append(Found("", 0) if is_gap else cell)
        return found

    def _in_table(self, values: list[str], place: int) -> Found | None:
        """A row's label and a column's name are an address, and code copies what stands there."""
        label, name, value = values[self._key], self._columns[place], values[place]
        cells: dict[str, int] = {}
        for table in self._tables:
            # Where several rows share the label, the row's other values say which is meant.
            rows = table.rows(label)
            for other in (v for at, v in enumerate(values) if at != place and len(rows) > 1):
                rows = [row for row in rows if row in table.rows(other)] or rows
            texts = [table.body[r][c] for r in rows for c in table.columns(name)]
            texts += [table.body[r][c] for c in table.columns(label) for r in table.rows(name)]
            if len(table.headers) == 2 and not table.columns(name):
                texts += [b for a, b in table.lines if key(a) == key(label) and _is_same(b, value)]
            cells |= dict.fromkeys(texts, table.start)
        same = [text for text in cells if len(cells) == 1 or _is_same(text, value)]
        if len(cells) > 1 and (not same or figures_in(value)):
            return Found(value, None)  # The address fits several cells that differ.
        return Found(same[0], cells[same[0]]) if same else None

    def _in_prose(self, value: str, place: int, label: str, quoted: list[Span]) -> Found:
        nearby = [(a - _BEFORE, b + _AFTER) for a, b in self._rows.of(label)[:20]]
        if len(self._labels) == 1:
            nearby += [(a, b + _AFTER) for a, b in self._names.of(key(self._columns[place]))[:20]]
        for span in quoted or nearby:
            for start, end in self._occurrences(value, span):
                owner = self._owner(self._rows, start, span if quoted else None)
                if owner != label and (owner or len(self._labels) > 1):
                    continue
                if self._is_in_column(start, place, label, span, is_quoted=bool(quoted)):
                    return self._copied(start, end)
        return Found(value, None)

    def _occurrences(self, value: str, span: Span) -> Iterator[Span]:
        """A figure is found whole, with the sign, scale and unit that the source gives it."""
        own = figures_in(value.strip("()"))
        if len(own) == 1 and own[0].end - own[0].start >= len(value.strip("()")):
            yield from (f[:2] for f in self._figures(span) if _is_stated_by(own[0], f))
        elif pattern := quotation(without_brackets(value)):
            for match in pattern.finditer(self._text, max(span[0], 0), span[1]):
                held = self._figures((match.start() - 3, match.end()))
                held = [figure for figure in held if figure.end > match.start()]
                if len(held) == len(own) and all(map(_is_stated_by, own, held)):
                    ends = [match.span(), *(figure[:2] for figure in held)]
                    yield min(start for start, _ in ends), max(end for _, end in ends)

    def _owner(self, names: Mentions, at: int, passage: Span | None) -> str | None:
        """The name that a value belongs to: by its order, in its clause, or the last before it."""
        sentence = self._sentence(at)
        named, figures = names.within(sentence), self._amounts(sentence)
        starts = [figure.start for figure in figures]
        is_listed = named and starts and (named[-1].end <= starts[0] or named[0].start > starts[-1])
        if is_listed and len(named) == len(starts) > 1 and at in starts:
            return named[starts.index(at)].name
        clauses = _CLAUSE.finditer(self._text, *sentence)
        clause = next((c.span() for c in clauses if c.end() > at), sentence)
        if own := {mention.name for mention in names.within(clause)}:
            return own.pop() if len(own) == 1 else ""
        if names is self._names:
            return None
        if passage and len(own := {mention.name for mention in names.within(passage)}) == 1:
            return own.pop()
        return next((m.name for m in reversed(names.within((at - _UNDER_HEADING, at)))), None)

    def _is_in_column(
        self, at: int, place: int, label: str, span: Span, *, is_quoted: bool
    ) -> bool:
        name, line = key(self._columns[place]), self._line(at)
        figure = next((f for f in self._figures(line) if f.start == at), None)
        if figure and self._text.startswith("|", line[0]):
            return False  # A table's figure has an address, and this is not it.
        if len(run := self._run(at, line)) > 1:
            return self._heading_of(run, at, line) == name
        if (owner := self._owner(self._names, at, None)) is not None:
            return owner == name
        if is_quoted or not figure or not isinstance(figure.value, Amount):
            return True
        # Without a quotation, nothing else near the label may be taken for this value.
        if any(mention.name == label for mention in self._rows.within(self._sentence(at))):
            span = self._sentence(at)
        rivals = (
            f for f in self._amounts(span) if getattr(f.value, "unit", "") == figure.value.unit
        )
        return all(
            f.value == figure.value or self._owner(self._rows, f.start, None) != label
            for f in rivals
        )

    def _run(self, at: int, line: Span) -> list[int]:
        """The starts of the figures that stand side by side with this one, as in a PDF's table."""
        runs: list[list[Written]] = []
        for figure in self._amounts(line):
            if not runs or not _RUN.fullmatch(self._text, runs[-1][-1].end, figure.start):
                runs.append([])
            runs[-1].append(figure)
        return next(([f.start for f in run] for run in runs if at in (f.start for f in run)), [])

    def _heading_of(self, run: list[int], at: int, line: Span) -> str | None:
        """The name above a figure, in the nearest line that has one for each figure of its run."""
        for mention in reversed(self._names.within((line[0] - 2 * _UNDER_HEADING, line[0]))):
            header = self._line(mention.start)
            named, periods = self._names.within(header), self._figures(header)
            if len(named) == len(run):
                return named[run.index(at)].name
            if len(periods) == len(run):
                period = periods[run.index(at)]
                return next(
                    (m.name for m in named if m.start < period.end and m.end > period.start), None
                )
        return None

    def _copied(self, start: int, end: int) -> Found:
        """In a table of accounts, brackets are a minus sign."""
        is_owed = self._text[start - 1 : start] + self._text[end : end + 1] == "()"
        margin = is_owed and len(self._run(start, self._line(start))) > 1
        return Found(" ".join(self._text[start - margin : end + margin].split()), start)

    def _is_linked(self, url: str, label: str) -> bool:
        text, mentions = self._linked
        for match in re.finditer(re.escape(url) + r"(?![\w/%=&?-])", text):
            end = text.find("\n", match.end())
            line = text.rfind("\n", 0, match.start()) + 1, len(text) if end < 0 else end
            before = mentions.within((line[0], match.start()))
            near = before[-1:] or mentions.within(line)[:1]
            near = near or mentions.within((match.start() - _UNDER_HEADING, match.start()))[-1:]
            if [mention.name for mention in near] == [label] or key(url) == label:
                return True
        return False

    @cached_property
    def _linked(self) -> tuple[str, Mentions]:
        text = self._document.markdown or self._document.text
        return text, Mentions(readable(text), self._labels)

    @cached_property
    def _all_figures(self) -> list[Written]:
        return figures_in(self._text)

    def _figures(self, span: Span) -> list[Written]:
        first, last = (bisect_left(self._all_figures, at, key=lambda f: f.start) for at in span)
        return self._all_figures[first:last]

    def _amounts(self, span: Span) -> list[Written]:
        """The figures that are neither dates nor part of a row's label."""
        names = self._rows.within((span[0] - _BEFORE, span[1]))
        return [
            figure
            for figure in self._figures(span)
            if isinstance(figure.value, Amount)
            and not any(name.start <= figure.digits[0] < name.end for name in names)
        ]

    def _line(self, at: int) -> Span:
        end = self._text.find("\n", at)
        return self._text.rfind("\n", 0, at) + 1, len(self._text) if end < 0 else end

    def _sentence(self, at: int) -> Span:
        start, end = self._line(at)
        start, end = max(start, at - _UNDER_HEADING), min(end, at + _UNDER_HEADING)
        spans = ((start + a, start + b) for a, b in sentences_in(self._text[start:end]))
        return next((span for span in spans if span[1] > at), (start, end))


def _is_stated_by(given: Written, source: Written) -> bool:
    """The model may leave out a separator, a scale or a unit, but may add or change none."""
    own, its = given.value, source.value
    if not isinstance(own, Amount) or not isinstance(its, Amount):
        return own == its
    return own.number == its.number and own.scale in (1, its.scale) and own.unit in ("", its.unit)


def _is_same(text: str, value: str) -> bool:
    return plain(text).replace(",", "") == plain(value).replace(",", "")


def _label_column(rows: Sequence[list[str]]) -> int:
    """The first that holds names. A rank or a price would be found anywhere."""

    def is_name(value: str) -> bool:
        is_figure = any(f.end - f.start == len(value) for f in figures_in(value[:40]))
        return any(map(str.isalpha, value)) and not is_figure and not _ADDRESS.match(value)

    columns = enumerate(zip(*rows, strict=True))
    return next((at for at, values in columns if sum(map(is_name, values)) > len(rows) / 2), 0)
