"""Evaluate Handiwork with the model that the HANDIWORK_* settings name."""

import argparse
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

from . import errands, miniwob
from .errands import wide
from .product import serve
from .report import Result, table
from .runner import choose, evaluate
from .task import EvaluationError

SUITES = {"miniwob": miniwob.tasks, "errands": errands.tasks, "wide": wide.tasks}


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("write it like 1/4, counting from 1")
    return int(match[1]), int(match[2])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.evaluate", description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--suite", choices=SUITES)
    action.add_argument(
        "--report", nargs="+", type=Path, metavar="FILE", help="one table of earlier results"
    )
    add = parser.add_argument
    add("--seed", type=int, default=0, help="decides the draw, the episodes and the sites' data")
    add("--count", type=int, help="draw this many task types at random (default: all)")
    add("--only", nargs="+", default=[], metavar="TASK")
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="run every Nth task")
    add("--list", action="store_true", help="name the chosen tasks and run nothing")
    add("--out", type=Path, help="where to make the results' folder (default: the temporary one)")
    add("--command", default=os.environ.get("EVALUATE_COMMAND"), help="the `handiwork` to run")
    return parser


def _run(options: argparse.Namespace) -> list[Result]:
    known = SUITES[options.suite]()
    names = choose(known, options.seed, options.count, options.only, options.shard)
    if options.list:
        print(*names, sep="\n")
        return []
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    prefix = f"{options.suite}-seed{options.seed}-{options.shard[0]}of{options.shard[1]}-"
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=options.out)).absolute()
    home, path = folder / "home", folder / "results.jsonl"
    print(f"Writing {path}", file=sys.stderr)
    tasks = {name: known[name] for name in names}
    results: list[Result] = []
    with serve(options.command, home) as product, path.open("w", encoding="utf-8") as lines:
        for result in evaluate(product, options.suite, tasks, options.seed, home):
            results.append(result)
            print(result.model_dump_json(), file=lines, flush=True)
            progress = f"[{len(results)}/{len(names)}] {result.task} {result.verdict}"
            print(f"{progress}: {result.reason}", file=sys.stderr)
    return results


def _read(paths: list[Path]) -> list[Result]:
    try:
        lines = [line for path in paths for line in path.read_bytes().splitlines()]
        return sorted(map(Result.model_validate_json, lines), key=lambda r: (r.suite, r.task))
    except (OSError, ValueError) as error:
        raise EvaluationError(f"Cannot read the results: {error}") from None


def main() -> None:
    options = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers end too
    try:
        results = _read(options.report) if options.report else _run(options)
    except EvaluationError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. The results so far are kept.")
    if results:
        print(table(results))
    sys.exit(any(result.verdict in ("skipped", "error") for result in results))


if __name__ == "__main__":
    main()
