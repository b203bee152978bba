"""A loop's past steps as messages: append-only text, condensed only when it no longer fits."""

from collections.abc import Sequence
from typing import Any

from ..llm.question import Message
from ..prompts import compact_json, prompt
from .budget import clip, tokens
from .records import PastStep, element_name

# Steps are condensed this many at a time, so that the prompt's prefix rarely changes.
_FOLD = 6


def conversation(
    system: str, task: str, steps: Sequence[PastStep], now: Message, room: int
) -> list[Message]:
    """Build the messages. The task and the latest step, which holds the memory, always stay."""
    room -= tokens(system) + tokens(task)
    present = clip(now.text, max(room * 2 // 3, 300))
    room = max(room - tokens(present), 300)
    turns = [(step.reply, _results(step)) for step in steps]
    sizes = [tokens(reply) + tokens(results) + 10 for reply, results in turns]
    folded = 0
    if sum(sizes) > room:
        last = len(turns) - 1
        starts = (n for n in range(_FOLD, last, _FOLD) if sum(sizes[n:]) <= room * 3 // 4)
        folded = next(starts, last)
        task += "\n\n" + _digest(steps[:folded], room // 4) if folded else ""
        reply, results = turns[-1]
        turns[-1] = reply, clip(results, max(room * 3 // 4 - tokens(reply), 200))
    messages = [Message("system", system), Message("user", task)]
    for step, (reply, results) in zip(steps[folded:], turns[folded:], strict=True):
        messages += [Message("assistant", reply, retold=_retold(step)), Message("user", results)]
    messages[-1] = Message("user", f"{messages[-1].text}\n\n{present}", now.image)
    return messages


def _retold(step: PastStep) -> str:
    def told(name: str, value: Any) -> str:
        is_named = name == "index" and isinstance(value, int) and value in step.labels
        return compact_json(element_name(step.labels[value], value) if is_named else value)

    calls = (
        f"{call.name}({', '.join(told(*each) for each in call.arguments.items())})"
        for call, _ in step.results
    )
    return (
        f"In step {step.number} you did: {', '.join(calls)}. {step.decision.thought.memory}".strip()
    )


def _results(step: PastStep) -> str:
    lines = [
        f"{call.name}{' FAILED' if result.error else ''}: {result.shown}"
        for call, result in step.results
    ]
    if dropped := len(step.decision.calls) - len(step.results):
        lines.append(prompt("dropped", count=dropped))
    return "\n".join(lines)


def _digest(steps: Sequence[PastStep], budget: int) -> str:
    """Condense each of the newest steps that fit into one line."""
    lines: list[str] = []
    for step in reversed(steps):
        done = (
            f"{call.name} {compact_json(call.arguments)[:80]} → "
            f"{'FAILED ' * result.error}{' '.join(result.text.split())[:100]} "
            f"{' '.join(result.datasets)}"
            for call, result in step.results
        )
        line = f"{step.number}. {'; '.join(done)}"
        if (budget := budget - tokens(line) - 1) < 50:
            break
        lines.append(line)
    return prompt("condensed", lines=lines[::-1], count=len(steps))
