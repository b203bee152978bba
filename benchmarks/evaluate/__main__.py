"""Evaluate Handiwork with the model that the HANDIWORK_* settings name."""

import argparse
import os
import re
import signal
import sys
import tempfile
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from . import errands, everyday, miniwob, report
from .errands import wide
from .limits import Limits
from .product import serve
from .report import Result
from .runner import choose, evaluate
from .task import EvaluationError, Player

SUITES = {
    "everyday": everyday.tasks,
    "miniwob": miniwob.tasks,
    "errands": errands.tasks,
    "wide": wide.tasks,
}


def _whole(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("write a whole number, from 1")
    return int(text)


def _minutes(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or not float(text):
        raise argparse.ArgumentTypeError("write a number above 0, like 7.5")
    return float(text)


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
    add("--first", type=_whole, metavar="K", help="take only the first K tasks of the draw")
    add("--only", nargs="+", default=[], metavar="TASK")
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="run every Nth task")
    add("--list", action="store_true", help="name the chosen tasks and run nothing")
    add("--player", choices=["handiwork", "browser-use"], default="handiwork")
    add("--max-steps", type=_whole, metavar="N", help="the steps that the agent is given")
    add("--max-calls", type=_whole, metavar="N", help="stop and fail a task at more model calls")
    add("--max-minutes", type=_minutes, metavar="M", help="stop and fail a task after this long")
    add("--end-early", action="store_true", help="stop a run as soon as its episode is over")
    add("--jobs", type=_whole, default=1, metavar="N", help="run this many tasks at once")
    add(
        "--results", type=Path, metavar="FILE", help="append here, and skip the tasks it has judged"
    )
    add("--out", type=Path, help="where to make the results' folder (default: the temporary one)")
    add("--command", default=os.environ.get("EVALUATE_COMMAND"), help="the `handiwork` to run")
    return parser


def _player(
    options: argparse.Namespace, folder: Path, limits: Limits
) -> AbstractContextManager[Player]:
    if options.player == "handiwork":
        return serve(options.command, folder / "home", limits)
    from .peer import Peer  # which imports the product

    return nullcontext(Peer(folder, limits))


def _run(options: argparse.Namespace) -> list[Result]:
    if options.suite != "miniwob" and (options.end_early or options.player != "handiwork"):
        raise EvaluationError("`--end-early` and `--player browser-use` need `--suite miniwob`.")
    known = SUITES[options.suite]()
    names = choose(known, options.seed, options.count, options.only, options.shard, options.first)
    if options.list:
        print(*names, sep="\n")
        return []
    common = {"suite": options.suite, "seed": options.seed, "player": options.player}
    earlier = report.read([options.results]) if options.results and options.results.exists() else []
    results = {
        result.task: result
        for result in earlier
        if result.task in names
        and result.model_dump(include=set(common)) == common
        and result.verdict in ("passed", "failed")
    }
    if tasks := {name: known[name] for name in names if name not in results}:
        folder = _new_folder(options)
        path: Path = options.results or folder / "results.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        print(f"Writing {path}, and logs in {folder}", file=sys.stderr)
        limits = Limits(
            options.max_steps, options.max_calls, options.max_minutes, options.end_early
        )
        with (
            path.open("a", encoding="utf-8") as lines,
            _player(options, folder, limits) as player,
            closing(evaluate(player, tasks, options.seed, limits, options.jobs)) as findings,
        ):
            for found in findings:
                result = results[found["task"]] = Result(
                    home=str(folder / "home"), **common, **found
                )
                print(result.model_dump_json(), file=lines, flush=True)
                print(f"[{len(results)}/{len(names)}] {report.line(result)}", file=sys.stderr)
    return [results[name] for name in sorted(results)]


def _new_folder(options: argparse.Namespace) -> Path:
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    prefix = f"{options.suite}-seed{options.seed}-{options.shard[0]}of{options.shard[1]}-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=options.out)).absolute()


def main() -> None:
    options = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers end too
    try:
        results = report.read(options.report) if options.report else _run(options)
    except EvaluationError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. The results so far are kept.")
    if results:
        print(report.table(results))
    sys.exit(any(result.verdict in ("skipped", "error") for result in results))


if __name__ == "__main__":
    main()
