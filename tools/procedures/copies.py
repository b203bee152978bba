"""A value that the model may have copied from a page is used only where the page shows it again."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...domain.procedures import BLANK, Binding
from .blanks import escaped
from .lessons import TakenAction
from .text import common_end, contains, places_of, tokens
from .traces import Trace

_PIECE = re.compile(r"\w(?:[^\s，。；：、]*\w)?")
_TOKENS_BEFORE = 6
_MOST_PLACES = 20


def copies(bindings: Sequence[Binding], done: Sequence[tuple[Trace, TakenAction]]) -> list[Binding]:
    """Return what a page must show: each part that no cell explains, with the words before it."""
    found: list[Binding] = []
    for binding in bindings:
        for piece in _PIECE.findall(BLANK.sub(" ", binding.text or "")):
            if (lead := _lead([(*each, piece) for each in done])) is not None:
                found.append(Binding(text=escaped(lead + piece)))
        if binding.column and not binding.text:
            cases, column = binding.cases, binding.column
            used = [(t, taken, cases.get(t.lesson.row[column].text) or "") for t, taken in done]
            if (lead := _lead(used)) is not None:
                shown = {cell: text and lead + text for cell, text in cases.items()}
                found.append(Binding(column=column, cases=shown))
    return [each for number, each in enumerate(found) if each not in found[:number]]


def stood_on(texts: Sequence[str], wanted: str) -> bool:
    """Say whether a text has these words, and not as the start of a longer number or code."""
    return any(
        not re.match(r"[.,:/-]\d", text[end : end + 2])
        for text in texts
        for _, end in places_of(wanted, text)
    )


def _lead(used: Sequence[tuple[Trace, TakenAction, str]]) -> str | None:
    """Return the words before the value in every row, or None if a row had it from elsewhere."""
    shared = set.intersection(*({page.text for page in t.lesson.pages} for t, _, _ in used))
    leads: set[str] | None = None
    for trace, taken, value in used:
        if contains(trace.lesson.goal, value):
            return None
        # A way leaves out a visit to a page that is the same for every row, such as a help page.
        texts = [
            page.text.removeprefix(page.url)
            for number, page in enumerate(trace.lesson.pages[: taken.page + 1])
            if number >= trace.first_page or page.text not in shared
        ]
        own = {*islice(_leads(texts, value), _MOST_PLACES)}
        leads = own if leads is None else {common_end(a, b) for a in leads for b in own}
    return max(sorted(leads), key=len) if leads else None


def _leads(texts: Sequence[str], value: str) -> Iterator[str]:
    for text in texts:
        for start, _ in places_of(value, text):
            yield "".join(tokens(text[max(0, start - 200) : start])[-_TOKENS_BEFORE:])
