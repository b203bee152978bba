"""The ReAct subgraph that the browser, tools and map agents share."""

from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..domain.state import Assignment, Handover, LoopState
from ..nodes.human import human
from ..nodes.loop.act import act
from ..nodes.loop.observe import observe
from ..nodes.loop.opening import open_address
from ..nodes.loop.think import think
from ..nodes.loop.wrap_up import wrap_up
from .binding import ContextSource, bind

AfterAct = Literal[
    "next action",
    "significant change",
    "error",
    "batch finished",
    "person",
    "max step",
    "stuck",
    "done",
]


# Routers are coroutines because LangGraph would send a plain function to another thread.
async def after_think(state: LoopState) -> Literal["actions", "no usable reply"]:
    return "no usable reply" if state.get("turn") == "done" else "actions"


async def after_act(state: LoopState) -> AfterAct:
    match state.get("turn"):
        case "done":
            return "done"
        case "needs_person":
            return "person"
        case "steady":
            return "next action"
        case "stuck":
            return "stuck"
        case _ if state.get("step", 0) >= state["task"]["max_step"]:
            return "max step"
        case "changed":
            return "significant change"
        case "failed":
            return "error"
        case _:
            return "batch finished"


def build_react(name: str, source: ContextSource) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(LoopState, input_schema=Assignment, output_schema=Handover)
    for node in (open_address, observe, think, act, human, wrap_up):
        graph.add_node(node.__name__, bind(node, source), input_schema=LoopState)
    graph.add_edge(START, "open_address")
    graph.add_edge("open_address", "observe")
    graph.add_edge("observe", "think")
    graph.add_conditional_edges("think", after_think, {"actions": "act", "no usable reply": END})
    graph.add_conditional_edges(
        "act",
        after_act,
        {
            "next action": "act",
            "significant change": "observe",
            "error": "observe",
            "batch finished": "observe",
            "person": "human",
            "max step": "wrap_up",
            "stuck": "wrap_up",
            "done": END,
        },
    )
    graph.add_edge("human", "act")  # which now finds the answer, or runs what was approved
    graph.add_edge("wrap_up", END)
    return graph.compile(name=name)
