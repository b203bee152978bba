"""Short everyday errands for the `auto` profile, on a tiny site and small attached files."""

import random
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..task import Outcome, Task, Trial, Verdict
from .errands import ERRANDS, Errand
from .site import Site

_WORDINGS = 3


def tasks() -> dict[str, Task]:
    named = {make.__name__.replace("_", "-"): make for make in ERRANDS}
    return {name: partial(_trial, name, make) for name, make in named.items()}


def wording(name: str, seed: int) -> str:
    """Each set has a file of its own, so that one can tune on a set without seeing the others."""
    path = Path(__file__).with_name("wordings") / f"{(seed - 1) % _WORDINGS + 1}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))[name]


@contextmanager
def _trial(name: str, make: Callable[[random.Random, Site], Errand], seed: int) -> Iterator[Trial]:
    site = Site()
    errand = make(random.Random(f"{name} {seed}"), site)

    def judge(outcome: Outcome) -> Verdict:
        verdict = errand.judge(outcome)
        if outcome.status == "completed":
            return verdict
        return Verdict(False, f"the run ended as {outcome.status}; {verdict.reason}")

    with site.serve() as url:
        message = wording(name, seed).format(url=url, **errand.words)
        yield Trial(message, judge, "auto", files=errand.files)
