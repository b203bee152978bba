"""A chart's or a table's spec, for an endpoint that holds its decoder to a schema."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TypeVar

from ...domain.datasets import DatasetOutline
from ...llm.question import Grammar, Shape
from ...llm.schema import Schema
from ...prompts import prompt

T = TypeVar("T")

_MOST_NAMES = 200


def with_grammar(
    shape: Shape[T],
    datasets: Sequence[DatasetOutline],
    example: Mapping[str, object],
    *,
    columns: Sequence[str],
    numbers: Sequence[str] = (),
) -> Shape[T]:
    """Allow only the datasets and columns that exist, and show a reply without optional keys.

    The keys in `columns` name any column, and those in `numbers` a column of numbers.
    """

    async def grammar() -> Grammar:
        assert shape.schema is not None
        given, filled = shape.schema["properties"], [d for d in datasets if d.row_count]
        every = [column for dataset in filled for column in dataset.columns]
        keys = deepcopy(given)
        _allow(keys["dataset"], [dataset.id for dataset in filled])
        for key in (keys["sort"]["items"]["properties"]["column"], *(keys[k] for k in columns)):
            _allow(key, [column.name for column in every])
        for name in numbers:
            _allow(keys[name], [column.name for column in every if column.type == "number"])
            if name in example:  # Otherwise a small model may leave the list empty.
                keys[name]["minItems"] = 1
        optional = {name: key for name, key in given.items() if name not in example}
        guide = prompt("render_guide", example=example, optional=optional)
        return Grammar(guide, {"type": "object", "properties": keys, "required": [*example]})

    return replace(shape, grammar=grammar)


def _allow(key: Schema, names: list[str]) -> None:
    if 0 < len(distinct := [*dict.fromkeys(names)]) <= _MOST_NAMES:
        key.get("items", key)["enum"] = distinct
