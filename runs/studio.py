"""This graph is for LangGraph Studio, whose server keeps the checkpoints and gives the input."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from langgraph.runtime import Runtime
from langgraph_sdk.runtime import ServerRuntime

from ..domain.errors import Conflict
from ..domain.journal import Summary
from ..domain.runs import RESUMABLE, RunRequest
from ..domain.settings import load_settings
from ..graph.main import Graph, build_graph
from ..nodes.context import RunContext
from ..tools.secrets import load_secrets
from .context import open_context
from .ending import End, answered, failed, record_end
from .services import open_services


class _Visit:
    """This is one invocation from Studio. Its run is known only once a node shows the state."""

    def __init__(self, resources: AsyncExitStack) -> None:
        self._resources = resources
        self._opening = asyncio.Lock()
        self.context: RunContext | None = None

    async def context_for(self, state: Mapping[str, Any], runtime: Runtime[Any]) -> RunContext:
        async with self._opening:
            if self.context is None:
                self.context = await self._open(state, runtime)
            return self.context

    async def _open(self, state: Mapping[str, Any], runtime: Runtime[Any]) -> RunContext:
        settings = await asyncio.to_thread(load_settings)
        services = await self._resources.enter_async_context(open_services(settings))
        store = services.store
        run_id = state.get("run_id") or str(uuid.uuid4())
        if not await store.locks.acquire(run_id):
            raise Conflict(f"Run {run_id} is already running.")
        self._resources.push_async_callback(store.locks.release, run_id)
        if "run_id" not in state:
            thread = runtime.execution_info and runtime.execution_info.thread_id
            message = (await load_secrets(store, settings)).mask(state["message"])
            request = RunRequest(message=message, session_id=f"studio_{thread or run_id}")
            await store.runs.create(request, run_id)
        elif (run := await store.runs.get(run_id)).status in RESUMABLE:
            await store.runs.requeue(run)
        run = await store.runs.begin(run_id)
        return await self._resources.enter_async_context(open_context(services, run))

    async def finish(self, error: Exception | None) -> None:
        if context := self.context:
            summary = context.journal.get(Summary)
            end = answered(dict(summary)) if summary else End("waiting")
            end = failed(error, context.clean) if error else end
            await record_end(context.scope.workspace.store, context.run, end)


@asynccontextmanager
async def graph(runtime: ServerRuntime) -> AsyncIterator[Graph]:
    """A Studio thread is a session, so its runs share memory and datasets."""
    async with AsyncExitStack() as resources:
        visit = _Visit(resources)
        try:
            # Compiling reads source files, which Studio's server forbids on its event loop.
            yield await asyncio.to_thread(build_graph, None, visit.context_for)
        except Exception as error:
            await visit.finish(error)
            raise
        await visit.finish(None)
