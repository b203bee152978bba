"""Real servers under load: many runs, a heavy one among them, a long one, and two workers.

    python -m benchmarks.load [--small] [crowd] [delay] [workers] [endurance] [length]

The model is a script and the site is local, so the figures are Handiwork's own. Both share the
machine with the server, as do the listeners. The exit status is 1 if a check fails.
"""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import threading
import time
from contextlib import chdir
from itertools import pairwise
from typing import Any

import psutil

from handiwork.runs.tuning import prepare_for_load
from tests.support.cast import Cast, click, delegate
from tests.support.product import until

from .rig.bench import Heard, percentiles, warm_server
from .rig.cluster import workers
from .rig.delay import delay, delays

_STEPS_PER_TASK = 10
_FLAT = 1.25
"""The most that a ratio may be and still count as flat."""


async def crowd(runs: int, listeners: int) -> bool:
    """Every run has its page open, and every listener is attached, before any run goes on."""
    arrived, release = [], threading.Event()

    def hold(chat: Any) -> Any:
        arrived.append(chat)
        release.wait(300)
        return click("Count")(chat)

    async with warm_server(runs) as bench:
        idle, _ = await bench.idle_footprint()
        bench.model.script = Cast(browser=bench.script(hold, *[click("Count")] * 7))
        began = time.time()
        ids = [await bench.server.client.begin(agent="browser") for _ in range(runs)]
        heard = [Heard(ids[number % runs]) for number in range(listeners)]
        listening = asyncio.create_task(bench.listen(heard))
        await until(lambda: len(arrived) >= runs and all(heard), 300)
        print(f"crowd: every page was open after {time.time() - began:.0f} s", flush=True)
        busy, processes = bench.footprint()
        released = time.time()
        release.set()
        errors = await listening
        print(f"  all runs ended {time.time() - released:.0f} s after they were let go")
        passed = await bench.audit(heard, errors)
    print(f"  event delay at full speed: {percentiles(delays(heard, released, time.time()))}")
    print(f"  {(busy - idle) / runs:.0f} MB a run above {idle:.0f} MB idle; {processes} processes")
    return passed


async def endurance(runs: int) -> bool:
    async with warm_server(3) as bench:
        samples, finished, turns = [], 0, asyncio.Semaphore(3)

        async def one() -> None:
            async with turns:
                await bench.run()

        for target in (runs // 5, runs * 3 // 5, runs):
            await asyncio.gather(*(one() for _ in range(target - finished)))
            samples.append((target, *await bench.idle_footprint()))
            finished = target
    (_, memory, processes), (_, last_memory, last_processes) = samples[0], samples[-1]
    ratios = last_memory / memory, last_processes / processes
    print("endurance: memory ×{:.2f}, processes ×{:.2f}".format(*ratios))
    for sample in samples:
        print("  after {} runs: {:.0f} MB in {} processes".format(*sample))
    return max(ratios) <= _FLAT


async def length(short: int, long: int) -> bool:
    """A loop has at most 100 steps, so the planner hands these out ten at a time."""
    samples = []
    async with warm_server(1) as bench:
        for steps in (short, long):
            tasks = [delegate("browser", f"Part {n}", 16) for n in range(steps // _STEPS_PER_TASK)]
            script = bench.script(*[click("Count")] * (_STEPS_PER_TASK - 2))
            bench.model.script = Cast(planner=tasks, browser=script)
            before = bench.database_bytes()
            times = [e["timestamp"] for e in (await bench.run("auto")).of("execution_process")]
            if len(times) != steps:
                raise RuntimeError(f"The run took {len(times)} steps, not {steps}.")
            last = statistics.median(b - a for a, b in pairwise(times[-short:]))
            samples.append((steps, (bench.database_bytes() - before) / steps / 1024, last))
    size, pace = (samples[1][column] / samples[0][column] for column in (1, 2))
    print(f"length: database a step ×{size:.2f}, time a step ×{pace:.2f}")
    for steps, kilobytes, last in samples:
        print(f"  {steps} steps: {kilobytes:.1f} KB a step; median of the last {short}: {last} ms")
    return max(size, pace) <= _FLAT


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--small", action="store_true", help="only to see that it works")
    parser.add_argument("parts", nargs="*", help="by default all")
    arguments = parser.parse_args()
    parts = {
        "crowd": (crowd, (3, 30) if arguments.small else (50, 2000)),
        "delay": (delay, (3, 30, 20_000, 4) if arguments.small else (10, 400, 100_000, 15)),
        "workers": (workers, (2,) if arguments.small else (8,)),
        "endurance": (endurance, (10,) if arguments.small else (200,)),
        "length": (length, (20, 40) if arguments.small else (20, 200)),
    }
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no part is named {min(unknown)}")
    for name in [name for name in os.environ if name.startswith("HANDIWORK_")]:
        del os.environ[name]
    print(f"{os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    prepare_for_load()  # The listeners need open files here too.
    failed = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # away from any .env
        for name in arguments.parts or parts:
            part, sizes = parts[name]
            started = time.monotonic()
            if not asyncio.run(part(*sizes)):
                failed.append(name)
            print(f"  took {time.monotonic() - started:.0f} s", flush=True)
    print(f"FAILED: {', '.join(failed)}" if failed else "All checks passed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
