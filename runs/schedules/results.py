"""These functions find what a schedule's runs have made, under names that hold from run to run."""

from typing import Any

from ...domain.runs import Run
from ...domain.schedules import RESULT
from ...store.store import Store
from ..final_answer import final_answer


async def replay_report(store: Store, run: Run) -> dict[str, Any]:
    """Return what a replay reported of itself. It is empty for an errand."""
    answer = await final_answer(store, run)
    return (answer.replay if answer else None) or {}


async def dataset_names(store: Store, run: Run) -> dict[str, str]:
    """Return the run's dataset ids by each name: the id, the recipe's name for it, and `result`."""
    ids = {outline.id: outline.id for outline in await store.datasets.of_run(run.id)}
    named: dict[str, str] = (await replay_report(store, run)).get("datasets", {})
    last = {RESULT: [*(named or ids).values()][-1]} if named or ids else {}
    return {name.lower(): made for name, made in (ids | last | named).items()}


def is_same_errand(one: Run, other: Run) -> bool:
    """After an edit, a schedule's older runs may be about something else."""
    a, b = one.request, other.request
    if a.recipe:
        return (a.recipe, a.parameters) == (b.recipe, b.parameters)
    return not b.recipe and a.message == b.message
