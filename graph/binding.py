"""Hands each node the run's context."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langgraph.runtime import Runtime

from ..domain.events import CURRENT_NODE
from ..domain.state import SubTask
from ..domain.threads import stopping_threads
from ..nodes.context import RunContext

Node = Callable[[Any, RunContext], Awaitable[dict[str, Any]]]
ContextSource = Callable[[Mapping[str, Any], Runtime[Any]], Awaitable[RunContext]]
"""Studio cannot pass live objects into a run, so it supplies a source of its own."""
Adapter = Callable[[RunContext, SubTask], Awaitable[RunContext]]


async def from_runtime(_: Mapping[str, Any], runtime: Runtime[RunContext]) -> RunContext:
    return runtime.context


def within(source: ContextSource, adapt: Adapter) -> ContextSource:
    """Make a source whose context is adapted to the sub-task in hand."""

    async def adapted(state: Mapping[str, Any], runtime: Runtime[Any]) -> RunContext:
        return await adapt(await source(state, runtime), state["task"])

    return adapted


def bind(node: Node, source: ContextSource, name: str | None = None) -> Any:
    """Wrap a node for LangGraph. Its events carry `name`, or else the function's own name."""

    async def bound(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        CURRENT_NODE.set(name or node.__name__)
        with stopping_threads():
            return await node(state, await source(state, runtime))

    return bound
