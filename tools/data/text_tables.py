"""The tables in a document's text, and copying the cells that a model names by row and column."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, Field

from ..figures.passages import quotation, without_brackets, words_in

_TABLE = re.compile(r"(?:^\|.*\|[ \t]*(?:\n|\Z))+", re.MULTILINE)
_RULE = re.compile(r"[|\s:-]*-{3}[|\s:-]*")
_LINES_ABOVE = 3


class TablePart(BaseModel):
    """The rows and columns to copy from a table."""

    under: str = Field(default="", description="Its caption or the heading above it, quoted")
    columns: list[str] = Field(default=[], description="Headers as written. Omit for all.")
    rows: list[str] = Field(default=[], description="Labels as written. Omit for all.")


@dataclass(frozen=True, eq=False)
class TextTable:
    start: int
    above: str
    """The lines just above it, which may be its caption or state its unit."""
    lines: list[list[str]]

    @cached_property
    def depth(self) -> int:
        """How many lines its header takes. A header that spans columns has another below it."""
        depth = 1
        while depth < min(3, len(self.lines) - 1):
            line = self.lines[depth - 1]
            if not any(left == right != "" for left, right in itertools.pairwise(line)):
                break
            depth += 1
        return depth

    @cached_property
    def headers(self) -> list[str]:
        levels = zip(*self.lines[: self.depth], strict=True)
        return [" ".join(dict.fromkeys(filter(None, level))) for level in levels]

    @cached_property
    def body(self) -> list[list[str]]:
        return [line for line in self.lines[self.depth :] if line not in self.lines[: self.depth]]

    @cached_property
    def _rows_by_text(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, line in enumerate(self.body):
            for text in {*map(key, line)} - {""}:
                found.setdefault(text, []).append(row)
        return found

    def rows(self, label: str) -> list[int]:
        return self._rows_by_text.get(key(label), [])

    def columns(self, name: str) -> list[int]:
        """By the whole header, or else by one of its levels or without its unit in brackets."""
        wanted, places = key(name), range(len(self.headers))
        levels = self.lines[: self.depth]
        short = [re.sub(r"[(（\[].*", "", header) for header in self.headers]
        return [c for c in places if key(self.headers[c]) == wanted] or [
            c for c in places if wanted in (key(short[c]), *(key(level[c]) for level in levels))
        ]

    @property
    def label_column(self) -> int:
        """The first column that mostly holds words."""
        for place, texts in enumerate(zip(*self.body, strict=True)):
            if sum(text[:1].isalpha() for text in texts) * 2 > len(texts):
                return place
        return 0


def key(text: str) -> str:
    """Text as it is compared: without case, spacing or punctuation."""
    return " ".join(words_in(text)) or text.strip()


def tables_in(text: str) -> list[TextTable]:
    return list(_tables(text))


def _tables(text: str) -> Iterator[TextTable]:
    for match in _TABLE.finditer(text):
        rows = (line.strip() for line in match[0].splitlines() if not _RULE.fullmatch(line))
        lines = [[cell.strip() for cell in row[1:-1].split("|")] for row in rows]
        before = text[max(match.start() - 600, 0) : match.start()].splitlines()
        above = [line for line in before[-_LINES_ABOVE:] if not line.startswith("|")]
        while len(lines) > 1 and len(lines[0]) == 1:  # A title that spans the whole table.
            above += lines.pop(0)
        if (width := max(map(len, lines), default=0)) > 1:
            padded = [line + [""] * (width - len(line)) for line in lines]
            yield TextTable(match.start(), "\n".join(above), padded)


def select(
    part: TablePart, tables: Sequence[TextTable], text: str
) -> list[tuple[TextTable, list[int], list[int]]]:
    """Each table that the part names, with its rows and columns. Raises ValueError if none fits."""
    fitting = [table for table in tables if all(map(table.columns, part.columns))]
    if not fitting:
        headers = "; ".join(dict.fromkeys(" | ".join(table.headers)[:300] for table in tables[:8]))
        raise ValueError(
            f"No table has the columns {part.columns}. The headers are: {headers}."
            if tables
            else "Code finds no table in this text. Give `columns` and `rows` with passages."
        )
    if part.rows and not (fitting := [t for t in fitting if any(map(t.rows, part.rows))]):
        raise ValueError(f"No such table has the rows {part.rows[:5]}. Copy labels as written.")
    pattern = quotation(without_brackets(part.under)) if len(fitting) > 1 else None
    if pattern:
        captioned = [table for table in fitting if pattern.search(table.above)]
        heading = [*pattern.finditer(text, 0, fitting[-1].start)][-1:]
        following = [table for table in fitting if heading and table.start > heading[0].start()]
        fitting = captioned or following[:1] or fitting
    if missing := [label for label in part.rows if not any(t.rows(label) for t in fitting)]:
        raise ValueError(f"That table has no rows {missing[:5]}. Copy labels as written.")
    if len({tuple(table.headers) for table in fitting}) > 1 and not part.columns:
        raise ValueError("Several tables fit. Say which with `under`, or name its columns.")
    return [(table, _rows(table, part.rows), _columns(table, part.columns)) for table in fitting]


def _rows(table: TextTable, labels: list[str]) -> list[int]:
    named = sorted({row for label in labels for row in table.rows(label)})
    return named if labels else list(range(len(table.body)))


def _columns(table: TextTable, names: list[str]) -> list[int]:
    """A row's label always comes with it."""
    named = {column for name in names for column in table.columns(name)}
    return sorted({table.label_column, *named}) if names else list(range(len(table.headers)))
