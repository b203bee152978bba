"""A route as two datasets: one row for the whole, and one for each step."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...domain.catalogue import Phrases
from ...domain.datasets import Column, Dataset, Receipt, Source, Value
from ...domain.language import Language
from .route import Route, Step

_say = Phrases("maps")


class _Field(NamedTuple):
    column: Column
    cells: list[tuple[Value, str]]
    """Each value, and the text that it was read or computed from."""


def title_of(route: Route, language: Language) -> str:
    return f"{route.origin.name} → {route.destination.name} ({_words(language)(route.mode)})"


def overview(route: Route, source: Source, language: Language) -> Dataset:
    say = _words(language)
    fields = [
        _texts(Column(name=say("From")), [route.origin.name]),
        _texts(Column(name=say("To")), [route.destination.name]),
    ]
    for name, unit, text, divisor, note in (
        ("Distance", "km", route.metres, 1000, "AMap's metres ÷ 1000, rounded"),
        ("Time", "min", route.seconds, 60, "AMap's seconds ÷ 60, rounded"),
    ):
        if (amount := _number(text)) is not None:
            column = Column(
                name=say(name), type="number", unit=say(unit), origin="computed", note=say(note)
            )
            fields.append(_Field(column, [(_rounded(amount / divisor, unit), text)]))
    link = Column(name=say("Open in AMap"), type="url", origin="computed")
    return _dataset(title_of(route, language), [*fields, _texts(link, [route.link])], source)


def directions(route: Route, source: Source, language: Language) -> Dataset:
    say = _words(language)
    steps = dict(zip(Step._fields, map(list, zip(*route.steps, strict=True)), strict=True))
    order = Column(name=say("Step"), type="number", origin="computed")
    fields = [
        _Field(order, [(n, step.instruction) for n, step in enumerate(route.steps, 1)]),
        _texts(Column(name=say("Instruction")), steps["instruction"]),
        _texts(Column(name=say("Road")), steps["road"]),
        _texts(Column(name=say("Board at")), steps["board"]),
        _texts(Column(name=say("Alight at")), steps["alight"]),
        _numbers(Column(name=say("Distance"), type="number", unit=say("m")), steps["metres"]),
        _numbers(Column(name=say("Time"), type="number", unit=say("s")), steps["seconds"]),
    ]
    filled = [field for field in fields if any(value is not None for value, _ in field.cells)]
    return _dataset(f"{title_of(route, language)}: {say('steps')}", filled, source)


def _words(language: Language) -> Callable[[str], str]:
    return partial(_say, language)


def _texts(column: Column, texts: list[str]) -> _Field:
    return _Field(column, [(text or None, text) for text in texts])


def _numbers(column: Column, texts: list[str]) -> _Field:
    return _Field(column, [(_number(text), text) for text in texts])


def _number(text: str) -> float | None:
    if not text.replace(".", "", 1).isdecimal():
        return None
    return float(text) if "." in text else int(text)


def _rounded(amount: float, unit: str) -> float:
    """As a person would say it, but a short walk does not become zero."""
    if amount < 1:
        return round(amount, 2)
    return round(amount, 1) if unit == "km" else int(amount + 0.5)


def _dataset(title: str, fields: list[_Field], source: Source) -> Dataset:
    rows = list(zip(*(field.cells for field in fields), strict=True))
    return Dataset(
        title=title,
        columns=[field.column for field in fields],
        rows=[[value for value, _ in row] for row in rows],
        receipts=[[Receipt(0, text) for _, text in row] for row in rows],
        sources=[source],
    )
