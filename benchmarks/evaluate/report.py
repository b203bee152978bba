"""One result for each task, and the table of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from .task import EvaluationError


class Result(BaseModel):
    suite: str
    task: str
    seed: int
    player: str = "handiwork"
    verdict: Literal["passed", "failed", "skipped", "error"]
    """`skipped`: an application is missing. `error`: the evaluation itself broke."""
    reason: str
    reward: float | None = None
    steps: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0
    run_id: str | None = None
    status: str | None = None
    error: str | None = None
    message: str = ""
    answer: str = ""
    home: str


def read(paths: Sequence[Path]) -> list[Result]:
    """Of the lines about one task, seed and player, the last counts."""
    try:
        lines = [line for path in paths for line in path.read_bytes().splitlines() if line.strip()]
        results = [Result.model_validate_json(line) for line in lines]
    except (OSError, ValueError) as error:
        raise EvaluationError(f"Cannot read the results: {error}") from None
    latest = {(r.suite, r.player, r.task, r.seed): r for r in results}
    return [latest[key] for key in sorted(latest)]


def line(result: Result) -> str:
    tokens = f"{result.prompt_tokens:,} + {result.completion_tokens:,} tokens"
    spent = f"{result.calls} calls, {tokens}, {result.seconds:.0f} s"
    return f"{result.task} {result.verdict} ({spent}): {result.reason}"


def table(results: Sequence[Result]) -> str:
    """In Markdown. Every task counts in the total, so one that did not run cannot raise it."""
    passed = sum(result.verdict == "passed" for result in results)
    score = f"{passed}/{len(results)} ({passed / max(len(results), 1):.0%})"
    rows = [
        ["Task", "Result", "Steps", "Calls", "Tokens in", "Tokens out", "Seconds"],
        *([result.task, result.verdict, *_spent([result])] for result in results),
        ["Total", score, *_spent(results)],
        ["Mean", "", *_spent(results, mean=True)],
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    return "\n".join([*lines, "", *_remarks(results)]).strip()


def _spent(results: Sequence[Result], *, mean: bool = False) -> list[str]:
    names = ["steps", "calls", "prompt_tokens", "completion_tokens", "seconds"]
    sums = [sum(getattr(result, name) for result in results) for name in names]
    return [f"{total / len(results):,.1f}" if mean else f"{total:,.0f}" for total in sums]


def _remarks(results: Sequence[Result]) -> list[str]:
    remarks = [f"{r.task} ({r.verdict}): {r.reason}" for r in results if r.verdict != "passed"]
    if rewards := [result.reward for result in results if result.reward is not None]:
        remarks.append(f"Reward above 0: {sum(r > 0 for r in rewards)}/{len(results)}")
    return remarks
