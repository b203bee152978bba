"""Reading attached and downloaded files."""

from itertools import chain
from typing import Any

from ...domain.actions import ActionResult
from ...domain.collector import collector_paused
from ...domain.datasets import Dataset, Source, as_receipt
from ...domain.errors import ActionError
from ...domain.files import StoredFile
from ...domain.language import Language
from ...domain.threads import batches, in_thread
from ..scope import Scope
from ..text import decode_file
from .build import build_dataset
from .documents import open_document, reading
from .files.delimited import read_delimited
from .files.formats import format_of
from .files.grid import Table
from .files.office import office_kind, office_tables
from .files.records import read_records
from .files.workbook import read_workbook
from .notes import say

_PREVIEW = 400


async def ingest(scope: Scope, file: StoredFile) -> ActionResult:
    """Tables become datasets. Prose is described, and left for `extract_content`."""
    if not (tables := await _tables(scope, file, guess=False)):
        return await _describe(scope, file)
    result = await _store(scope, file, tables)
    if office_kind(await scope.workspace.read(file)):  # It has prose as well.
        result.text += f" {(await _describe(scope, file)).text}"
    return result


async def _describe(scope: Scope, file: StoredFile) -> ActionResult:
    document = await open_document(scope, file.id)
    await scope.workspace.snapshot("file", document.location, file.name, document.record())
    pages = f"{len(document.pages)} pages, " if document.pages else ""
    whole = len(document.text) <= _PREVIEW
    return ActionResult(
        text=f"{file.name} has {pages}{len(document.text):,} characters. Read it with "
        f"extract_content. {'Its text' if whole else 'It begins'}:\n{document.text[:_PREVIEW]}"
    )


async def read_tables(scope: Scope, file: StoredFile, sheet: str | None = None) -> ActionResult:
    tables = await _tables(scope, file, guess=True)
    if not tables:
        raise ActionError(f"{file.name} holds no table that code can read. Use extract_content.")
    names = list(dict.fromkeys(table.name for table in tables))
    if sheet and any(names):
        tables = [table for table in tables if table.name.lower() == sheet.strip().lower()]
        if not tables:
            raise ActionError(f"{file.name} has no sheet {sheet!r}. It has: {', '.join(names)}.")
    return await _store(scope, file, tables)


async def _tables(scope: Scope, file: StoredFile, *, guess: bool) -> list[Table]:
    with reading(file):
        data = await scope.workspace.read(file)
        return await in_thread(_read, file, data, scope.language, guess)


def _read(file: StoredFile, data: bytes, language: Language, guess: bool) -> list[Table]:
    """With `guess`, text under any name is tried as a table."""
    found = format_of(file, data)
    if found in ("pdf", "html") or (found == "text" and not guess):
        return []
    if found == "office":
        return office_tables(data, language)
    if found == "xlsx":
        tables = read_workbook(data, language)
    else:
        decoded = decode_file(data)
        text = decoded.text
        as_json = found == "json" or (found == "text" and text.lstrip().startswith(("[", "{")))
        tables = read_records(text, language) if as_json else read_delimited(text, language)
        if as_json and not tables:
            return []
        for table in tables if decoded.is_ambiguous else ():
            table.notes.append(say(language, "encoding", decoded.encoding))
    if not tables:
        raise ActionError("it has no filled cells")
    return tables


async def _store(scope: Scope, file: StoredFile, tables: list[Table]) -> ActionResult:
    ids = []
    for table in tables:
        place = f"{file.name} › {table.name}" if table.name else file.name
        location = file.origin or file.name
        source = await scope.workspace.snapshot(
            "file", location, place, await in_thread(table.text)
        )
        dataset = await in_thread(_build, scope, table, source)
        ids.append((await scope.workspace.add_dataset(dataset)).id)
    return ActionResult(text=f"{file.name} is read as {', '.join(ids)}.", datasets=ids)


@collector_paused()
def _build(scope: Scope, table: Table, source: Source) -> Dataset:
    """Use the table up: its rows become the receipts, so that they are not held twice."""
    rows: list[Any] = table.rows
    for batch in batches(rows, 10_000):
        shared = {text: as_receipt((0, text, True)) for text in set(chain.from_iterable(batch))}
        for row in batch:
            row[:] = map(shared.__getitem__, row)
    return build_dataset(
        f"{table.title[:80]} ({source.title})" if table.title else source.title,
        table.headers,
        rows,
        [source],
        today=scope.now().date(),
        notes=table.notes,
        language=scope.language,
        marks=table.marks,
        stated_unit=table.remarks,
        totals="remove",
    )
