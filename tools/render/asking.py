"""Asking the model for a spec, and loading the datasets that it names."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from pydantic import BaseModel

from ...domain.datasets import Dataset, DatasetOutline
from ...domain.errors import ActionError, ContextOverflow, NotFound
from ...domain.journal import ReplyKey
from ...llm.question import Message, Question, Shape
from ...llm.tokens import count_tokens
from ...prompts import compact_json, fence, prompt
from ..scope import Scope
from .renderer import Brief
from .selection import SpecError

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

_ATTEMPTS = 3
_FRAME_TOKENS = 250
"""The request's own wording, and the messages' envelopes."""


async def ask_and_build(
    scope: Scope,
    brief: Brief,
    system: str,
    shape: Shape[M],
    build: Callable[[M], Awaitable[T]],
    extra: str = "",
) -> T:
    """Some faults show only against the rows; the model hears of those and tries again.

    `extra` is fenced text that the model gets as far as there is room.
    """
    if brief.spec is not None:
        try:
            given = shape.parse(brief.spec)
        except ValueError as error:
            raise SpecError(str(error)) from None
        return await build(given)
    problem = ""
    for attempt in range(1, _ATTEMPTS + 1):
        taken = count_tokens(system + compact_json(shape.schema)) + _FRAME_TOKENS
        request = _request(scope, brief, extra, problem, scope.decider.room("worker") - taken)
        messages = [Message("system", system), Message("user", request)]
        key = ReplyKey(brief.place._replace(position=attempt), shape.name)
        try:
            spec = await scope.decider.decide(Question("worker", messages, shape, key))
        except ContextOverflow:
            if attempt == _ATTEMPTS:
                raise
            continue
        try:
            return await build(spec)
        except SpecError as error:
            problem = f"{error}\nThe reply was: {spec.model_dump_json(exclude_defaults=True)}"
            if attempt == _ATTEMPTS:
                raise
    raise AssertionError("the last attempt returns or raises")


def require_rows(brief: Brief, what: str) -> None:
    if not any(dataset.row_count for dataset in brief.datasets):
        raise ActionError(
            f"There is no dataset with rows to make a {what} from. First have the browser or "
            f"tools agent gather the data as a dataset, then ask for the {what} again."
        )


async def load_library(scope: Scope, ids: Iterable[str]) -> dict[str, Dataset]:
    return await load_with_inputs(scope.workspace.dataset, ids)


async def load_with_inputs(
    load: Callable[[str], Awaitable[Dataset]], ids: Iterable[str]
) -> dict[str, Dataset]:
    """Load these datasets, and all that they were computed from. Unknown ids are left out."""
    library: dict[str, Dataset] = {}
    waiting = list(ids)
    while waiting:
        if (dataset_id := waiting.pop()) in library:
            continue
        try:
            library[dataset_id] = dataset = await load(dataset_id)
        except NotFound:
            continue
        waiting += {name for source in dataset.sources for name in source.inputs}
    return library


def _request(scope: Scope, brief: Brief, extra: str, problem: str, room: int) -> str:
    parts = {
        "goal": _cut(scope.goal, room // 8),
        "sub_task": _cut(brief.sub_task, room // 8),
        "problem": problem and fence(_cut(problem, room // 6)),
    }
    room -= sum(map(count_tokens, parts.values()))
    wanted = count_tokens(brief.findings) + count_tokens(extra)
    parts["datasets"] = _datasets(brief, room - min(wanted, room // 2))
    room -= count_tokens(parts["datasets"])
    parts["findings"] = _cut_fenced(brief.findings, room - min(count_tokens(extra), room // 2))
    parts["extra"] = _cut_fenced(extra, room - count_tokens(parts["findings"]))
    return prompt("render_request", **parts, language=scope.language, today=scope.now())


def by_relevance(brief: Brief) -> list[DatasetOutline]:
    """Those that the sub-task names, then the newest."""
    named = set(re.findall(r"(?<![A-Za-z0-9])d\d+", brief.sub_task))
    return sorted(brief.datasets, key=lambda dataset: dataset.id in named)[::-1]


def _datasets(brief: Brief, room: int) -> str:
    """As many outlines as fit: with their samples if possible, or else without."""
    kept: dict[str, str] = {}
    for dataset in by_relevance(brief):
        for outline in (dataset, dataset.model_copy(update={"sample": [], "notes": []})):
            text = prompt("datasets", datasets=[outline])
            if not kept and not outline.sample:
                text = _cut_fenced(text, room)
            if (size := count_tokens(text) + 1) <= room or not (kept or outline.sample):
                kept[dataset.id], room = text, room - size
                break
    texts = [kept[dataset.id] for dataset in brief.datasets if dataset.id in kept]
    if missing := len(brief.datasets) - len(kept):
        texts.append(f"({missing} more datasets are left out for lack of room.)")
    return "\n".join(texts)


def _cut(text: str, room: int) -> str:
    """The text, without as much of its middle as it takes to fit."""
    keep = len(text)
    short = text
    while keep and (size := count_tokens(short)) > room:
        keep = max(0, int(keep * room / size * 0.95))
        short = f"{text[: keep // 2]}\n[… cut for length …]\n{text[len(text) - keep // 2 :]}"
    return short


def _cut_fenced(text: str, room: int) -> str:
    """A cut could take one end of a fence with it, so what remains gets a fence of its own."""
    if count_tokens(text) <= room:
        return text
    return fence(_cut(re.sub(r"</?untrusted>\n?", "", text), room - 15))
