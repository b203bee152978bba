"""Finding a quotation, a sentence or a line in a text that was read."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .links import urls_in
from .written import blanked

Span = tuple[int, int]

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_ELEMENT = r"\[\d+\]<(?:[^\">\n]|\"[^\"\n]*\"){0,300}>"
_LINK = re.compile(r"!?\[([^\]\n]*)\]\([^)\s]*\)")
_GAP = rf"(?:{_ELEMENT}|[\W_]){{0,40}}"
_ELLIPSIS = re.compile(r"…+|\.\.\.")
_SENTENCE = re.compile(r"^ *\|.*|(?:[^\n。！？!?.]|\.(?!\s|$)|(?<=\b(?:Inc|Ltd))\.)+", re.MULTILINE)
_LONGEST_QUOTE = 400


def words_in(text: str) -> list[str]:
    """Words, numbers and Chinese characters, in lower case."""
    return _WORD.findall(text.lower())


def sentences_in(text: str) -> Iterator[Span]:
    """A line's end closes a sentence, and a row of a table is one."""
    return (match.span() for match in _SENTENCE.finditer(text) if match[0].strip())


def readable(text: str) -> str:
    """A snapshot with spaces for link addresses and element indexes, whose digits prove nothing."""
    text = blanked(text, [(start, start + len(url)) for start, url in urls_in(text)])
    return blanked(text, [match.span() for match in re.finditer(r"\[\d+\](?=<)", text)])


def quotation(quote: str) -> re.Pattern[str] | None:
    """A pattern for the quote's words in their order, whatever the case, spacing and markup.

    An ellipsis skips a little text. Group 1 is what the quote has in [brackets].
    """
    pattern, is_first = "", True
    for part in re.split(rf"([\[\]]|{_ELLIPSIS.pattern})", _LINK.sub(r"\1", quote)):
        if _ELLIPSIS.fullmatch(part):
            pattern += "" if is_first else r"[\s\S]{0,300}?"
        elif part in ("[", "]"):
            pattern += "\0" if part == "[" else ")"
        for word in _WORD.findall(part):
            opening = "(" if pattern.endswith("\0") else ""
            pattern = pattern.removesuffix("\0") + ("" if is_first else _GAP) + opening
            pattern, is_first = pattern + _whole(word), False
    if is_first or "\0" in pattern or len(_WORD.findall(quote)) > _LONGEST_QUOTE:
        return None
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error:  # Its brackets do not pair up.
        return None


def without_brackets(text: str) -> str:
    return re.sub(r"[\[\]]", " ", _LINK.sub(r"\1", text))


def _whole(word: str) -> str:
    """The word, where it is more than a piece of a longer word or number."""
    if word[0].isdigit():
        return rf"(?<!\d)(?<!\d[.,]){re.escape(word)}(?![.,]?\d)"
    return rf"(?<![a-z]){word}(?![a-z])" if word.isascii() else re.escape(word)


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    """Its words in lower case, with single spaces."""


class Mentions:
    """Where a text mentions many names. The longest wins: "iPhone 13 Pro" is no "iPhone 13"."""

    def __init__(self, text: str, names: Iterable[str]) -> None:
        wanted = {tuple(words_in(name)) for name in names} - {()}
        lengths: dict[str, set[int]] = {}
        for name in wanted:
            lengths.setdefault(name[0], set()).add(len(name))
        matches = list(_WORD.finditer(text)) if wanted else []
        words, at = [match[0].lower() for match in matches], 0
        self._found: list[Mention] = []
        self._by_name: dict[str, list[Span]] = {}
        while at < len(words):
            phrases = (tuple(words[at : at + n]) for n in lengths.get(words[at], ()))
            name = max(filter(wanted.__contains__, phrases), key=len, default=())
            if name:
                span = matches[at].start(), matches[at + len(name) - 1].end()
                self._found.append(Mention(*span, " ".join(name)))
                self._by_name.setdefault(" ".join(name), []).append(span)
            at += len(name) or 1

    def of(self, name: str) -> list[Span]:
        return self._by_name.get(name, [])

    def within(self, span: Span) -> list[Mention]:
        first, last = (bisect_left(self._found, at, key=lambda m: m.start) for at in span)
        return self._found[first:last]
