"""Time Handiwork's start, against another installed checkout if one is given.

    python -m benchmarks.startup [--against CHECKOUT] [--rounds 3] [help] [serve] [demo]

The two take turns in one run. Each figure is the median of the rounds.
"""

import argparse
import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

from .evaluate.servers import free_port, scratch
from .rig.server import machine, print_table

Times = Iterator[tuple[str, float]]


@contextmanager
def started(program: str, home: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("HANDIWORK_")}
    env |= {"HANDIWORK_HOME": str(home), "HANDIWORK_TIKTOKEN": "false"}
    env |= {"HANDIWORK_LOG_LEVEL": "error"}
    command = [program, *arguments]
    with subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def time_help(program: str, home: Path) -> Times:
    start = time.perf_counter()
    with started(program, home, "--help") as process:
        process.communicate()
    if process.returncode:
        sys.exit(f"{program} --help failed.")
    yield "`--help`", time.perf_counter() - start


def time_serve(program: str, home: Path) -> Times:
    """The first start makes the database. The API's answer shows when the routes have loaded."""
    for which in ("First start", "Restart"):
        port, start = free_port(), time.perf_counter()
        with started(program, home, "serve", "--port", str(port)) as process:
            for path in ("/healthz", "/api/v1/runs"):
                while not answers(port, path):
                    if process.poll() is not None:
                        sys.exit(f"{program} serve failed.")
                    time.sleep(0.01)
                yield f"{which} until `{path}`", time.perf_counter() - start


def answers(port: int, path: str) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False


def time_demo(program: str, home: Path) -> Times:
    """Each release has a demo of its own, but all begin with the same search and end in a chart."""
    start, seen = time.perf_counter(), defaultdict[str | None, list[float]](list)
    with started(program, home, "demo", "--json", "--language", "en") as process:
        for line in process.stdout or ():
            seen[json.loads(line).get("subType")].append(time.perf_counter() - start)
        if process.wait():
            sys.exit(f"{program} demo failed.")
    yield "`demo` until its first page", seen["execution_result"][0]
    yield "`demo` until its first dataset", seen["dataset"][0]
    yield "`demo` until its chart", seen["artifact"][-1]


PARTS = {"help": time_help, "serve": time_serve, "demo": time_demo}


def program_in(*folders: Path) -> str:
    found = shutil.which("handiwork", path=os.pathsep.join(map(str, folders)))
    return found or sys.exit(f"There is no handiwork command in {folders[0]}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    parser.add_argument("--against", type=Path, help="A checkout that has its own .venv.")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.rounds < 1 or set(options.parts) - PARTS.keys():
        parser.error(f"Give at least one round, and parts from among: {', '.join(PARTS)}.")
    programs = [program_in(Path(sys.executable).parent)]
    if options.against:
        venv = options.against.absolute() / ".venv"
        programs.append(program_in(venv / "bin", venv / "Scripts"))
    seconds: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in programs])
    for _ in range(options.rounds):
        for part in options.parts or PARTS:
            for side, program in enumerate(programs):
                with scratch() as home:
                    for name, taken in PARTS[part](program, home):
                        seconds[name][side].append(taken)
    rows = [["Seconds", "This checkout", *(["The other", "Ratio"] if options.against else [])]]
    for name, sides in seconds.items():
        own, *other = map(median, sides)
        rows.append([name, *(f"{n:.2f}" for n in (own, *other, *(own / o for o in other)))])
    print(machine())
    print_table(*rows)


if __name__ == "__main__":
    main()
