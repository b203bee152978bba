"""Running SQL over datasets, with a receipt for every cell of the result."""

import re
import sqlite3
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from ....domain.datasets import Column, ColumnType, Dataset, Receipt, Source, Value, as_receipt
from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import stoppable
from ..build import unique_names
from ..notes import say
from ..values.quantities import as_number
from .inputs import Inputs
from .lineage import MODEL, Statement
from .origins import Stored
from .sandbox import Answer, Sandbox, strictly_quoted, with_real_division
from .units import Units

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Outcome(NamedTuple):
    dataset: Dataset
    truncating: bool
    """Integer division dropped a fraction somewhere."""


def run_query(sql: str, datasets: Sequence[Dataset], goal: str, language: Language) -> Outcome:
    """Call it through `in_thread`. Raises sqlite3.Error for a fault, and ActionError at a limit."""
    strict = strictly_quoted(sql)
    statement = Statement(strict, {d.id: [c.name for c in d.columns] for d in datasets})
    inputs = Inputs(datasets, statement)
    with closing(inputs.sandbox()) as sandbox:
        inputs.load(sandbox)
        answer = sandbox.run(strict)
        truncating = _truncates(sandbox, strict, answer)
    traces = _traces(statement, answer, inputs)
    result = _Result(sql, inputs, language)
    names = unique_names(name.replace("`", "") or "?" for name in answer.names)
    columns = [
        result.column(name, [row[p] for row in answer.rows], [t[p] for t in traces], statement, p)
        for p, name in stoppable(enumerate(names))
    ]
    notes = [note for dataset in datasets if not dataset.complete for note in dataset.notes]
    if supplied := [c for c in statement.constants() if not _is_plain(c) and c not in goal]:
        notes.append(say(language, "constant", ", ".join(dict.fromkeys(supplied))))
    if inputs.without_totals:
        notes.append(say(language, "without_totals", ", ".join(inputs.without_totals)))
    receipts = [
        list(map(result.receipt, row, traced))
        for row, traced in stoppable(zip(answer.rows, traces, strict=True))
    ]
    dataset = Dataset.model_construct(
        title=_title(names, statement.condition(), datasets, language),
        columns=columns,
        rows=[list(map(_tidy, row)) for row in stoppable(answer.rows)],
        receipts=receipts,
        sources=result.sources,
        notes=list(dict.fromkeys(notes)),
        complete=all(dataset.complete for dataset in datasets),
        totals=_totals(traces, inputs),
    )
    return Outcome(dataset, truncating)


def _title(
    names: list[str], condition: str, datasets: Sequence[Dataset], language: Language
) -> str:
    """Say what a result holds, so that it is not taken for the table that it came from."""
    title = ", ".join(name[:30] for name in names[:4]) + ", …" * (len(names) > 4)
    if condition:
        title = say(language, "filtered", title, condition[:60] + "…" * (len(condition) > 60))
    read = [s.title for d in datasets for s in d.sources if s.kind in ("page", "file", "tool")]
    origins = [d.title for d in datasets if not d.sources or d.sources[0].kind != "query"]
    origin = next(filter(None, [*origins, *read]), "")
    return say(language, "computed", title, origin[:60]) if origin else title


def _totals(traces: list[Sequence[int]], inputs: Inputs) -> list[int]:
    """Find the total rows that passed through, so that a later sum leaves them out too."""
    totals = {dataset.id: set(dataset.totals) for dataset in inputs.datasets}
    if not any(totals.values()):
        return []
    passed = ([c for trace in row if (c := inputs.at(trace))] for row in traces)
    found = [
        number
        for number, cells in enumerate(passed)
        if cells and all(cell.row in totals[cell.dataset.id] for cell in cells)
    ]
    return found if len(found) < len(traces) else []


def _is_plain(constant: str) -> bool:
    """Part of a formula, as 100 is of a percentage, and not a fact such as an exchange rate."""
    return re.fullmatch(r"(\d|10*|12|24|60|1024)(\.0*)?|0?\.0*1|1e\d+", constant) is not None


def _tidy(value: Value) -> Value:
    """Without the noise of binary fractions: 0.1 + 0.2 is 0.3."""
    if not isinstance(value, float):
        return value
    short = float(f"{value:.15g}")
    return as_number(short if len(repr(short)) < 15 else value)


def _truncates(sandbox: Sandbox, sql: str, answer: Answer) -> bool:
    if (real := with_real_division(sql)) != sql:
        with suppress(sqlite3.Error, ActionError):
            return sandbox.run(real).rows != answer.rows
    return False


