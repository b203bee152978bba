"""Hands each node the run's context."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langgraph.runtime import Runtime

from ..domain.events import CURRENT_NODE
from ..domain.threads import stopping_threads
from ..nodes.context import RunContext

Node = Callable[[Any, RunContext], Awaitable[dict[str, Any]]]
ContextSource = Callable[[Mapping[str, Any], Runtime[Any]], Awaitable[RunContext]]
"""Studio cannot pass live objects into a run, so it supplies a source of its own."""


async def from_runtime(_: Mapping[str, Any], runtime: Runtime[RunContext]) -> RunContext:
    return runtime.context


def bind(node: Node, source: ContextSource, name: str | None = None) -> Any:
    """Wrap a node for LangGraph. Its events carry `name`, or else the function's own name."""

    async def bound(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        CURRENT_NODE.set(name or node.__name__)
        with stopping_threads():
            return await node(state, await source(state, runtime))

    return bound
