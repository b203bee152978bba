"""Datasets and small helpers for the tests of the renderers."""

from datetime import UTC, datetime

from handiwork.domain.datasets import Column, Dataset, Receipt, Source
from handiwork.domain.journal import Place
from handiwork.tools.render.renderer import Brief

SERVED_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox "
    "allow-modals; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:; font-src data:"
)
FETCHED = datetime(2026, 5, 27, 8, 30, tzinfo=UTC)


def dataset(columns, rows, *, id="d1", title="Weather", source=None, **fields):
    """A column is a name, or a name and a unit. Its type follows from its values."""

    def column(index, given):
        if isinstance(given, Column):
            return given
        name, unit = (given, None) if isinstance(given, str) else given
        numeric = any(isinstance(row[index], int | float) for row in rows)
        return Column(name=name, unit=unit, type="number" if numeric else "text")

    built = [column(index, given) for index, given in enumerate(columns)]
    page = Source(
        kind="page", location="https://weather.example/week", title="Forecast", fetched_at=FETCHED
    )
    receipts = [
        [
            Receipt(0, "" if value is None else f"{value}{column.unit or ''}")
            for value, column in zip(row, built, strict=True)
        ]
        for row in rows
    ]
    sources = [source or page]
    return Dataset(
        id=id, title=title, columns=built, rows=rows, receipts=receipts, sources=sources, **fields
    )


def weather(**fields):
    return dataset(
        ["Day", ("High", "°C"), ("Low", "°C"), ("Rain", "mm")],
        [["Wed", 29, 17, 0.5], ["Thu", None, 16, 12], ["Fri", 31, 19, 0], ["Sat", 24, 15, 3]],
        **fields,
    )


async def brief_for(scope, *datasets, sub_task="Show it.", findings=""):
    for each in datasets:
        await scope.workspace.add_dataset(each)
    return Brief(Place("t1", 1), sub_task, findings, await scope.workspace.datasets())


async def text_of(scope, file_id):
    return (await scope.workspace.read(await scope.workspace.file(file_id))).decode()


async def download(page, button):
    async with page.expect_download() as pending:
        await page.click(f"button[name={button}]")
    return (await (await pending.value).path()).read_bytes()


async def overflows(page):
    return await page.evaluate("document.documentElement.scrollWidth > innerWidth")


async def no_printer(html):
    raise AssertionError("nothing should be printed")
