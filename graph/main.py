"""The whole graph: plan, delegate, check, answer."""

from typing import Any, Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from ..domain.state import Assignment, RunInput, RunState, SubTask
from ..nodes.agents import REACT_AGENTS, RENDERERS
from ..nodes.human import human
from ..nodes.planner import planner
from ..nodes.prepare import prepare
from ..nodes.render import render
from ..nodes.replay.repairs import repair_context
from ..nodes.replay.rounds import recipe
from ..nodes.replay.yielding import script_for
from ..nodes.summary import summary
from ..nodes.supervisor import supervisor
from .binding import ContextSource, bind, from_runtime
from .procedure import build_procedure
from .react import build_react
from .rows import build_rows

Graph = CompiledStateGraph[Any, Any, Any, Any]

# Loops end by their own step limits. This only has to stay out of their way.
RECURSION_LIMIT = 10_000_000


def _branches(state: RunState) -> list[Send]:
    def node(task: SubTask) -> str:
        if task.get("loop"):
            return "rows"
        is_recorded = state.get("is_replay") and task["agent"] in REACT_AGENTS
        return "procedure" if is_recorded else task["agent"]

    run_id = state.get("run_id", "")
    return [Send(node(t), Assignment(run_id=run_id, task=t)) for t in state.get("batch", [])]


async def after_prepare(state: RunState) -> list[Send] | Literal["planner", "recipe"]:
    return "recipe" if state.get("is_replay") else _branches(state) or "planner"


async def after_recipe(state: RunState) -> list[Send] | Literal["none left", "reported"]:
    return _branches(state) or ("none left" if state.get("is_replay") else "reported")


async def after_planner(
    state: RunState,
) -> list[Send] | Literal["person", "run_recipe", "done or max step", "queried"]:
    if state.get("prompt"):
        return "person"
    if state.get("is_replay"):
        return "run_recipe"
    return _branches(state) or ("done or max step" if state.get("ending") else "queried")


async def after_supervisor(state: RunState) -> Literal["planner", "recipe", "summary"]:
    if state.get("is_replay"):
        return "recipe"
    return "summary" if state.get("ending") else "planner"


async def after_summary(state: RunState) -> Literal["corrected", "answered"]:
    return "answered" if state.get("status") else "corrected"


def build_graph(
    checkpointer: BaseCheckpointSaver[str] | None = None, source: ContextSource = from_runtime
) -> Graph:
    graph = StateGraph(RunState, input_schema=RunInput)
    graph.add_node("prepare", bind(prepare, source), input_schema=RunInput)
    for node in (planner, recipe, human, supervisor, summary):
        graph.add_node(node.__name__, bind(node, source), input_schema=RunState)
    for name in REACT_AGENTS:
        graph.add_node(name, build_react(name, source))
    for name in RENDERERS:
        graph.add_node(name, bind(render, source, name), input_schema=Assignment)
    graph.add_node("rows", build_rows(source))
    graph.add_node("procedure", build_procedure(script_for, source, repair_context))
    agents = [*REACT_AGENTS, *RENDERERS, "rows"]

    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", after_prepare, ["planner", "recipe", *REACT_AGENTS])
    replayed = {name: name for name in ("procedure", "rows", *RENDERERS)}
    ends = {"none left": "summary", "reported": "planner"}
    graph.add_conditional_edges("recipe", after_recipe, {**ends, **replayed})
    graph.add_conditional_edges(
        "planner",
        after_planner,
        {
            "person": "human",
            "run_recipe": "recipe",
            "done or max step": "summary",
            "queried": "planner",
            **{name: name for name in agents},
        },
    )
    graph.add_edge("human", "planner")
    for name in (*agents, "procedure"):
        graph.add_edge(name, "supervisor")
    graph.add_conditional_edges("supervisor", after_supervisor)
    graph.add_conditional_edges("summary", after_summary, {"corrected": "planner", "answered": END})
    compiled = graph.compile(checkpointer, name="handiwork")
    return compiled.with_config(recursion_limit=RECURSION_LIMIT)
