"""The chart renderer."""

import asyncio

from ...domain.actions import ActionResult
from ...domain.language import Language
from ...llm.question import shape_of
from ...prompts import compact_json, prompt
from ..scope import Scope
from .asking import ask_and_build, load_library, require_rows
from .checking import checked_title
from .grid import add_grid
from .page import build_page, save_artifact
from .plot import ChartSpec, check_chart
from .receipts import PageReceipts
from .renderer import Brief, Printer
from .selection import Library
from .vega import add_chart


async def render_chart(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    require_rows(brief, "chart")
    outlines = {dataset.id: dataset for dataset in brief.datasets}
    shape = shape_of(ChartSpec, lambda spec: check_chart(outlines, spec))
    return await ask_and_build(
        scope, brief, prompt("render_chart"), shape, lambda spec: publish_chart(scope, spec)
    )


async def publish_chart(scope: Scope, spec: ChartSpec) -> ActionResult:
    library = await load_library(scope, [spec.dataset])
    title, warnings = await checked_title(scope, spec.title)
    shown = spec.model_copy(update={"title": title})
    html = await asyncio.to_thread(chart_page, shown, library, scope.language)
    file = await save_artifact(scope, spec.title, "html", html)
    total = len(library[spec.dataset].rows)
    text = (
        f"Made the {spec.kind} chart {file.name}: {compact_json(spec.y + spec.right)} by {spec.x}"
        f"{f' and {spec.series}' if spec.series else ''}, "
        f"from {min(spec.limit or total, total)} of {total} rows of {spec.dataset}."
    )
    return ActionResult(text=text, files=[file.id], warnings=warnings)


def chart_page(spec: ChartSpec, library: Library, language: Language) -> str:
    receipts = PageReceipts(library, language)
    chart = add_chart(receipts, spec)
    grid = add_grid(receipts, spec.as_table())
    return build_page("chart.html", receipts, spec.title, chart=chart, grid=grid)
