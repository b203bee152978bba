"""Choosing tasks, and running them one after another."""

import random
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import httpx

from .product import Product, Run
from .report import Result
from .task import EvaluationError, Missing, Task, Trial, Verdict


def choose(
    names: Collection[str],
    seed: int,
    count: int | None = None,
    only: Sequence[str] = (),
    shard: tuple[int, int] = (1, 1),
) -> list[str]:
    """The shards of one seed and count divide the same draw between them."""
    if unknown := [name for name in only if name not in names]:
        raise EvaluationError(f"No task is named {', '.join(unknown)}. `--list` shows the names.")
    chosen = sorted(set(only or names))
    if count is not None:
        if not 1 <= count <= len(chosen):
            raise EvaluationError(f"`--count` must be from 1 to {len(chosen)}.")
        chosen = sorted(random.Random(seed).sample(chosen, count))
    return chosen[shard[0] - 1 :: shard[1]]


def evaluate(
    product: Product, suite: str, tasks: Mapping[str, Task], seed: int, home: Path
) -> Iterator[Result]:
    calls = 0
    for name, task in tasks.items():
        found: dict[str, Any] = {}
        try:
            with task(seed) as trial:
                _attempt(product, trial, found)
        except Missing as error:
            found |= {"verdict": "skipped", "reason": str(error)}
        except (EvaluationError, httpx.HTTPError) as error:
            found |= {"verdict": "error", "reason": f"{type(error).__name__}: {error}"}
        if made := found.get("calls"):
            found["requests"] = (calls + 1, calls + made)
            calls += made
        yield Result(suite=suite, task=name, seed=seed, home=str(home), **found)


def _attempt(product: Product, trial: Trial, found: dict[str, Any]) -> None:
    """Fills in `found` as it goes, so that a judge that breaks loses nothing of the run."""
    started = time.monotonic()
    run = product.run(trial)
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
    if verdict.passed and trial.replay:
        verdict = _replay(product, run, trial.replay())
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
