"""Time and tokens per step, against browser-use. docs/benchmarks.md has the method."""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import argparse
import asyncio
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mean, median

from handiwork.domain.settings import Settings
from handiwork.tools.browser.finder import find_browser
from tests.support.http import Site
from tests.support.model import ScriptedModel
from tests.support.product import Events

from .evaluate.task import EvaluationError
from .rig.errand import KINDS, Errand
from .rig.floor import open_floor
from .rig.installed import PEER
from .rig.peer import open_peer
from .rig.server import fixed_tokens, machine, print_table, prompt_tokens, serve

_PAGES = {"Small page": (0, 10), "1,000-row table": (1000, 30)}
"""Rows, and how many times faster a step is meant to be."""
_OURS, _THEIRS, _FLOOR = "Handiwork", PEER.replace("==", " "), "Bare DevTools"
_PHASES = ("Taking the reply", "Checking, acting and waiting", "Observing and asking")


@dataclass
class Results:
    errands: dict[tuple[str, str], list[Errand]] = field(default_factory=lambda: defaultdict(list))
    """By page and agent."""
    events: dict[Errand, Events] = field(default_factory=dict)
    """Of Handiwork's errands."""


async def measure(rounds: int, parcels: int, *, with_peer: bool) -> Results:
    results, browser = Results(), await find_browser(Settings())
    async with AsyncExitStack() as stack:
        site = stack.enter_context(closing(Site()))
        model = stack.enter_context(closing(ScriptedModel()))
        server = await stack.enter_async_context(serve(model))

        async def ours(errand: Errand) -> str:
            events = await server.run(errand.task, "browser", maxStep=errand.max_steps)
            results.events[errand] = events
            return events.answer

        agents: list[tuple[str, Callable[[Errand], Awaitable[str]]]] = [
            (_OURS, ours),
            (_FLOOR, await stack.enter_async_context(open_floor(browser))),
        ]
        if with_peer:
            peer = await stack.enter_async_context(open_peer(model.base_url, browser))
            # It starts first, or its imports would take the processor from another's steps.
            agents.insert(0, (_THEIRS, peer))
        for number in range(1, rounds + 1):
            for page, (rows, _) in _PAGES.items():
                for name, run in agents:
                    print(f"Round {number}: {page}, {name}", file=sys.stderr)
                    errand = model.script = Errand(site, rows, parcels)
                    errand.verify(name, await run(errand))
                    results.errands[page, name].append(errand)
            agents.reverse()
    return results


def by_kind(errands: Iterable[Sequence[float]]) -> list[float]:
    """Turn the seconds of every step into each kind's median in milliseconds, and their mean."""
    steps = [seconds for errand in errands for seconds in errand]
    medians = [1000 * median(steps[kind :: len(KINDS)]) for kind in range(len(KINDS))]
    return [*medians, mean(medians)]


def phases(errand: Errand, events: Events) -> list[list[float]]:
    """Split each step where its decision and its action's result were stored, phase by phase."""
    # Before the timed steps, the page may have been opened. After them, the agent is done.
    decided, acted = (
        [event["timestamp"] / 1000 for event in events.of(kind)][-len(errand.arrivals) :]
        for kind in ("execution_process", "execution_result")
    )
    moments = [errand.arrivals[:-1], decided[:-1], acted[:-1], errand.arrivals[1:]]
    return [[end - start for start, end in zip(*pair, strict=True)] for pair in pairwise(moments)]


def report_times(results: Results, names: list[str]) -> None:
    labels = [*(f"a step that {kind}" for kind in KINDS), "time per step"]
    rows = [["", *names, *["Ratio", "Target"] * (_THEIRS in names)]]
    profile = [["Handiwork's profile", *_PHASES]]
    for page, (_, target) in _PAGES.items():
        times = {name: by_kind(map(Errand.seconds, results.errands[page, name])) for name in names}
        split = [phases(errand, results.events[errand]) for errand in results.errands[page, _OURS]]
        parts = [by_kind(phase) for phase in zip(*split, strict=True)]
        for n, label in enumerate(labels):
            rows.append([f"{page}: {label}", *(f"{times[name][n]:,.0f} ms" for name in names)])
            if _THEIRS in names:
                rows[-1].append(f"{times[_THEIRS][n] / times[_OURS][n]:.1f}×")
                rows[-1].append(f"at least {target}×" * (n == len(KINDS)))
            profile.append([f"{page}: {label}", *(f"{part[n]:.0f} ms" for part in parts)])
    print_table(*rows)
    print_table(*profile)


def report_tokens(results: Results) -> None:
    def counts(page: str, label: str, of: Callable[[Errand], int], target: str) -> list[str]:
        ours, theirs = (median(map(of, results.errands[page, name])) for name in (_OURS, _THEIRS))
        return [label, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}", target]

    spent = [
        counts(page, f"{page}: the errand", lambda e: prompt_tokens(e.chats), "at most 0.7")
        for page in _PAGES
    ]
    fixed = counts(
        "Small page",
        "System prompt and schema",
        lambda e: fixed_tokens(e.chats[0]),
        "at most 2,200",
    )
    print_table(["Prompt tokens", _OURS, _THEIRS, "Ratio", "Target"], *spent, fixed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.steps", description=__doc__)
    parser.add_argument("--rounds", type=int, choices=range(1, 21), default=2, metavar="N")
    parser.add_argument("--parcels", type=int, choices=range(1, 11), default=3, metavar="N")
    parser.add_argument("--no-peer", action="store_true", help="leave out browser-use")
    options = parser.parse_args()
    with_peer = not options.no_peer
    try:
        results = asyncio.run(measure(options.rounds, options.parcels, with_peer=with_peer))
    except EvaluationError as error:
        sys.exit(str(error))
    report_times(results, [_FLOOR, _OURS, *[_THEIRS] * with_peer])
    if with_peer:
        report_tokens(results)
    print(f"The site saw every step of every errand. {machine()}.")


if __name__ == "__main__":
    main()
