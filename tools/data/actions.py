"""The actions that make datasets from datasets, files and what was said."""

import re
import sqlite3
from collections.abc import Sequence
from typing import Literal

from ...domain.actions import ActionResult
from ...domain.datasets import Dataset, DatasetOutline, Receipt, Source
from ...domain.errors import ActionError, NotFound
from ...domain.threads import in_thread
from ...prompts import compact_json
from ..action import action
from ..environment import Environment
from ..figures.passages import quotation, without_brackets
from ..figures.written import figures_in
from .build import build_dataset
from .documents import stored_file
from .ingest import read_tables
from .judge import with_judged_column
from .notes import say

_SHOWN_CHARACTERS = 2500


@action(effect="queries", needs="dataset")
async def query(environment: Environment, sql: str) -> ActionResult:
    """SQLite SELECT on datasets d1, d2…; makes a dataset. Has pinyin(x), initial(x)."""
    workspace = environment.scope.workspace
    outlines = await workspace.datasets()
    named = dict.fromkeys(re.findall(r"\bd\d+\b", sql.lower(), re.ASCII))
    known = {outline.id: outline for outline in outlines}
    inputs = [await workspace.dataset(name) for name in named if name in known]
    try:
        result, truncating = await in_thread(_run, environment, sql, inputs)
    except (sqlite3.Error, UnicodeError) as error:
        relevant = [] if "no such table" in str(error) else [known[d.id] for d in inputs]
        raise ActionError(f"{error}. {_tables(relevant or outlines)}") from None
    stored = await workspace.add_dataset(result)
    hint = "\nInteger division dropped fractions. If unintended, write 1.0*a/b." * truncating
    return ActionResult(text=_shown(stored) + hint, datasets=[stored.id])


def _run(environment: Environment, sql: str, inputs: list[Dataset]) -> tuple[Dataset, bool]:
    from .sql.query import run_query  # sqlglot is slow to import.

    scope = environment.scope
    return run_query(sql, inputs, scope.goal, scope.language)


def _tables(outlines: Sequence[DatasetOutline]) -> str:
    if not outlines:
        return "There are no datasets yet."
    tables = (f"{o.id}({', '.join(compact_json(c.name) for c in o.columns)})" for o in outlines)
    return f"The tables are: {'; '.join(tables)}. Strings take 'single quotes'."


def _shown(dataset: Dataset) -> str:
    head = f"{dataset.id} has {len(dataset.rows)} rows"
    lines, size = [compact_json([column.name for column in dataset.columns])], 0
    for row in dataset.rows:
        lines.append(compact_json(row))
        if (size := size + len(lines[-1])) > _SHOWN_CHARACTERS:
            return f"{head}, too much to show here. Refer to it by id, or query fewer cells."
    return "\n".join([f"{head}:", *lines])


@action(reads_only=True, needs_model="to read", among={"dataset": "dataset"})
async def add_judged_column(
    environment: Environment,
    dataset: str,
    name: str,
    question: str,
    choices: list[str] | None = None,
) -> ActionResult:
    """Copy a dataset with one more column: the model's answer to `question` for each row."""
    scope = environment.scope
    try:
        original = await scope.workspace.dataset(dataset.strip().lower())
    except NotFound as error:
        raise ActionError(f"{error} {_tables(await scope.workspace.datasets())}") from None
    judged = await with_judged_column(scope, original, name, question, choices or [])
    stored = await scope.workspace.add_dataset(judged)
    return ActionResult(
        text=f"{stored.id} is {original.id} with the judged column.",
        datasets=[stored.id],
        warnings=judged.notes[len(original.notes) :],
    )


@action(reads_only=True, needs_model="to write")
async def record_data(
    environment: Environment,
    title: str,
    columns: list[str],
    rows: list[list[str | None]],
    origin: Literal["user", "model"] = "model",
) -> ActionResult:
    """Make a dataset of rows that the user typed, or that you know yourself. Never for rows
    from a page, file or tool."""
    scope = environment.scope
    if not columns or not rows:
        raise ActionError("Give at least one column and one row.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            raise ActionError(f"Row {number} has {len(row)} values for {len(columns)} columns.")
    sources, goal = [Source(kind="model")], scope.goal
    if origin == "user":
        sources.append(await scope.workspace.snapshot("user", "", "", scope.goal))

    def receipt(text: str) -> Receipt:
        typed = origin == "user" and (not text or _was_typed(text, goal))
        return Receipt(int(typed), text, typed)

    receipts = [[receipt(value or "") for value in row] for row in rows]
    supplied = sum(not cell.verified for row in receipts for cell in row)
    notes = [say(scope.language, "untyped" if origin == "user" else "knowledge", supplied)]
    dataset = build_dataset(
        title,
        columns,
        receipts,
        sources,
        today=scope.now().date(),
        notes=notes if supplied else [],
        language=scope.language,
    )
    for place, column in enumerate(dataset.columns):
        column.origin = "user" if all(r[place].verified for r in dataset.receipts) else "model"
    stored = await scope.workspace.add_dataset(dataset)
    return ActionResult(text=f"Recorded as {stored.id}.", datasets=[stored.id])


def _was_typed(text: str, goal: str) -> bool:
    """In the user's own spelling, or as the same number: 12000 for 1.2万, 5 in "3,5,8"."""
    own, said = ([figure.value for figure in figures_in(each)] for each in (text, goal))
    sizes = {getattr(value, "size", value) for value in said}
    if any(getattr(value, "size", value) not in sizes for value in own):
        return False
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return True
    pattern = quotation(without_brackets(text))
    return text in goal if pattern is None else pattern.search(goal) is not None


@action(reads_only=True, among={"file": "file"})
async def read_table(environment: Environment, file: str, sheet: str | None = None) -> ActionResult:
    """Read a CSV, TSV, XLSX or JSON file, or the tables of a DOCX or PPTX, into datasets."""
    scope = environment.scope
    return await read_tables(scope, await stored_file(scope, file), sheet)
