"""Finding the templates that turn each of several rows into the text that was typed for it."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import quote, quote_plus

from ...domain.procedures import BLANK
from .blanks import escaped, names_in, split_blank
from .formats import FORMATS, Row, formatted, moment_of
from .lessons import TODAY
from .text import is_boundary, tokens

_MOST_TEMPLATES = 400
_MOST_TRIES = 20_000
_YEAR_LAST = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d+")

_Spellings = list[list[str]]
"""The ways in which a blank may be spelt, for each example."""


def templates_for(examples: Sequence[tuple[Row, str]], *, is_address: bool = False) -> list[str]:
    """Return every template that fits, apart from those that a plainer one makes needless."""
    texts = [text for _, text in examples]
    blanks = _blanks(examples, is_address=is_address)
    found: list[str] = []
    # Each entry has a template's beginning, and how far that reaches in each text.
    stack = [("", (0,) * len(texts))]
    for _ in range(_MOST_TRIES):
        if not stack or len(found) == _MOST_TEMPLATES:
            break
        template, reach = stack.pop()
        if all(at == len(text) for at, text in zip(reach, texts, strict=True)):
            found.append(template)
            continue
        following = {
            tuple(tokens(text[at : at + 200])[:1]) for at, text in zip(reach, texts, strict=True)
        }
        if len(following) == 1:
            token = following.pop()[0]
            stack.append((template + escaped(token), tuple(at + len(token) for at in reach)))
        for blank, spellings in reversed(blanks.items()):
            ends = tuple(map(_end_of, spellings, texts, reach))
            if all(ends):
                stack.append((template + blank, ends))
    # The next file may spell its dates with the day and the month the other way round.
    unsteady = {
        f"${{{column}}}"
        for row, _ in examples
        for column, cell in row.items()
        if _YEAR_LAST.fullmatch(cell.text) and moment_of(cell)
    }
    return _plainest([template for template in found if _may_be_meant(template)], unsteady)


def _blanks(examples: Sequence[tuple[Row, str]], *, is_address: bool) -> dict[str, _Spellings]:
    blanks: dict[str, _Spellings] = {}
    for column in examples[0][0]:
        for name in FORMATS if is_address else (n for n in FORMATS if n != "path"):
            forms = [formatted(row[column], name) for row, _ in examples]
            spellings = [_in_address(form, name) if is_address else [form] for form in forms]
            pairs = zip(spellings, examples, strict=True)
            if all(forms) and all(any(s in text for s in each) for each, (_, text) in pairs):
                blanks[f"${{{column}|{name}}}" if name else f"${{{column}}}"] = spellings
    return blanks


def _in_address(form: str, name: str) -> list[str]:
    """A model may or may not encode a value. But a slash that it left is a part of the path."""
    if name == "path":
        return [form, quote(form)] if "://" not in form else []
    raw = [form] if "/" not in form or "://" in form else []
    return [*raw, quote(form, safe=""), quote_plus(form), form.replace(" ", "%20") * bool(raw)]


def _end_of(spellings: list[str], text: str, at: int) -> int:
    """Return where the blank ends if it stands at this place, or else 0."""
    ends = (at + len(each) for each in spellings if each and text.startswith(each, at))
    return next((end for end in ends if is_boundary(text, end)), 0)


def _may_be_meant(template: str) -> bool:
    """A lone number that happens to be today's day or year is not taken for it."""
    forms = [form for name, form in _formats(template) if name == TODAY]
    return len(forms) not in (1, 2) or forms[0] in ("", "yyyymmdd")


def _plainest(templates: list[str], avoided: Collection[str]) -> list[str]:
    """Of those that use the same columns, keep the ones that explain most, in the plainest form."""

    def cost(template: str) -> tuple[bool, int, bool, bool]:
        forms = {form for _, form in _formats(template)}
        is_avoided = any(blank in template for blank in avoided)
        return is_avoided, len(BLANK.sub("", template)), bool(forms - {"", "number"}), any(forms)

    least: dict[frozenset[str], tuple[bool, int, bool, bool]] = {}
    for template in templates:
        columns = frozenset(names_in(template))
        least[columns] = min(least.get(columns, cost(template)), cost(template))
    return [each for each in templates if cost(each) == least[frozenset(names_in(each))]]


def _formats(template: str) -> list[tuple[str, str]]:
    return [split_blank(blank[1]) for blank in BLANK.finditer(template) if blank[1] is not None]
