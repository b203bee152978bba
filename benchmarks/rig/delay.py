"""How late the events of ordinary runs arrive, with and without a heavy run beside them."""

import asyncio
import random
import re
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from tests.support.cast import Cast, click, done, go, step
from tests.support.product import until

from ..sheets import saved
from .bench import Bench, Heard, percentiles, warm_server

_QUERY = "SELECT * FROM d1 WHERE Quantity > 24 ORDER BY Amount DESC"
_THINKING_SECONDS = (1, 2)
_REPLIED = re.compile(r"Replied at (\d+)ms")


def delays(heard: Sequence[Heard], start: float, end: float) -> list[float]:
    """Return the seconds from each event's time stamp until each listener had it."""
    stamped = ((event["timestamp"] / 1000, arrived) for event, arrived in _arrivals(heard))
    return [arrived - at for at, arrived in stamped if start <= at < end]


def _since_replies(heard: Sequence[Heard], start: float, end: float) -> list[float]:
    """A stall before an event is stamped shows only from the model's reply that it reports."""
    found = ((_REPLIED.search(event["content"]), arrived) for event, arrived in _arrivals(heard))
    stamped = ((int(match[1]) / 1000, arrived) for match, arrived in found if match)
    return [arrived - at for at, arrived in stamped if start <= at < end]


def _arrivals(heard: Sequence[Heard]) -> Iterator[tuple[Any, float]]:
    for listener in heard:
        yield from zip(listener, listener.times, strict=True)


async def _heavy(bench: Bench, table: bytes, rows: int) -> None:
    client, began = bench.server.client, time.monotonic()
    upload = await client.post("/api/v1/files", files={"file": ("orders.csv", table)})
    events = await client.run(agent="tools", files=[upload.json()["id"]])
    whole, queried = (d["rowCount"] for d in (await client.detail(events.run_id))["datasets"])
    if (events.status, whole) != ("completed", rows):
        raise RuntimeError(f"The heavy run ended as {events.status}, with {whole} rows.")
    book = (await client.get(f"/api/v1/runs/{events.run_id}/datasets/d2/export")).raise_for_status()
    print(
        f"delay: the heavy run read {whole:,} rows, queried {queried:,} and exported them as "
        f"{len(book.content) / 1e6:.1f} MB of XLSX, in {time.monotonic() - began:.0f} s"
    )


async def delay(runs: int, listeners: int, rows: int, quiet_seconds: int) -> bool:
    """The same runs and listeners are timed alone, and then for as long as the heavy run lasts."""
    table, draw, over = saved(rows, "csv"), random.Random(1), threading.Event()

    def browse(chat: Any) -> Any:
        if "Count" not in chat.last:
            return step(go(bench.site.url))
        if over.wait(draw.uniform(*_THINKING_SECONDS)):
            return step(done())
        return step(click("Count")(chat), thinking=f"Replied at {time.time() * 1000:.0f}ms")

    async with warm_server(runs + 1) as bench:
        bench.model.script = Cast(browser=browse, worker=[{"query": {"sql": _QUERY}}, done()])
        ids = [await bench.server.client.begin(agent="browser", maxStep=100) for _ in range(runs)]
        heard = [Heard(ids[number % runs]) for number in range(listeners)]
        listening = asyncio.create_task(bench.listen(heard))
        await until(lambda: all(len(each.of("execution_process")) > 1 for each in heard))
        start = time.time()
        await asyncio.sleep(quiet_seconds)
        middle = time.time()
        try:
            await _heavy(bench, table, rows)
        finally:
            end = time.time()
            over.set()
        passed = await bench.audit(heard, await listening)
    for name, measure in (("from the event's stamp", delays), ("from the reply", _since_replies)):
        print(f"  {name}, alone: {percentiles(measure(heard, start, middle))}")
        print(f"  {name}, with the heavy run: {percentiles(measure(heard, middle, end))}")
    return passed
