"""The table renderer."""

import asyncio

from ...domain.actions import ActionResult
from ...domain.datasets import Dataset
from ...domain.errors import NotFound
from ...domain.files import StoredFile
from ...domain.language import Language
from ...prompts import compact_json, prompt
from ..scope import Scope
from .asking import ask_and_build, load_library, require_rows
from .checking import checked_title
from .grammar import with_grammar
from .grid import TableSpec, add_grid, check_table
from .office.excel import workbook
from .office.sheet import csv_file, sheet_of
from .page import build_page, save_artifact
from .receipts import PageReceipts
from .renderer import Brief, Printer
from .revising import remember, revisable
from .selection import Library, SpecError


async def render_table(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    require_rows(brief, "table")
    outlines = {dataset.id: dataset for dataset in brief.datasets}
    shape, last = await revisable(scope, "table", TableSpec, lambda s: check_table(outlines, s))
    example = {"dataset": "d1", "title": "…"}
    shape = with_grammar(shape, brief.datasets, example, columns=("columns", "group_by"))
    return await ask_and_build(
        scope, brief, prompt("render_table"), shape, lambda spec: publish_table(scope, spec), last
    )


async def publish_table(scope: Scope, spec: TableSpec) -> ActionResult:
    library = await load_library(scope, [spec.dataset, *spec.sheets])
    title, warnings = await checked_title(scope, spec.title)
    shown = spec.model_copy(update={"title": title})
    editions = await asyncio.to_thread(table_editions, shown, library, scope.language)
    returned = [await _give_back(scope, spec, spec.into, library)] if spec.into else []
    files = [
        await save_artifact(scope, spec.title, *each, renderer="table") for each in editions.items()
    ]
    files += returned
    await remember(scope, "table", spec)
    dataset = library[spec.dataset]
    total = len(dataset.rows)
    columns = spec.columns or [column.name for column in dataset.columns]
    order = ", ".join(f"{s.column}{' descending' * s.descending}" for s in spec.sort)
    text = (
        f"Made the table {', '.join(file.name for file in files)}: "
        f"{min(spec.limit or total, total)} of {total} rows of "
        f"{dataset.id}, with the columns {compact_json(columns)}"
        f"{f', sorted by {order}' if order else ''}"
        f"{f', grouped by {spec.group_by}' if spec.group_by else ''}."
    )
    if spec.sheets:
        text += f" The workbook also has a sheet for each of {', '.join(spec.sheets)}."
    if returned:
        text += f" {returned[0].name} is {spec.into} with the new columns added."
    return ActionResult(text=text, files=[file.id for file in files], warnings=warnings)


def table_editions(spec: TableSpec, library: Library, language: Language) -> dict[str, str | bytes]:
    """Return the page, and each further format that the spec names, by suffix."""
    editions: dict[str, str | bytes] = {"html": table_page(spec, library, language)}
    if spec.sheets or ("xlsx" in spec.formats and not spec.into):
        others = [name for name in dict.fromkeys(spec.sheets) if name != spec.dataset]
        specs = [spec, *(TableSpec(dataset=name, title=library[name].title) for name in others)]
        editions["xlsx"] = workbook(library, language, [sheet_of(library, s) for s in specs])
    if "csv" in spec.formats:
        editions["csv"] = csv_file(sheet_of(library, spec))
    return editions


def table_page(spec: TableSpec, library: Library, language: Language) -> str:
    receipts = PageReceipts(library, language)
    grid = add_grid(receipts, spec, embedded=False)
    return build_page("table.html", receipts, spec.title, grid=grid)


async def _give_back(scope: Scope, spec: TableSpec, name: str, library: Library) -> StoredFile:
    """Save an attached workbook with the new columns. The attachment itself stays as it is."""
    from .office.extending import extended

    try:
        file = await scope.workspace.file(name)
    except NotFound as error:
        raise SpecError(str(error)) from None
    originals, data = await _read_from(scope, file), await scope.workspace.read(file)
    receipts, sheet = PageReceipts(library, scope.language), sheet_of(library, spec)
    data = await asyncio.to_thread(extended, data, originals, receipts, sheet)
    stem, _, suffix = file.name.rpartition(".")
    return await save_artifact(
        scope, stem or suffix, suffix if stem else "xlsx", data, renderer="workbook"
    )


async def _read_from(scope: Scope, file: StoredFile) -> list[Dataset]:
    """Return the datasets that hold nothing but what was read from this file, newest first."""
    location = file.origin or file.name
    ids = [each.id for each in await scope.workspace.datasets() if each.origin == location[:300]]
    datasets = [await scope.workspace.dataset(dataset_id) for dataset_id in reversed(ids)]
    if found := [d for d in datasets if all(s.location == location for s in d.sources)]:
        return found
    raise SpecError(f"No dataset was read from {file.name}, so no row can be found in it.")
