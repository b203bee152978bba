"""Reading a large attached table, and querying it. docs/benchmarks.md has the method."""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
import csv
import io
import random
import time
from collections.abc import Awaitable, Iterator
from contextlib import closing
from datetime import date, timedelta
from typing import NamedTuple

import psutil
import xlsxwriter

from handiwork.tools.data.files.grid import MOST_CELLS
from tests.support.cast import Cast, done
from tests.support.model import ScriptedModel

from .evaluate.task import EvaluationError
from .rig.server import Server, machine, print_table, serve

_HEADERS = ["Order", "Customer", "City", "Day", "Quantity", "Price", "Discount", "Amount"]
_LIMIT = MOST_CELLS // len(_HEADERS) - 1
_CITIES = ("北京", "Lisbon", "成都", "Nairobi", "Osaka")
_GROUPING = "SELECT Customer, sum(Amount) FROM d1 GROUP BY Customer ORDER BY 2 DESC LIMIT 3"


class Cost(NamedTuple):
    seconds: float
    processor: float
    peak: int
    """The server's resident memory at its highest, in bytes."""
    before: int


def orders(count: int) -> Iterator[list[str | float]]:
    draw, letters = random.Random(1), [chr(0x4E00 + 97 * n) for n in range(100)]
    for n in range(count):
        yield [
            f"A-{n:07}",
            "".join(draw.choices(letters, k=3)),
            draw.choice(_CITIES),
            str(date(2023, 1, 1) + timedelta(draw.randrange(1000))),
            draw.randrange(1, 50),
            f"${draw.randrange(500_000) / 100:,.2f}",
            f"{draw.randrange(300) / 10}%",
            draw.randrange(10**7) / 100,
        ]


def saved(count: int, kind: str) -> bytes:
    if kind == "csv":
        csv.writer(text := io.StringIO()).writerows([_HEADERS, *orders(count)])
        return text.getvalue().encode()
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([_HEADERS, *orders(count)]):
            sheet.write_row(number, 0, row)
    return out.getvalue()


async def cost_of(process: psutil.Process, work: Awaitable[object]) -> Cost:
    task = asyncio.ensure_future(work)
    peak = before = process.memory_info().rss
    began, used = time.perf_counter(), sum(process.cpu_times()[:2])
    while not task.done():
        peak = max(peak, process.memory_info().rss)
        await asyncio.wait([task], timeout=0.01)
    await task
    return Cost(time.perf_counter() - began, sum(process.cpu_times()[:2]) - used, peak, before)


async def measure(server: Server, count: int, kind: str) -> list[Cost]:
    async def turn(*actions: object, session: str = "s", **fields: object) -> None:
        server.model.script = Cast(worker=[*actions, done("It is 1234.5.")])
        events = await server.run("Look at the orders.", "tools", sessionId=session, **fields)
        made = (await server.client.detail(events.run_id))["datasets"]
        expected = [3] if actions else [count] if fields and session == "s" else None
        if expected and [dataset["rowCount"] for dataset in made] != expected:
            raise EvaluationError(f"Expected datasets of {expected} rows, and got {made}.")

    async def upload(rows: int) -> str:
        file = {"file": (f"orders.{kind}", saved(rows, kind))}
        return (await server.client.post("/api/v1/files", files=file)).json()["id"]

    await turn(session="warm", files=[await upload(10)])
    file = await upload(count)
    return [
        await cost_of(server.process, turn(files=[file])),
        await cost_of(server.process, turn({"query": {"sql": _GROUPING}})),
        await cost_of(server.process, turn()),
    ]


async def main(sizes: list[int], kinds: list[str], tiktoken: bool) -> None:
    rows = []
    for kind in kinds:
        first = None
        for count in sizes:
            with closing(ScriptedModel()) as model:
                async with serve(model, tiktoken=tiktoken) as server:
                    reading, grouping, answering = await measure(server, count, kind)
            first = first or reading.seconds / count
            rows.append([
                kind.upper(),
                f"{count:,}",
                f"{reading.seconds:.1f} s ({reading.processor:.1f} s)",
                f"×{reading.seconds / count / first:.2f}",
                f"{reading.peak / 1e6:.0f} MB (+{(reading.peak - reading.before) / 1e6:.0f})",
                f"{grouping.seconds:.1f} s ({grouping.processor:.1f} s)",
                f"{answering.seconds:.1f} s ({answering.processor:.1f} s)",
            ])  # fmt: skip
    print(machine())
    print_table(["File", "Rows", "Reading", "Per row", "Peak", "Grouping", "A later answer"], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, _LIMIT])
    parser.add_argument("--formats", nargs="+", choices=["csv", "xlsx"], default=["csv", "xlsx"])
    parser.add_argument("--tiktoken", action="store_true", help="load its vocabulary too")
    options = parser.parse_args()
    asyncio.run(main(options.rows, options.formats, options.tiktoken))
