"""Find the calls and the actions that there is no use in trying again."""

from collections import Counter
from collections.abc import Sequence

from ...domain.actions import Call
from ...prompts import compact_json
from ...tools.action import Action
from ..progress import outcome
from ..records import PastStep


def spent_calls(steps: Sequence[PastStep], seen: str, actions: Sequence[Action]) -> list[Call]:
    """Return the calls that gave the same result in two steps, with nothing changed since.

    `seen` is the fingerprint of the present observation. Another observation is a change. So are a
    wait, a person's answer, and a write that had not been tried before.
    """
    by_name = {action.name: action for action in actions}
    counts, calls, tried = Counter[tuple[str, str]](), dict[str, Call](), set[str]()
    for step in steps:
        if step.decision.seen != seen:
            counts.clear()
            continue
        given = set[tuple[str, str]]()
        for call, result in step.results:
            key, action = (
                compact_json([call.name, sorted(call.arguments.items())]),
                by_name.get(call.name),
            )
            if action is None or action.traits.effect == "ends" or result.overruled:
                continue
            waited = action.lets_time_pass or action.traits.effect == "asks"
            if waited or not (action.reads_only or result.error or key in tried):
                counts.clear()
                given.clear()
            if not waited:
                tried.add(key)
                calls[key] = call
                given.add((key, outcome(result)))
        counts.update(given)
    return [calls[key] for (key, _), count in counts.items() if count >= 2]


def dead_actions(steps: Sequence[PastStep], actions: Sequence[Action]) -> set[str]:
    """Name the actions whose service has failed them twice in a row."""
    failures = {action.name: 0 for action in actions if action.uses_a_service}
    for step in steps:
        for call, result in step.results:
            if call.name in failures:
                failures[call.name] = failures[call.name] + 1 if result.error else 0
    return {name for name, count in failures.items() if count >= 2}