def _traces(statement: Statement, answer: Answer, cells: Inputs) -> list[Sequence[int]]:
    """The rewritten query only explains rows. Their values always come from the original."""
    width = len(answer.names)
    explained: dict[tuple[Value, ...], deque[list[int]]] = {}
    for row in stoppable(_traced_rows(statement, answer, cells)):
        explained.setdefault(row[:width], deque()).append([int(t or 0) for t in row[width:]])
    guess, traces = None, []
    for row in stoppable(answer.rows):
        if (found := explained.get(row)) and len(found[0]) == width:
            traces.append(found.popleft())
        else:
            guess = guess or _Guess(answer, cells)
            traces.append([guess.trace(value) for value in row])
    return traces


def _traced_rows(statement: Statement, answer: Answer, inputs: Inputs) -> list[tuple[Value, ...]]:
    if sql := statement.traced():
        with closing(inputs.sandbox()) as sandbox, suppress(sqlite3.Error, ActionError):
            inputs.load(sandbox, traced=answer.read)
            return sandbox.run(strictly_quoted(sql)).rows
    return []


class _Guess:
    """For a query that cannot be traced: a text that one input cell holds is that cell, and
    anything else is computed from all that the query read."""

    def __init__(self, answer: Answer, cells: Inputs) -> None:
        self._by_text: dict[Value, int | None] = {}
        tables = {table for table, _ in answer.read}
        self._bits = 0 if any(dataset.id in tables for dataset in cells.datasets) else MODEL
        self._literals = answer.literals
        for dataset in cells.datasets:
            for place, column in enumerate(dataset.columns):
                if {(dataset.id, column.name), (dataset.id, "")} & answer.read:
                    self._add(dataset, place, cells)

    def _add(self, dataset: Dataset, place: int, cells: Inputs) -> None:
        for row, trace in stoppable(zip(dataset.rows, cells.traces(dataset, place), strict=True)):
            self._bits |= trace & 3
            unique = isinstance(row[place], str) and row[place] not in self._by_text
            self._by_text[row[place]] = trace if unique else None

    def trace(self, value: Value) -> int:
        if value not in self._by_text and value in self._literals:
            return MODEL
        return self._by_text.get(value) or self._bits


class _Result:
    """Collects the result's sources while its receipts are made."""

    def __init__(self, sql: str, cells: Inputs, language: Language) -> None:
        self._cells = cells
        self._language: Language = language
        self._query = Source(kind="query", location=sql, inputs=[d.id for d in cells.datasets])
        self._model = self._query.model_copy(update={"kind": "model"})
        self.sources = [self._query]
        self._places = {id(self._query): 0}
        columns = ((d.id, column) for d in cells.datasets for column in d.columns)
        self._units = Units({Stored(table, c.name.lower()): c.unit for table, c in columns})

    def receipt(self, value: Value, trace: int) -> Receipt:
        if cell := self._cells.at(trace):
            origin, text, verified = receipt = cell.dataset.receipts[cell.row][cell.place]
            place = self._place(cell.dataset.sources[origin])
            return receipt if place == origin else as_receipt((place, text, verified))
        source = self._model if trace == MODEL else self._query
        return Receipt(self._place(source), "" if value is None else str(_tidy(value)), not trace)

    def _place(self, source: Source) -> int:
        if id(source) not in self._places:
            self._places[id(source)] = len(self.sources)
            self.sources.append(source)
        return self._places[id(source)]

    def column(
        self, name: str, values: list[Value], traces: list[int], statement: Statement, place: int
    ) -> Column:
        filled = [(v, t) for v, t in zip(values, traces, strict=True) if v is not None]
        cells = filter(None, (self._cells.at(trace) for _, trace in filled))
        passed = list({id(c := cell.dataset.columns[cell.place]): c for cell in cells}.values())
        column = Column(name=name, type=_type_of([value for value, _ in filled]), origin="computed")
        if filled and all(trace == MODEL for _, trace in filled):
            column.origin = "model"
        whole = all(trace > 3 for _, trace in filled)
        if whole and len({(c.type, c.origin) for c in passed}) == 1:
            column = passed[0].model_copy(update={"name": name})
        units = list(dict.fromkeys(c.unit for c in passed if c.type == "number"))
        unit, mixed = units[0] if len(units) == 1 else None, list(filter(None, units))
        if statement.scope and not (whole and passed):
            unit, mixed = self._units.of_result(statement.scope, place, name)
        if not filled and unit:
            column.type = "number"
        if column.type == "number":
            column.unit = unit
            if len(set(mixed)) > 1:
                column.note = say(self._language, "unlike", ", ".join(dict.fromkeys(mixed)))
        return column


def _type_of(values: list[Value]) -> ColumnType:
    if values and not any(isinstance(value, str) for value in values):
        return "number"
    return "date" if values and all(_ISO_DATE.fullmatch(str(v)) for v in values) else "text"
