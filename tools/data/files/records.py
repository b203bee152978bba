"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import stop_if_abandoned, stoppable
from ....llm.nesting import DEEPEST, TOO_DEEP
from ..notes import say
from .grid import MOST_CELLS, Table, check_size, tables_in

_MOST_VALUES = 2 * MOST_CELLS
_MOST_TABLES = 20
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_records(text: str, language: Language) -> list[Table]:
    """Every list of records in the document. None, if it is not tabular."""
    _check_structure(text)
    tables = list(_tables(_parse(text), "", language))
    if len(tables) > _MOST_TABLES:
        return []
    for table in tables:
        table.marks = (".",)
    return tables


def _check_structure(text: str) -> None:
    """Before parsing, which takes many times the text's size in memory."""
    bare = _STRING.sub("", text)
    if max(bare.count(","), bare.count("[") + bare.count("{")) > _MOST_VALUES:
        raise ActionError(f"its JSON has more than {_MOST_VALUES:,} values")
    depth = 0
    for bracket in stoppable(_BRACKET.finditer(bare)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > DEEPEST:
            raise ActionError(f"its JSON {TOO_DEEP}")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    stop_if_abandoned()
    if len(found := dict(pairs)) == len(pairs):
        return found
    for key, value in pairs:
        if found[key] != value:
            raise ActionError(f"one of its objects gives {key!r} twice, with different values")
    return found


def _parse(text: str) -> Any:
    # Numbers stay as they were written, so that a long id loses no digit.
    decoder = json.JSONDecoder(
        parse_float=str,
        parse_int=str,
        parse_constant=str,
        object_pairs_hook=_object,
        strict=False,
    )
    documents, at = [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            document, at = decoder.raw_decode(text, space.end())
            documents.append(document)
            check_size(len(documents), 1)
    except json.JSONDecodeError as error:
        raise ActionError(
            f"it is not valid JSON: {error.msg} on line {error.lineno}, column {error.colno}"
        ) from None
    return documents[0] if len(documents) == 1 else documents


def _tables(node: Any, path: str, language: Language) -> Iterator[Table]:
    if isinstance(node, list):
        items = [item for item in node if item is not None]
        if items and all(isinstance(item, dict) for item in items):
            yield from _of_records(items, path)
        elif items and all(isinstance(item, list) for item in items):
            for table in tables_in([[_text(v) for v in item] for item in items], language):
                table.name = path
                yield table
        elif items and not path:
            check_size(len(items), 1)
            yield Table([""], [[_text(item)] for item in items])
    elif isinstance(node, dict) and node:
        yield from _of_object(node, path, language)


def _of_object(node: dict[str, Any], path: str, language: Language) -> Iterator[Table]:
    values, names, data = list(node.values()), node.get("columns"), node.get("data")
    if _is_flat(names) and isinstance(data, list) and data and all(map(_is_flat, data)):
        yield Table(
            [_text(n) for n in node["columns"]], [[_text(v) for v in r] for r in data], path
        )
    elif len(values) > 1 and all(map(_is_flat, values)) and len(set(map(len, values))) == 1:
        rows = [[_text(value) for value in row] for row in zip(*values, strict=True)]
        yield Table([_text(key) for key in node], rows, path)
    elif len(values) > 1 and all(_is_like(value, values[0]) for value in values):
        key = "key" if "key" not in values[0] else say(language, "column", 1)
        yield from _of_records([{key: name, **record} for name, record in node.items()], path)
    else:
        for key, value in node.items():
            yield from _tables(value, _text(f"{path}.{key}" if path else key), language)


def _is_flat(node: Any) -> bool:
    return isinstance(node, list) and not any(isinstance(item, list | dict) for item in node)


def _is_like(node: Any, first: Any) -> bool:
    """Whether both are records of one kind, and not holders of further tables."""
    if not isinstance(node, dict) or not isinstance(first, dict):
        return False
    holder = any(isinstance(value, list) and not _is_flat(value) for value in node.values())
    return not holder and len(node.keys() & first.keys()) > len(first) / 2


def _of_records(records: list[dict[str, Any]], path: str) -> Iterator[Table]:
    check_size(len(records), 1)
    flat = [dict(_fields(record, "")) for record in stoppable(records)]
    names = list(dict.fromkeys(name for record in flat for name in record))
    check_size(len(flat), len(names))
    if names:
        yield Table(names, [[record.get(name, "") for name in names] for record in flat], path)


def _fields(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield _text(prefix + key), _text(value)


def _text(value: Any) -> str:
    if isinstance(value, str) and value.isascii():
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_text(k)}: {_text(v)}" for k, v in value.items()) + "}"
    return _SURROGATE.sub("\ufffd", value or "")
