"""One attempt at a run: drive the graph until it ends, waits, fails or is told to stop."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command

from ..domain.errors import Conflict, NotFound, StorageError, Superseded
from ..domain.journal import Answered
from ..domain.runs import Outcome, Prompt, Run
from ..graph.main import Graph
from ..nodes.context import RunContext
from ..store.store import Store
from .ending import End, EndNotRecorded, answered, failed, record_end
from .logs import current_run
from .metrics import ENDINGS, measured
from .parking import OpenContext, Parking

log = logging.getLogger(__name__)

_SIGNAL_SECONDS = 0.3
_CANCEL_SECONDS = 0.4
_DRAIN_SECONDS = 3


async def attempt(
    store: Store,
    graph: Graph,
    parking: Parking,
    run_id: str,
    shutdown: asyncio.Event,
    *,
    hand_over: bool = False,
) -> None:
    """Every way out is recorded on the run, unless it has passed into other hands.

    With `hand_over`, a shutdown leaves it `running`, for another process to carry on.
    """
    current_run.set(run_id)
    with suppress(Conflict, NotFound, Superseded):
        run = await store.runs.begin(run_id)
        opened: OpenContext | None = None
        end = End("interrupted")
        try:
            opened = await parking.take(run)
            log.info("Attempt %d begins", run.attempt)
            with measured(opened.context.journal):
                end = await _supervise(store, graph, opened.context, run, shutdown)
        except Superseded:
            raise
        except Exception as error:
            end = failed(error, opened.context.clean if opened else str)
        finally:
            if opened and end.status == "waiting":
                parking.keep(opened)
            elif opened:
                # Before the end is on record, so that whoever sees it finds the logins saved.
                # But a page that hangs does not hold up a cancel.
                patience = _CANCEL_SECONDS if end.status == "cancelled" else None
                await asyncio.wait([parking.discard(opened)], timeout=patience)
        if not (hand_over and end.status == "interrupted"):
            try:
                await record_end(store, run, end)
            except StorageError as error:
                raise EndNotRecorded(run, str(error)) from error
        ENDINGS.labels(end.status).inc()
        log.info("Attempt %d ends: %s", run.attempt, end.status)


async def _supervise(
    store: Store, graph: Graph, context: RunContext, run: Run, shutdown: asyncio.Event
) -> End:
    control = RunControl()
    # Every step writes to the journal, so none begins after a pause has been accepted.
    context.journal.on_pause = lambda: control.request_drain("pause")
    work = asyncio.create_task(_drive(graph, context, control))
    stop = asyncio.create_task(_cancellation(store, run))
    closing = asyncio.create_task(shutdown.wait())
    try:
        await asyncio.wait((work, stop, closing), return_when=asyncio.FIRST_COMPLETED)
        if closing.done():
            control.request_drain("shutdown")
            await asyncio.wait((work,), timeout=_DRAIN_SECONDS)
        if work.done():
            return work.result()
        return stop.result() if stop.done() else End("interrupted")
    finally:
        for task in (work, stop, closing):
            task.cancel()
        await asyncio.gather(work, stop, closing, return_exceptions=True)


async def _cancellation(store: Store, run: Run) -> End:
    while True:
        now = await store.runs.get(run.id)
        if (now.attempt, now.status) != (run.attempt, "running"):
            raise Superseded(f"Run {run.id} has been taken over.")
        if now.signal == "cancel":
            return End("cancelled")
        await asyncio.sleep(_SIGNAL_SECONDS)


async def _drive(graph: Graph, context: RunContext, control: RunControl) -> End:
    owner = {"thread_id": context.run.id, "attempt": context.journal.attempt}
    config: RunnableConfig = {"configurable": owner}
    saved = await graph.aget_state(config)
    start: Any = None if saved.created_at else {"message": context.scope.goal}
    answers = {i.id: context.journal.get(Answered, label=i.value["id"]) for i in saved.interrupts}
    if given := {key: answer.model_dump() for key, answer in answers.items() if answer is not None}:
        start = Command(resume=given)
    if context.scope.replay and not saved.values.get("is_replay"):
        # The first release's checkpoints stand in other nodes. The journal knows how far it came.
        start = {"message": context.scope.goal}
    try:
        state = await graph.ainvoke(
            start, config, context=context, control=control, durability="sync"
        )
    except GraphDrained:
        return End("waiting" if control.drain_reason == "pause" else "interrupted")
    if interrupts := state.get("__interrupt__"):
        questions = [Prompt.model_validate(interrupt.value) for interrupt in interrupts]
        return End("waiting", Outcome(questions=questions))
    return answered(state)
