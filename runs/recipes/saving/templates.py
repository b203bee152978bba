"""These functions turn a run's text into a recipe's, which is the reverse of filling blanks."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from ....tools.procedures.blanks import CODE, escaped, fits, open_quote
from .parameters import SECRET, is_number, pattern_of
from .trace import NAMES_DATASETS, dataset_ids

PROSE = "prose"
"""This is the kind of an errand, a goal or a title, where case does not matter."""
_AFTER_COMPARISON = re.compile(r"(?:[=<>]|\bLIMIT)\s*'?\Z", re.IGNORECASE)
_SHORT_DIGITS = 4

_Span = tuple[int, int, str]


def template(
    text: str, values: Mapping[str, str], datasets: Mapping[str, str], kind: str = ""
) -> str:
    """`datasets` gives each id's name in the recipe, and `kind` is an argument's name or PROSE.

    A key of `values` is a name, or else a whole template that stands for its value.
    """
    spans = [span for name, value in values.items() for span in _spans(text, name, value, kind)]
    if kind in (*NAMES_DATASETS, PROSE):
        found = (m for m in dataset_ids(text, kind) if m[0].lower() in datasets)
        spans += [(*m.span(), datasets[m[0].lower()]) for m in found]
    secrets = [m.span() for m in SECRET.finditer(text)]
    result, end = "", 0
    for start, stop, name in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= end and not any(a < stop and start < b for a, b in secrets):
            result += escaped(text[end:start]) + (name if "${" in name else f"${{{name}}}")
            end = stop
    return result + escaped(text[end:])


def template_all(
    value: Any, values: Mapping[str, str], datasets: Mapping[str, str], kind: str = ""
) -> Any:
    if isinstance(value, dict):
        return {escaped(k): template_all(v, values, datasets, k) for k, v in value.items()}
    if isinstance(value, list):
        return [template_all(item, values, datasets, kind) for item in value]
    return template(value, values, datasets, kind) if isinstance(value, str) else value


def _spans(text: str, name: str, value: str, kind: str) -> Iterator[_Span]:
    if not value:
        return
    if text == value and kind not in ("sql", *CODE):
        yield 0, len(text), name
    elif kind == "url":
        yield from ((*span, name) for span in _in_url(text, value))
    elif kind == "sql":
        yield from ((*span, name) for span in _in_sql(text, value))
    elif kind == PROSE or not _is_slight(value):
        for match in re.finditer(pattern_of(value), text, re.IGNORECASE if kind == PROSE else 0):
            if fits(value, text[: match.start()], kind):
                yield *match.span(), name


def _is_slight(value: str) -> bool:
    """Say whether it is so short that it turns up by chance."""
    return len(value) < (_SHORT_DIGITS if is_number(value) else 2)


def _in_url(url: str, value: str) -> Iterator[tuple[int, int]]:
    if "://" in value and url.startswith(value):
        yield 0, len(value)
    host = re.match(r"(\w+://)?[^/?#]*", url)
    spellings = {quote(value, safe=""), quote_plus(value), quote(value), value}
    edge = (
        (r"(?<=[=/])", r"(?=[&/#?]|\Z)")
        if _is_slight(value)
        else (r"(?:(?<![A-Za-z0-9%])|(?<=%20))", r"(?![A-Za-z0-9=])")
    )
    for spelling in spellings:
        if spelling == value and re.search("[/?&#%+]", value):
            continue  # Written so, it is part of the address's structure.
        for match in re.finditer(f"{edge[0]}{re.escape(spelling)}{edge[1]}", url):
            if host and match.start() > host.end() and fits(value, url, "url"):
                yield match.span()


def _in_sql(sql: str, value: str) -> Iterator[tuple[int, int]]:
    for spelling in {value, value.replace("'", "''"), value.replace('"', '""')}:
        for match in re.finditer(pattern_of(spelling), sql):
            before = sql[: match.start()]
            closer = open_quote(before)
            right = value.replace(closer, closer * 2) if closer else value
            placed = not _is_slight(value) or _AFTER_COMPARISON.search(before)
            if spelling == right and placed and fits(value, before, "sql"):
                yield match.span()
