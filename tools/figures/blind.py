"""The sources as the model sees them when it gives addresses: with their values hidden."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ...domain.datasets import Dataset, DatasetOutline
from ...llm.tokens import count_tokens
from ...prompts import compact_json
from .excerpts import Line, lines_about, rows_about
from .facts import Fact, passage_fact
from .passages import readable
from .sources import Sources
from .typed import label_columns
from .written import Moment, Written, figures_in

_MOST_COLUMNS, _LONGEST_CELL = 60, 80


@dataclass
class BlindView:
    datasets: list[dict[str, Any]] = field(default_factory=list)
    pages: list[dict[str, str]] = field(default_factory=list)
    passages: dict[str, Fact] = field(default_factory=dict)
    """The figures of the pages, under the names that stand in their place: p1, p2…"""
    is_whole: bool = True
    """Whether it shows every row and line that was read."""


def blind_view(sources: Sources, sentences: list[str], budget: int) -> BlindView:
    view, text, left = BlindView(is_whole=sources.is_whole), "\n".join(sentences), budget * 2 // 3
    for outline in reversed(sources.outlines.values()):
        dataset = sources.datasets.get(outline.id)
        rows = rows_about(dataset, text) if dataset else []
        for shown in (rows, []):
            described = _described(outline, dataset, shown)
            if (cost := count_tokens(compact_json(described))) <= left:
                view.datasets.insert(0, described)
                left -= cost
                break
        view.is_whole &= described in view.datasets[:1] and len(shown) == outline.row_count
    lines, is_whole = lines_about(sources, sentences, budget // 3 + left)
    view.is_whole &= is_whole
    for _, group in groupby(lines, key=lambda line: line.snapshot.id):
        own = list(group)
        title = own[0].snapshot.title
        body = "\n".join(_hidden_line(line, sources, text, view.passages) for line in own)
        view.pages.append({"title": _hidden(title, text), "text": body})
    return view


def _described(outline: DatasetOutline, dataset: Dataset | None, rows: list[int]) -> dict[str, Any]:
    labels = label_columns(dataset) if dataset else []

    def cell(dataset: Dataset, row: int, place: int) -> str:
        value, text = dataset.rows[row][place], dataset.receipts[row][place].text[:_LONGEST_CELL]
        if value is None or dataset.columns[place].type in ("url", "image"):
            return ""
        if place in labels:
            return str(value)[:_LONGEST_CELL] if dataset.columns[place].type != "date" else text
        if not isinstance(value, str):
            return "-#" if value < 0 else "#"
        return re.sub(r"\d+(?:[.,]\d+)*", "#", value[:_LONGEST_CELL])

    places = range(min(len(outline.columns), _MOST_COLUMNS))
    return {
        "id": outline.id,
        "title": outline.title[:120],
        "count": outline.row_count,
        "columns": [(column.name, column.unit) for column in outline.columns[:_MOST_COLUMNS]],
        "rows": [(r + 1, [cell(dataset, r, c) for c in places]) for r in rows] if dataset else [],
        "query": outline.origin if re.match(r"(?i)\s*(select|with)\b", outline.origin) else "",
    }


def _hidden_line(line: Line, sources: Sources, answer: str, passages: dict[str, Fact]) -> str:
    text, parts, at = readable(line.text), [], 0
    for figure in line.figures(sources):
        passages[name := f"p{len(passages) + 1}"] = passage_fact(line.snapshot, figure)
        start, end = (offset - line.start for offset in figure.digits)
        shown = (
            f"={text[start:end]}" if _is_name(figure, text[:start], text[start:], answer) else ""
        )
        parts += [text[at:start], f"⟨{name}{shown}⟩"]
        at = end
    return " ".join("".join([*parts, text[at:]]).split())


def _hidden(title: str, answer: str) -> str:
    for figure in reversed(figures_in(title)):
        start, end = figure.digits
        if not _is_name(figure, title[:start], title[start:], answer):
            title = f"{title[:start]}#{title[end:]}"
    return title


def _is_name(figure: Written, before: str, rest: str, answer: str) -> bool:
    """A date says which period a passage is about, and the number in "S&P 500" which thing."""
    if isinstance(figure.value, Moment):
        return True
    if not figure.is_bare:
        return False
    word = re.search(
        r"(?:\b[A-Z][A-Za-z&]*|\b[a-z]+[A-Z][a-z]*) $|[\u3400-\u9fff]{2}$", before[-30:]
    )
    digits = rest[: figure.digits[1] - figure.digits[0]]
    is_model = word and (word[0][1:] != word[0][1:].lower() or word[0] + digits in answer)
    return bool(is_model or re.match(r"\d+-[a-z]", rest))
