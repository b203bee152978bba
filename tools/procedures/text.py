"""How texts are compared: by whole words, and with what belongs to one row taken out."""

import re
from collections.abc import Iterator
from itertools import islice, product, takewhile

from .blanks import escaped
from .formats import Row, forms_of
from .lessons import TODAY

_LETTER = r"[^\W\d_\u2e80-\u9fff\uac00-\ud7af]"
_TOKEN = re.compile(rf"{_LETTER}+|\d+|.", re.DOTALL)
_INSIDE_TOKEN = re.compile(rf"{_LETTER}{{2}}|\d\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CODE = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*(?:[-.,:/][A-Za-z]*\d[A-Za-z\d]*)*")
_SHORTEST_BLANK = 3
_LONGEST_UNIT = 8
_MOST_READINGS = 500


def tokens(text: str) -> list[str]:
    """Split into words, runs of digits and single other characters, Chinese ones among them."""
    return _TOKEN.findall(text)


def is_boundary(text: str, at: int) -> bool:
    return at == 0 or not _INSIDE_TOKEN.match(text, at - 1)


def places_of(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield where a value stands as whole words, whatever the spaces in it."""
    squeezed = "".join(value.split())
    if not squeezed:
        return
    for match in re.finditer(r"\s*".join(map(re.escape, squeezed)), text):
        if is_boundary(text, match.start()) and is_boundary(text, match.end()):
            yield match.span()


def contains(text: str, value: str) -> bool:
    """Say whether the value stands in the text as whole words, in any letter case."""
    text, value = text.lower(), " ".join(value.lower().split())
    at = text.find(value) if value else -1
    while at >= 0 and not (is_boundary(text, at) and is_boundary(text, at + len(value))):
        at = text.find(value, at + 1)
    return at >= 0


def common_start(one: str, other: str) -> str:
    return "".join(_shared(tokens(one), tokens(other)))


def common_end(one: str, other: str) -> str:
    return "".join(_shared(tokens(one)[::-1], tokens(other)[::-1])[::-1])


def _shared(one: list[str], other: list[str]) -> list[str]:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return [token for token, _ in pairs]


def has_words(text: str) -> bool:
    return any(character.isalpha() for character in text)


def skeleton(text: str) -> str:
    """Return the text with `#` for each number."""
    return _NUMBER.sub("#", text)


def without_codes(text: str) -> str:
    """Return the text with `#` for each number, and each word that has a digit in it."""
    return _CODE.sub("#", text)


def with_blanks(text: str, row: Row) -> str:
    """Return a template in which the row's cells are blanks. Short numbers turn up by chance."""
    return "".join(options[0] for options in _parts(text, row))


def readings(text: str, row: Row) -> set[str]:
    """Return the templates that the text may come from, since any cell may be in it by chance."""
    return {"".join(parts) for parts in islice(product(*_parts(text, row)), _MOST_READINGS)}


def _parts(text: str, row: Row) -> Iterator[list[str]]:
    """Yield, for each part of the text, the blanks that could stand for it and then itself."""
    forms: dict[str, list[str]] = {}
    for column, cell in row.items():
        # A date on a page is the record's, even if it happens to be today's.
        for name, form in forms_of(cell).items() if column != TODAY else ():
            if form in text and (len(form) >= _SHORTEST_BLANK or not form.isascii()):
                blank = f"${{{column}|{name}}}" if name else f"${{{column}}}"
                forms.setdefault(form, []).append(blank)
    done = 0
    pattern = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    for match in re.finditer(pattern, text) if forms else ():
        if is_boundary(text, match.start()) and is_boundary(text, match.end()):
            yield [escaped(text[done : match.start()])]
            yield [*forms[match[0]], escaped(match[0])]
            done = match.end()
    yield [escaped(text[done:])]


def is_same_value(one: str | None, other: str | None) -> bool:
    """Say whether two readings agree. One may have the unit or currency that the other lacks."""
    if one is None or other is None:
        return one is other
    short, long = sorted(("".join(text.split()).casefold() for text in (one, other)), key=len)
    if short == long:
        return True
    is_bare = _NUMBER.fullmatch(short) and _NUMBER.findall(long) == [short]
    return bool(is_bare) and len(long) - len(short) <= _LONGEST_UNIT and not {*"-−("} & {*long}


def is_same_entry(held: str, entered: str) -> bool:
    """Say whether a field holds what was entered, apart from its letter case and spaces."""
    return "".join(held.split()).casefold() == "".join(entered.split()).casefold()
