"""Choosing tasks, and running them."""

import random
import time
from collections.abc import Collection, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import httpx

from .limits import EPISODE_OVER, Limits
from .product import Product
from .task import EvaluationError, Missing, Player, Run, Task, Trial, Verdict


def choose(
    names: Collection[str],
    seed: int,
    count: int | None = None,
    only: Sequence[str] = (),
    shard: tuple[int, int] = (1, 1),
    first: int | None = None,
) -> list[str]:
    """A draw stays in the order drawn, so that its first tasks are a random draw too."""
    if unknown := [name for name in only if name not in names]:
        raise EvaluationError(f"No task is named {', '.join(unknown)}. `--list` shows the names.")
    chosen = sorted(set(only or names))
    if count is not None:
        if not 1 <= count <= len(chosen):
            raise EvaluationError(f"`--count` must be from 1 to {len(chosen)}.")
        chosen = random.Random(seed).sample(chosen, count)
    return chosen[:first][shard[0] - 1 :: shard[1]]


def evaluate(
    player: Player, tasks: Mapping[str, Task], seed: int, limits: Limits, jobs: int
) -> Generator[dict[str, Any], None, None]:
    """Yield what was found of each task, as it ends."""

    def play(name: str) -> dict[str, Any]:
        found: dict[str, Any] = {"task": name}
        try:
            with tasks[name](seed) as trial:
                _attempt(player, trial, limits, found)
        except Missing as error:
            found |= {"verdict": "skipped", "reason": str(error)}
        except (EvaluationError, httpx.HTTPError) as error:
            found |= {"verdict": "error", "reason": f"{type(error).__name__}: {error}"}
        return found

    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(play, name) for name in tasks]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        limits.interrupted.set()
        pool.shutdown()


def _attempt(player: Player, trial: Trial, limits: Limits, found: dict[str, Any]) -> None:
    """Fills in `found` as it goes, so that a judge that breaks loses nothing of the run."""
    started = time.monotonic()
    run = player.run(trial)
    found.update(
        seconds=round(time.monotonic() - started, 2),
        steps=run.steps,
        calls=run.usage["calls"],
        prompt_tokens=run.usage["promptTokens"],
        completion_tokens=run.usage["completionTokens"],
        run_id=run.id,
        status=run.outcome.status,
        error=run.error,
        message=trial.message,
        answer=run.outcome.answer,
    )
    verdict = trial.judge(run.outcome)
    stopped = None if run.stopped == EPISODE_OVER else run.stopped
    if cap := stopped or limits.passed_calls(run.usage["calls"]):
        verdict = Verdict(False, f"{cap}; {verdict.reason}", verdict.reward)
    if verdict.passed and trial.replay and isinstance(player, Product):
        verdict = _replay(player, run, trial.replay())
    found.update(
        verdict="passed" if verdict.passed else "failed",
        reason=verdict.reason + (f"; the run failed: {run.error}" if run.error else ""),
        reward=verdict.reward,
    )


def _replay(product: Product, run: Run, trial: Trial) -> Verdict:
    """The run was right. Its recipe must be so too, on other data and without a model."""
    again = product.replay(run, trial)
    if isinstance(again, str):
        return Verdict(False, f"the run was right, but is no recipe: {again}")
    verdict, calls = trial.judge(again.outcome), again.usage["calls"]
    reason = f"the run was right; in its replay, of {calls} model calls, {verdict.reason}"
    return Verdict(verdict.passed and not calls, reason)
