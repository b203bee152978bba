"""The subgraph of `for_each`: the model does a few rows, and code does the others."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from ..domain.state import Assignment, Handover, RowsState
from ..nodes.agents import REACT_AGENTS
from ..nodes.human import human
from ..nodes.rows.gather import gather
from ..nodes.rows.lane import lane_script
from ..nodes.rows.learn import learn
from ..nodes.rows.pick import pick
from ..nodes.rows.running import running_job
from ..nodes.rows.teaching import lane_context, row_context
from .binding import ContextSource, bind, within
from .procedure import Subgraph, build_row_procedure
from .react import build_react


async def after_pick(state: RowsState) -> list[Send] | str:
    if state.get("prompt"):
        return "person"
    return [
        Send(
            task["agent"] if "row" in task else "procedure",
            Assignment(run_id=state["run_id"], task=task),
        )
        for task in state.get("turns", [])
    ] or "none left"


def build_rows(source: ContextSource) -> Subgraph:
    graph = StateGraph(RowsState, input_schema=Assignment, output_schema=Handover)
    for node in (pick, learn, human, gather):
        graph.add_node(node.__name__, bind(node, source), input_schema=RowsState)
    graph.add_node("procedure", _lane_node(source), input_schema=Assignment)
    for name in REACT_AGENTS:
        graph.add_node(name, build_react(name, within(source, row_context)))
        graph.add_edge(name, "learn")
    graph.add_edge(START, "pick")
    graph.add_conditional_edges(
        "pick",
        after_pick,
        {
            "a learnt way fits": "procedure",
            "person": "human",
            "none left": "gather",
            **{name: name for name in REACT_AGENTS},
        },
    )
    for name in ("learn", "procedure", "human"):
        graph.add_edge(name, "pick")
    graph.add_edge("gather", END)
    return graph.compile(name="rows")


def _lane_node(source: ContextSource) -> Any:
    """Make the node that runs the `procedure` subgraph in one tab.

    A checkpoint for each of its steps would cost more than loading the page, and the journal
    knows every row anyway. So it gets a thread of its own, which has no checkpointer.
    """
    subgraph = build_row_procedure(lane_script, within(source, lane_context))

    async def procedure(state: Assignment, runtime: Runtime[Any]) -> dict[str, Any]:
        task, control = state["task"], runtime.control
        lane = (await running_job(await source(state, runtime), task)).lane_of(task)
        # A pause takes effect between two rows, so that it leaves none in doubt.
        lane.is_recalled = lambda: control is not None and control.drain_requested
        config: RunnableConfig = {"configurable": {"thread_id": task["id"]}}
        await subgraph.ainvoke(state, config, context=runtime.context)
        return {}

    return procedure
