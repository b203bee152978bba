"""These functions find the values that came from the user's message, and name them."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

from ....domain.errors import InvalidInput
from ....domain.links import ASCII_ADDRESS, without_addresses
from ....nodes.recorded import RecordedAction, reads_a_list
from ....tools.procedures.blanks import CODE
from .trace import is_rendering

SECRET = re.compile(r"\{\{.*?\}\}")
_MOST = 20
_CHOICES = ("link", "option", "radio", "tab", "checkbox", "menuitem")
_NOT_VALUES = (
    "keys",
    "direction",
    "file",
    "name",
    "dataset",
    "goal",
    "question",
    "title",
    "origin",
    *CODE,
)
_COMPARED = re.compile(
    r"""([\w]+)["`\]]?\s*(?:[=<>]=?|\bLIKE\b|\bIN\s*\()\s*(?:'%?((?:[^'%]|'')+)%?'|(-?\d+(?:\.\d+)?)\b)"""
    r"|\b(LIMIT)\s+(\d+)",
    re.IGNORECASE,
)
_NAMES = {
    "city": "城市|地区|城镇",
    "origin": "出发|起点",
    "destination": "目的|到达|终点",
    "date": "日期",
    "year": "年份|年度",
    "month": "月份",
    "count": "^limit$",
    "query": r"搜索|关键[词字]|查询|^(q|s|wd|kw|word|search.*|keywords?)$",
}


def pattern_of(value: str) -> str:
    """Return a pattern that matches the value, but not inside a longer word or number."""
    before = r"(?<![A-Za-z0-9])" if re.match("[A-Za-z0-9]", value) else ""
    after = r"(?![A-Za-z0-9])" if re.match("[A-Za-z0-9]", value[-1]) else ""
    if is_number(value):
        before, after = rf"{before}(?<!\d[.:/-])", rf"{after}(?![.:/-]\d)"
    return f"{before}{re.escape(value)}{after}"


def is_number(value: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", value))


def mentions(text: str, value: str) -> bool:
    return bool(re.search(pattern_of(value), text, re.IGNORECASE))


def takes_a_count(action: RecordedAction) -> bool:
    return reads_a_list(action.traits) or is_rendering(action)


def find_parameters(
    actions: Iterable[RecordedAction], said: str, given: dict[str, str]
) -> dict[str, str]:
    """Return each value by its name. `given` are those that the user has named."""
    for name, value in given.items():
        if not re.fullmatch(r"\w{1,40}", name) or _is_reserved(name):
            raise InvalidInput("parameters", f"{name!r} cannot be a parameter's name")
        if not value or not mentions(said, value):
            raise InvalidInput("parameters", f"the run's message does not hold {value!r}")
    found, prose = dict(given), SECRET.sub(" ", without_addresses(said))
    for label, value in (pair for action in actions for pair in _candidates(action, said)):
        if value in found.values() or len(found) >= _MOST:
            continue
        if label == "url" or _is_the_users(value, prose):
            found[_free(_name(label), found)] = value
    return found


def _is_the_users(value: str, prose: str) -> bool:
    if not re.search(r"\w", value) or len(value) > 500 or SECRET.search(value):
        return False
    times = len(re.findall(pattern_of(value), prose, re.IGNORECASE))
    return times == 1 if is_number(value) else times > 0 and len(value) > 1


def _candidates(action: RecordedAction, said: str) -> Iterator[tuple[str, str]]:
    """Yield the values that steer what an action does, each with its best label."""
    target = action.target
    if (
        action.traits.effect == "presses"
        and target
        and target.role in _CHOICES
        and target.name in said
    ):
        yield "choice", target.name
    for name, value in action.call.arguments.items():
        if name in ("count", "limit") and takes_a_count(action) and value:
            yield "count", str(value)
        elif not isinstance(value, str) or name in _NOT_VALUES or is_rendering(action):
            continue
        elif name == "url":
            yield from _in_url(value, said)
        elif name == "sql":
            for column, text, number, limit, rows in _COMPARED.findall(value):
                yield column or limit, text.replace("''", "'") or number or rows
        else:
            label = target.name if target else name
            # In a search that the model phrased itself, only names are the user's.
            words = [] if not value or mentions(said, value) else value.split()
            yield from ((label, each) for each in [value, *filter(_is_a_name, words)])


def _in_url(url: str, said: str) -> Iterator[tuple[str, str]]:
    """Yield the message's longest address that it starts with, and the values in the rest."""
    named = [each.rstrip(".,;:!?)'\"") for each in ASCII_ADDRESS.findall(said)]
    starts = (each for each in named if re.match(rf"{re.escape(each)}((?<=/)|(?![\t.:-]))", url))
    start = (
        url
        if ASCII_ADDRESS.match(url) and url in said.split()
        else max(starts, key=len, default="")
    )
    if start:
        yield "url", start
    if start != url:
        parts = urlsplit(url)
        yield from parse_qsl(parts.query)
        yield from (
            ("value", each) for each in map(unquote, parts.path.split("/")) if _is_a_name(each)
        )


def _is_a_name(word: str) -> bool:
    return not re.fullmatch(r"[a-z_.-]*", word)


def _name(label: str) -> str:
    label = label.strip().lower()
    known = (name for name, pattern in _NAMES.items() if re.search(pattern, label))
    words = re.findall(r"\w+", label)
    return next(known, "_".join(words)[:30] if 0 < len(words) <= 3 else "value")


def _is_reserved(name: str) -> bool:
    return bool(re.fullmatch(r"today|(d|file|answer)\d+", name))


def _free(stem: str, taken: dict[str, str]) -> str:
    stem = f"{stem}_" if _is_reserved(stem) or _is_reserved(f"{stem}2") else stem
    names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
