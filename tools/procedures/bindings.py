"""Explaining a step's value by the row's cells, and working out that value for another row."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from ...domain.errors import ActionError
from ...domain.procedures import Binding
from .blanks import Values, escaped, fill, names_in
from .formats import Cell, Row
from .lessons import TODAY, Unsure
from .templates import templates_for
from .text import contains, skeleton

ADDRESS_ARGUMENT = "url"


class Example(NamedTuple):
    row: Row
    value: str
    left_out: bool = False
    """The model did not do the step. `value` is then what the field held anyway."""

    @property
    def outcome(self) -> str | None:
        return None if self.left_out else self.value


class Explanation(NamedTuple):
    bindings: list[Binding]
    proven: bool = True
    """False for a look-up that has yet to foretell a row."""


class Wanted(NamedTuple):
    text: str
    within: bool = False

    def fits(self, found: str) -> bool:
        return contains(found, self.text) if self.within else found == self.text


def explain(
    examples: Sequence[Example], part: str, repeating: Collection[str], *, literal: bool = True
) -> Explanation | None:
    """Return all explanations of the plainest kind that there is, or None if there is none.

    Unless it is `literal`, the value is no text that a cell could hold.
    """
    if literal and (bindings := _by_template(examples, part)):
        return Explanation(bindings)
    if not literal and len({example.value for example in examples}) == 1:
        return Explanation([Binding(text=examples[0].value)])
    if part.startswith("element.") and (bindings := _by_containment(examples)):
        return Explanation(bindings)
    tables = [table for column in repeating if (table := _by_look_up(examples, column))]
    foretold = any(len(table.cases) < len(examples) for table in tables)
    return Explanation(tables, foretold) if tables else None


def value_of(bindings: Sequence[Binding], row: Values, today: date, part: str) -> Wanted | None:
    """Return what every binding gives for the row; None leaves the step out. Raises Unsure."""
    values = {_apply(binding, row, today, part) for binding in bindings}
    if len(values) > 1:
        raise Unsure("The rows seen so far can be read in two ways, which part on this row.")
    return values.pop()


def columns_of(bindings: Sequence[Binding]) -> set[str]:
    named = {name for binding in bindings for name in names_in(binding.text or "")}
    return named | {binding.column for binding in bindings if binding.column}


def text_of(row: Values, name: str) -> str | None:
    value = row.get(name)
    return value.text if isinstance(value, Cell) else value


def _apply(binding: Binding, row: Values, today: date, part: str) -> Wanted | None:
    if binding.column and (cell := text_of(row, binding.column)) in binding.cases:
        case = binding.cases[cell or ""]
        return None if case is None else Wanted(case)
    if binding.text is None:
        raise Unsure(f"No row seen so far is like this one in {binding.column}.")
    if empty := [name for name in names_in(binding.text) if text_of(row, name) == ""]:
        raise Unsure(f"{empty[0]} is empty, as it was in no row seen so far.")
    try:
        return Wanted(fill(binding.text, row, today, part), binding.within)
    except ActionError as error:
        raise Unsure(str(error)) from None


def _by_template(examples: Sequence[Example], part: str) -> list[Binding]:
    def templates(some: Sequence[Example]) -> list[str]:
        pairs = [(example.row, example.value) for example in some]
        return templates_for(pairs, is_address=part == ADDRESS_ARGUMENT)

    bindings = [Binding(text=template) for template in templates(examples)]
    for column in examples[0].row:
        filled = [example for example in examples if example.row[column].text]
        outcomes = {example.outcome for example in examples if not example.row[column].text}
        if filled and len(outcomes) == 1:
            cases = {"": outcomes.pop()}
            using = [template for template in templates(filled) if column in names_in(template)]
            # One filled cell has foretold nothing, so the next also goes to the model.
            texts = using if len(filled) > 1 else [None] * bool(using)
            bindings += [Binding(text=text, column=column, cases=cases) for text in texts]
    return bindings


def _by_containment(examples: Sequence[Example]) -> list[Binding]:
    """An element's name may hold more than the cell, or a count that changes."""
    columns = [
        column
        for column in examples[0].row
        if column != TODAY and all(contains(e.value, e.row[column].text) for e in examples)
    ]
    texts = [f"${{{column}}}" for column in columns[:1]]
    if not texts and len({skeleton(example.value) for example in examples}) == 1:
        words = re.findall(r"[^\W\d]+(?: [^\W\d]+)*", examples[0].value)
        texts = [escaped(max(words, key=len))] if words else []
    return [Binding(text=text, within=True) for text in texts]


def _by_look_up(examples: Sequence[Example], column: str) -> Binding | None:
    cases: dict[str, str | None] = {}
    for example in sorted(examples, key=lambda example: example.left_out):
        known = cases.setdefault(example.row[column].text, example.outcome)
        if known not in (example.outcome, example.value):
            return None
    return Binding(column=column, cases=cases)
