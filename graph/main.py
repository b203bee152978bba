"""The whole graph: plan, delegate, check, answer."""

from typing import Any, Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from ..domain.state import Assignment, RunInput, RunState
from ..nodes.agents import REACT_AGENTS, RENDERERS
from ..nodes.human import human
from ..nodes.planner import planner
from ..nodes.prepare import prepare
from ..nodes.render import render
from ..nodes.summary import summary
from ..nodes.supervisor import supervisor
from .binding import ContextSource, bind, from_runtime
from .react import build_react
from .rows import build_rows

Graph = CompiledStateGraph[Any, Any, Any, Any]

# Loops end by their own step limits. This only has to stay out of their way.
RECURSION_LIMIT = 10_000_000


def _branches(state: RunState) -> list[Send]:
    run_id = state.get("run_id", "")
    return [
        Send("rows" if task.get("loop") else task["agent"], Assignment(run_id=run_id, task=task))
        for task in state.get("batch", [])
    ]


async def after_prepare(state: RunState) -> list[Send] | Literal["planner"]:
    return _branches(state) or "planner"


async def after_planner(
    state: RunState,
) -> list[Send] | Literal["person", "done or max step", "queried"]:
    if state.get("prompt"):
        return "person"
    return _branches(state) or ("done or max step" if state.get("ending") else "queried")


async def after_supervisor(state: RunState) -> Literal["planner", "summary"]:
    return "summary" if state.get("ending") else "planner"


async def after_summary(state: RunState) -> Literal["corrected", "answered"]:
    return "answered" if state.get("status") else "corrected"


def build_graph(
    checkpointer: BaseCheckpointSaver[str] | None = None, source: ContextSource = from_runtime
) -> Graph:
    graph = StateGraph(RunState, input_schema=RunInput)
    graph.add_node("prepare", bind(prepare, source), input_schema=RunInput)
    for node in (planner, human, supervisor, summary):
        graph.add_node(node.__name__, bind(node, source), input_schema=RunState)
    for name in REACT_AGENTS:
        graph.add_node(name, build_react(name, source))
    for name in RENDERERS:
        graph.add_node(name, bind(render, source, name), input_schema=Assignment)
    graph.add_node("rows", build_rows(source))
    agents = [*REACT_AGENTS, *RENDERERS, "rows"]

    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", after_prepare, ["planner", *REACT_AGENTS])
    graph.add_conditional_edges(
        "planner",
        after_planner,
        {
            "person": "human",
            "done or max step": "summary",
            "queried": "planner",
            **{name: name for name in agents},
        },
    )
    graph.add_edge("human", "planner")
    for name in agents:
        graph.add_edge(name, "supervisor")
    graph.add_conditional_edges("supervisor", after_supervisor)
    graph.add_conditional_edges("summary", after_summary, {"corrected": "planner", "answered": END})
    compiled = graph.compile(checkpointer, name="handiwork")
    return compiled.with_config(recursion_limit=RECURSION_LIMIT)
