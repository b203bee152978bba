"""`for_each` over detail pages, against a plain loop and browser-use. See docs/rows.md."""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
import json
import sys
import time
from contextlib import closing
from dataclasses import dataclass

from handiwork.domain.settings import Settings
from handiwork.tools.browser.finder import find_browser
from handiwork.tools.procedures.pacing import AT_ONCE
from tests.support.http import Site
from tests.support.model import ScriptedModel

from .evaluate.task import EvaluationError
from .rig.catalogue import FIELDS, Catalogue, facts
from .rig.installed import PEER
from .rig.peer import open_peer
from .rig.server import Server, machine, print_table, prompt_tokens, serve

_FEW = 30
_LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",  # as Handiwork does
]


@dataclass
class Measured:
    pages: int
    calls: int
    tokens: int
    seconds: float
    memory: list[int]
    """The server's resident memory, five times a second."""

    def row(self) -> list[str]:
        quarters = [self.memory[len(self.memory) * n // 4] for n in (1, 2, 3)]
        megabytes = [f"{size / 2**20:.0f}" for size in (*quarters, max(self.memory))]
        counts = [f"{figure:,.0f}" for figure in (self.pages, self.calls, self.tokens)]
        return [*counts, f"{self.seconds:.1f}", ", ".join(megabytes[:3]), megabytes[3]]


async def ours(server: Server, shop: Catalogue) -> Measured:
    """Time the whole run, from the request to the answer, and check every cell."""
    server.model.script = shop
    upload = await server.client.post("/api/v1/files", files={"file": ("lamps.csv", shop.csv())})
    started, memory = time.perf_counter(), []
    run = asyncio.create_task(server.run("Read each page.", "auto", files=[upload.json()["id"]]))
    while not run.done():
        memory.append(server.process.memory_info().rss)
        await asyncio.wait([run], timeout=0.2)
    seconds, run_id = time.perf_counter() - started, run.result().run_id
    result = (await server.client.detail(run_id))["datasets"][-1]["id"]
    receipts = (await server.client.dataset(run_id, result))["receipts"]
    read = [[text for _, text, _ in row[2:-2]] for row in receipts]
    if read != [[facts(n)[name] for name in FIELDS] for n in range(len(shop.links))]:
        raise EvaluationError("Handiwork read a cell wrongly.")
    return Measured(len(read), len(shop.chats), prompt_tokens(shop.chats), seconds, memory)


async def plain_loop(browser: str, shop: Catalogue) -> float:
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "benchmarks.rig.plain_loop", stdin=pipe, stdout=pipe
    )
    job = {"browser": browser, "arguments": _LOOPBACK_ONLY, "tabs": AT_ONCE, "links": shop.links}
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
            runs = [await ours(server, Catalogue(site, _FEW, 0))]  # It also starts the browser.
            times = [["The site takes", "Handiwork", "Playwright loop", "Ratio (at most 1.5)"]]
            for latency in latencies:
                shop = Catalogue(site, pages, latency / 1000)
                plain, run = await plain_loop(browser, shop), await ours(server, shop)
                seconds = [f"{each:.1f} s" for each in (run.seconds, plain)]
                times.append([f"{latency} ms", *seconds, f"{run.seconds / plain:.2f}"])
                runs += [run] * (len(runs) == 1)
            runs += [await ours(server, Catalogue(site, most, 0))] if most else []
        print(f"{pages:,} pages in {AT_ONCE} tabs:\n")
        print_table(*times)
        head = ["Pages", "Calls", "Prompt tokens", "Seconds", "MB at ¼, ½, ¾", "Peak MB"]
        print_table(head, *(run.row() for run in runs))
        print(f"Tokens against {_FEW} pages: {runs[1].tokens / runs[0].tokens:.2f} (at most 1.2)\n")
        if with_peer:
            own = ["Handiwork", str(runs[0].calls), f"{runs[0].tokens:,}"]
            theirs = await peer_row(browser, model, Catalogue(site, _FEW, 0))
            print_table([f"{_FEW} pages", "Calls", "Prompt tokens"], own, theirs)
    print(f"Every cell was right. {machine()}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detail_pages", description=__doc__)
    add = parser.add_argument
    add("--pages", type=int, default=1000, help="how many pages are timed")
    add("--most", type=int, default=10_000, help="how many pages memory is watched for; 0 for none")
    add("--latency", type=int, nargs="+", default=[0, 200], help="the site's milliseconds a page")
    add("--no-peer", action="store_true", help="leave out browser-use")
    given = parser.parse_args()
    try:
        asyncio.run(measure(given.pages, given.most, given.latency, with_peer=not given.no_peer))
    except EvaluationError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
