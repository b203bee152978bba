"""The subgraph that interprets a procedure: next step, act, check, and repair what fails."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from ..domain.state import Assignment, Handover
from ..nodes.agents import REACT_AGENTS
from ..nodes.human import human
from ..nodes.procedure.interpreter import Interpreter
from ..nodes.procedure.script import ProcedureState, ScriptSource
from .binding import Adapter, ContextSource, bind, within
from .react import build_react

Subgraph = CompiledStateGraph[Any, Any, Any, Any]


async def by_turn(state: ProcedureState) -> str:
    return state.get("turn", "ended")


async def after_repair(state: ProcedureState) -> Send | str:
    if task := state.get("repair"):
        return Send(task["agent"], Assignment(run_id=state["run_id"], task=task))
    return "ended"


def build_procedure(
    script_of: ScriptSource, source: ContextSource, for_repair: Adapter
) -> Subgraph:
    """Build the graph for a procedure that runs once, in which the model repairs a step."""
    nodes = Interpreter(script_of)
    graph = _steps(nodes, source, person="human")
    for node in (human, nodes.review):
        graph.add_node(node.__name__, bind(node, source), input_schema=ProcedureState)
    for name in REACT_AGENTS:
        graph.add_node(name, build_react(name, within(source, for_repair)))
        graph.add_edge(name, "review")
    agents = {name: name for name in REACT_AGENTS}
    graph.add_edge("human", "act")
    graph.add_conditional_edges("repair", after_repair, {"ended": END, **agents})
    graph.add_conditional_edges("review", by_turn, {"holds": "next_step", "ended": END})
    return graph.compile(name="procedure")


def build_row_procedure(script_of: ScriptSource, source: ContextSource) -> Subgraph:
    """Build the graph for row after row. Its repair hands the row back to the `rows` graph."""
    graph = _steps(Interpreter(script_of), source, person="repair")
    graph.add_edge("repair", END)
    return graph.compile(name="procedure")


def _steps(
    nodes: Interpreter, source: ContextSource, person: str
) -> StateGraph[Any, Any, Any, Any]:
    graph = StateGraph(ProcedureState, input_schema=Assignment, output_schema=Handover)
    for node in (nodes.next_step, nodes.act, nodes.check, nodes.repair):
        graph.add_node(node.__name__, bind(node, source), input_schema=ProcedureState)
    graph.add_edge(START, "next_step")
    graph.add_conditional_edges(
        "next_step", by_turn, {"act": "act", "fails": "repair", "ended": END}
    )
    graph.add_conditional_edges("act", by_turn, {"act": "check", "needs_person": person})
    graph.add_conditional_edges("check", by_turn, {"holds": "next_step", "fails": "repair"})
    return graph
