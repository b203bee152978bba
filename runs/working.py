"""Which nodes of the graph a run stands in, as its checkpoints say."""

import asyncio
from collections.abc import Iterator
from functools import cache

from langgraph.types import StateSnapshot

from ..graph.main import build_graph
from ..store.checkpoints import open_checkpoints
from ..store.store import Store

_graph = cache(build_graph)


async def working_nodes(store: Store, run_id: str) -> list[list[str]]:
    """Return a path for each branch, from the outer graph's node to the innermost one."""
    graph = await asyncio.to_thread(_graph)
    async with open_checkpoints(store.database.url) as checkpoints:
        reader = graph.copy({"checkpointer": checkpoints})
        state = await reader.aget_state({"configurable": {"thread_id": run_id}}, subgraphs=True)
    return [*_paths(state)]


def _paths(state: StateSnapshot) -> Iterator[list[str]]:
    for task in state.tasks:
        if task.result is None:
            inner = [*_paths(task.state)] if isinstance(task.state, StateSnapshot) else []
            yield from ([task.name, *path] for path in inner or [[]])
