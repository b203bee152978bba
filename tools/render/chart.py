"""The chart renderer."""

import asyncio

from ...domain.actions import ActionResult
from ...domain.language import Language
from ...prompts import compact_json, prompt
from ..scope import Scope
from .asking import ask_and_build, load_library, require_rows
from .charts.combining import combines
from .charts.drawing import add_chart
from .charts.spec import ChartSpec, check_chart
from .checking import checked_title
from .engine import chart_png, lacks_font_for
from .grammar import with_grammar
from .grid import add_grid
from .office.excel import workbook
from .office.sheet import sheet_of
from .page import build_page, save_artifact
from .receipts import PageReceipts
from .renderer import Brief, Printer
from .revising import remember, revisable
from .selection import Library
from .words import words


async def render_chart(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    require_rows(brief, "chart")
    outlines = {dataset.id: dataset for dataset in brief.datasets}
    shape, last = await revisable(scope, "chart", ChartSpec, lambda s: check_chart(outlines, s))
    example = {"dataset": "d1", "title": "…", "kind": "bar", "x": "…", "y": ["…"]}
    example["combine"] = "sum"  # A small model writes no key that it is free to leave out.
    columns, numbers = ("x", "series", "label"), ("y", "lines", "right")
    shape = with_grammar(shape, brief.datasets, example, columns=columns, numbers=numbers)
    return await ask_and_build(
        scope, brief, prompt("render_chart"), shape, lambda spec: publish_chart(scope, spec), last
    )


async def publish_chart(scope: Scope, spec: ChartSpec) -> ActionResult:
    library = await load_library(scope, [spec.dataset])
    shown, warnings = await checked_chart(scope, spec)
    editions = await asyncio.to_thread(chart_editions, shown, library, scope.language)
    if "png" in editions and await asyncio.to_thread(lacks_font_for, str(editions["html"])):
        warnings.append(words(scope.language)["no_font"])
    files = [
        await save_artifact(scope, spec.title, *each, renderer="chart") for each in editions.items()
    ]
    await remember(scope, "chart", spec)
    total = len(library[spec.dataset].rows)
    rows = f"from {min(spec.limit or total, total)} of {total} rows of {spec.dataset}"
    if combines(library[spec.dataset], spec):
        first = f", of which the first {spec.limit} are drawn" if spec.limit else ""
        counted = total - len(library[spec.dataset].totals)
        rows = f"as the {spec.combine} for each, over the {counted} rows of {spec.dataset}{first}"
    text = (
        f"Made the {spec.kind} chart {', '.join(file.name for file in files)}: "
        f"{compact_json(spec.measures())} by {spec.x}"
        f"{f' and {spec.series}' if spec.series else ''}, {rows}."
    )
    if look := spec.model_dump(include={"colors", "highlight", "target"}, exclude_defaults=True):
        text += f" It has {compact_json(look)}."
    return ActionResult(text=text, files=[file.id for file in files], warnings=warnings)


async def checked_chart(scope: Scope, spec: ChartSpec) -> tuple[ChartSpec, list[str]]:
    """Mark the doubtful figures in what the model wrote on a chart, and warn of them."""
    shown, warnings = spec.model_copy(deep=True), []
    written = [(shown, "title"), (shown, "x_title"), (shown, "y_title"), (shown.target, "label")]
    for owner, name in [*written, *((note, "text") for note in shown.notes)]:
        if text := getattr(owner, name, None):
            marked, doubts = await checked_title(scope, text)
            setattr(owner, name, marked)
            warnings += doubts
    return shown, warnings


def chart_editions(spec: ChartSpec, library: Library, language: Language) -> dict[str, str | bytes]:
    """Return the page, and each further format that the spec names, by suffix."""
    receipts = PageReceipts(library, language)
    chart = add_chart(receipts, spec)
    grid = add_grid(
        receipts, spec.as_table().model_copy(update={"dataset": chart.plot.spec.dataset})
    )
    page = build_page("chart.html", receipts, spec.title, chart=chart, grid=grid)
    editions: dict[str, str | bytes] = {"html": page}
    if "png" in spec.formats:
        editions["png"] = chart_png(receipts.charts[chart.id]["picture"])
    if "svg" in spec.formats:
        editions["svg"] = receipts.charts[chart.id]["picture"]
    if "xlsx" in spec.formats:
        sheet = sheet_of(receipts.library, grid.spec)
        editions["xlsx"] = workbook(receipts.library, language, [sheet], [chart.plot])
    return editions


def chart_page(spec: ChartSpec, library: Library, language: Language) -> str:
    return str(chart_editions(spec, library, language)["html"])
