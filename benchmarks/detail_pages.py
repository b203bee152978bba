"""`for_each` over detail pages, against a plain loop and browser-use. See docs/rows.md."""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
import json
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NamedTuple

import psutil

from handiwork.domain.settings import Settings
from handiwork.tools.browser.finder import find_browser
from handiwork.tools.procedures.pacing import AT_ONCE
from tests.support.http import Site
from tests.support.model import ScriptedModel

from .evaluate.task import EvaluationError
from .rig.catalogue import FIELDS, Catalogue, facts
from .rig.installed import PEER
from .rig.launch import PLAIN_FLAGS
from .rig.peer import open_peer
from .rig.server import Server, machine, print_table, prompt_tokens, serve

_FEW = 30
_SHARES = (0.1, 0.25, 0.5, 0.75, 1)


class Sample(NamedTuple):
    pages: int
    """How many the site had sent."""
    server: int
    browser: int


@dataclass
class Measured:
    shop: Catalogue
    seconds: float
    memory: list[Sample]

    @property
    def pages(self) -> int:
        return len(self.shop.links)

    def seconds_for(self, pages: int) -> float:
        """Leave out the time between this page and the last. The start and the end count whole."""
        served = self.shop.served
        return self.seconds - (served[-1] - served[pages - self.pages - 1])

    def row(self) -> list[str]:
        counts = (self.pages, len(self.shop.chats), prompt_tokens(self.shop.chats))
        return [*(f"{count:,}" for count in counts), f"{self.seconds:.1f}"]

    def curve(self) -> list[list[str]]:
        """Give the peak so far at several points, since a tab's memory rises and falls."""
        reading = [each for each in self.memory if each.pages < len(self.shop.served)]
        spans = {
            f"{share * self.pages:,.0f} pages": [
                each for each in reading if each.pages <= share * self.pages
            ]
            for share in _SHARES
        } | {"the answer": self.memory}
        points = {name: Sample(*map(max, zip(*span, strict=True))) for name, span in spans.items()}
        return [
            ["Peak MB up to", *points],
            ["Server", *(f"{each.server / 2**20:.0f}" for each in points.values())],
            ["Browser and driver", *(f"{each.browser / 2**20:.0f}" for each in points.values())],
        ]


def _sample(server: psutil.Process, shop: Catalogue) -> Sample:
    """Where the system tells, a page that the browser's processes share counts once."""
    browser = 0
    for child in server.children(recursive=True):
        with suppress(psutil.Error):
            memory = child.memory_full_info()
            browser += getattr(memory, "pss", memory.uss)
    return Sample(len(shop.served), server.memory_info().rss, browser)


async def ours(server: Server, shop: Catalogue) -> Measured:
    """Time the whole run, from the request to the answer, and check every cell."""
    server.model.script = shop
    upload = await server.client.post("/api/v1/files", files={"file": ("lamps.csv", shop.csv())})
    memory = [_sample(server.process, shop)]
    started = looked = time.perf_counter()
    run = asyncio.create_task(server.run("Read each page.", "auto", files=[upload.json()["id"]]))
    while not run.done():
        # Measuring the browser takes processor time, so that is done less often.
        if time.perf_counter() > looked + 5:
            looked = time.perf_counter()
            memory.append(await asyncio.to_thread(_sample, server.process, shop))
        memory.append(
            Sample(len(shop.served), server.process.memory_info().rss, memory[-1].browser)
        )
        await asyncio.wait([run], timeout=0.2)
    seconds, run_id = time.perf_counter() - started, run.result().run_id
    result = (await server.client.detail(run_id))["datasets"][-1]["id"]
    receipts = (await server.client.dataset(run_id, result))["receipts"]
    read = [[text for _, text, _ in row[2:-2]] for row in receipts]
    if read != [[facts(n)[name] for name in FIELDS] for n in range(len(shop.links))]:
        raise EvaluationError("Handiwork read a cell wrongly.")
    return Measured(shop, seconds, memory)


async def plain_loop(browser: str, shop: Catalogue) -> float:
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "benchmarks.rig.plain_loop", stdin=pipe, stdout=pipe
    )
    job = {"browser": browser, "arguments": PLAIN_FLAGS, "tabs": AT_ONCE, "links": shop.links}
    result = json.loads((await child.communicate(json.dumps(job).encode()))[0])
    if len({cells[2] for cells in result["found"]}) != len(shop.links):
        raise EvaluationError("The plain loop missed a page.")
    return result["seconds"]


async def peer_row(browser: str, model: ScriptedModel, shop: Catalogue) -> list[str]:
    model.script = shop
    async with open_peer(model.base_url, browser) as peer:
        await peer(shop)
    if shop.read != list(range(_FEW)):
        raise EvaluationError(f"browser-use showed its model the pages {shop.read}.")
    return [PEER.replace("==", " "), str(len(shop.chats)), f"{prompt_tokens(shop.chats):,}"]


async def measure(pages: int, most: int, latencies: list[int], *, with_peer: bool) -> None:
    browser = await find_browser(Settings())
    with closing(Site()) as site, closing(ScriptedModel()) as model:
        async with serve(model) as server:
            few = await ours(server, Catalogue(site, _FEW, 0))  # It also starts the browser.
            times = [["The site takes", "Handiwork", "Playwright loop", "Ratio (at most 1.5)"]]
            runs: list[Measured] = []
            for latency in latencies:
                plain = await plain_loop(browser, Catalogue(site, pages, latency / 1000))
                print(f"The Playwright loop took {plain:.1f} s.", file=sys.stderr)
                length = pages if runs else max(pages, most)
                runs.append(await ours(server, Catalogue(site, length, latency / 1000)))
                own = runs[-1].seconds_for(pages)
                times.append(
                    [f"{latency} ms", f"{own:.1f} s", f"{plain:.1f} s", f"{own / plain:.2f}"]
                )
        print(f"{pages:,} pages in {AT_ONCE} tabs:\n")
        print_table(*times)
        print_table(["Pages", "Calls", "Prompt tokens", "Seconds"], few.row(), runs[0].row())
        tokens = prompt_tokens(runs[0].shop.chats) / prompt_tokens(few.shop.chats)
        print(f"Tokens against {_FEW} pages: {tokens:.2f} (at most 1.2)\n")
        print_table(*runs[0].curve())
        if with_peer:
            theirs = await peer_row(browser, model, Catalogue(site, _FEW, 0))
            print_table(
                [f"{_FEW} pages", "Calls", "Prompt tokens"], ["Handiwork", *few.row()[1:3]], theirs
            )
    print(f"Every cell was right. {machine()}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detail_pages", description=__doc__)
    add = parser.add_argument
    add("--pages", type=int, default=1000, help="how many pages are timed")
    add("--most", type=int, default=10_000, help="how far the first run goes on, for its memory")
    add("--latency", type=int, nargs="+", default=[0], help="the site's milliseconds a page")
    add("--no-peer", action="store_true", help="leave out browser-use")
    given = parser.parse_args()
    try:
        asyncio.run(measure(given.pages, given.most, given.latency, with_peer=not given.no_peer))
    except EvaluationError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
