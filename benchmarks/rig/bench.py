"""A warm server with a scripted model and a small site, for the parts of `benchmarks.load`."""

import asyncio
import sqlite3
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tests.support.cast import Cast, click, done, go
from tests.support.http import Site
from tests.support.model import ScriptedModel
from tests.support.product import Client, Events, ServerProcess, environment

PAGE = "<p id=n>0</p><button onclick='n.innerText++'>Count</button>"
SETTINGS = {"log_level": "warning", "tiktoken": "false", "approvals": "never", "browser_path": ""}


class Heard(Events):
    """These are one listener's events, with the time at which each arrived."""

    def __init__(self, run_id: str) -> None:
        super().__init__()
        self.followed = run_id
        self.times: list[float] = []

    def append(self, event: Any) -> None:
        self.times.append(time.time())
        super().append(event)


class Bench(NamedTuple):
    server: ServerProcess
    model: ScriptedModel
    site: Site
    home: Path

    def script(self, *middle: Any) -> list[Any]:
        return [go(self.site.url), *middle, done()]

    async def run(self, agent: str = "browser") -> Events:
        events = await self.server.client.run(agent=agent, maxStep=100)
        if events.status != "completed":
            raise RuntimeError(f"A run ended as {events.status}: {events[-2]['content']}")
        self.model.chats.clear()
        return events

    async def listen(self, heard: Sequence[Heard]) -> int:
        """Follow each one's run to its end, and return how many listeners met an error."""
        async with AsyncExitStack() as stack:
            clients = {
                run: await stack.enter_async_context(Client(self.server.port))
                for run in {each.followed for each in heard}
            }
            streams = (
                clients[each.followed].events(f"/api/v1/runs/{each.followed}/events", into=each)
                for each in heard
            )
            results = await asyncio.gather(*streams, return_exceptions=True)
        return sum(isinstance(result, Exception) for result in results)

    async def audit(self, heard: Sequence[Heard], errors: int) -> bool:
        """Say whether every run completed, and every listener got exactly its run's log."""
        runs = {each.followed for each in heard}
        logs = {run: await self.server.client.follow(run) for run in runs}
        completed = sum(log.status == "completed" for log in logs.values())
        wrong = sum(
            got != logs[got.followed] or [e["seq"] for e in got] != list(range(1, len(got) + 1))
            for got in heard
        )
        failed = sum(e["data"].get("error") is True for log in logs.values() for e in log)
        print(f"  {completed} of {len(runs)} browser runs completed; {failed} actions failed")
        print(f"  {len(heard):,} listeners got {sum(map(len, heard)):,} events")
        print(f"  {errors} errors; {wrong} listeners lost or repeated an event")
        return (completed, failed, errors, wrong) == (len(runs), 0, 0, 0)

    def footprint(self) -> tuple[float, int]:
        """Megabytes and processes, browser included. On Linux a shared page counts once."""
        server = psutil.Process(self.server.pid)
        sizes = []
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                sizes.append(getattr(memory, "pss", memory.uss))
        return sum(sizes) / 2**20, len(sizes)

    async def idle_footprint(self) -> tuple[float, int]:
        await asyncio.sleep(3)  # a closed tab's process takes a moment to go
        return self.footprint()

    def database_bytes(self) -> int:
        total = 0
        for path in self.home.glob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database:
                pages, size = (
                    database.execute(f"PRAGMA {name}").fetchone()[0]
                    for name in ("page_count", "page_size")
                )
                total += pages * size
        return total


@asynccontextmanager
async def warm_server(concurrent: int) -> AsyncIterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as home,
        closing(ScriptedModel()) as model,
        closing(Site({"/": PAGE})) as site,
    ):
        settings = {"home": home, "max_concurrent_runs": concurrent, **SETTINGS}
        server = ServerProcess(environment(model, **settings))
        try:
            await server.start()
            bench = Bench(server, model, site, Path(home))
            model.script = Cast(browser=bench.script(click("Count")))
            await bench.run()
            yield bench
        finally:
            await server.client.aclose()
            server.stop()


def percentiles(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    figures = (1000 * each for each in (cuts[49], cuts[98], max(seconds)))
    return "median {:,.0f} ms, 99th percentile {:,.0f} ms, longest {:,.0f} ms".format(*figures)
