"""The table renderer."""

import asyncio

from ...domain.actions import ActionResult
from ...domain.language import Language
from ...llm.question import shape_of
from ...prompts import compact_json, prompt
from ..scope import Scope
from .asking import ask_and_build, load_library, require_rows
from .checking import checked_title
from .grid import TableSpec, add_grid, check_table
from .page import build_page, save_artifact
from .receipts import PageReceipts
from .renderer import Brief, Printer
from .selection import Library


async def render_table(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    require_rows(brief, "table")
    outlines = {dataset.id: dataset for dataset in brief.datasets}
    shape = shape_of(TableSpec, lambda spec: check_table(outlines, spec))
    return await ask_and_build(
        scope, brief, prompt("render_table"), shape, lambda spec: publish_table(scope, spec)
    )


async def publish_table(scope: Scope, spec: TableSpec) -> ActionResult:
    library = await load_library(scope, [spec.dataset])
    title, warnings = await checked_title(scope, spec.title)
    shown = spec.model_copy(update={"title": title})
    html = await asyncio.to_thread(table_page, shown, library, scope.language)
    file = await save_artifact(scope, spec.title, "html", html)
    dataset = library[spec.dataset]
    total = len(dataset.rows)
    columns = spec.columns or [column.name for column in dataset.columns]
    order = ", ".join(f"{s.column}{' descending' * s.descending}" for s in spec.sort)
    text = (
        f"Made the table {file.name}: {min(spec.limit or total, total)} of {total} rows of "
        f"{dataset.id}, with the columns {compact_json(columns)}"
        f"{f', sorted by {order}' if order else ''}"
        f"{f', grouped by {spec.group_by}' if spec.group_by else ''}."
    )
    return ActionResult(text=text, files=[file.id], warnings=warnings)


def table_page(spec: TableSpec, library: Library, language: Language) -> str:
    receipts = PageReceipts(library, language)
    return build_page(
        "table.html", receipts, spec.title, grid=add_grid(receipts, spec, embedded=False)
    )
