"""The compiled graph's shape, and where in it a run stands, for drawing."""

import asyncio
from functools import cache
from typing import Any

from fastapi import APIRouter

from ..domain.runs import Wire
from ..graph.main import build_graph
from .deps import AppEngine

router = APIRouter(prefix="/api/v1", tags=["server"])


class Edge(Wire):
    source: str
    target: str
    label: str | None
    conditional: bool


class GraphView(Wire):
    nodes: list[str]
    edges: list[Edge]
    subgraphs: dict[str, "GraphView"]


@router.get("/graph")
async def get_graph() -> GraphView:
    return await asyncio.to_thread(_whole)


@router.get("/runs/{run_id}/nodes")
async def get_working_nodes(run_id: str, engine: AppEngine) -> list[list[str]]:
    """Where each branch of the run stands, such as `["browser", "think"]`."""
    return await engine.reader.working_nodes(run_id)


@cache
def _whole() -> GraphView:
    return _view(build_graph())


def _view(compiled: Any) -> GraphView:
    drawn = compiled.get_graph()
    return GraphView(
        nodes=list(drawn.nodes),
        edges=[
            Edge(source=e.source, target=e.target, label=e.data, conditional=e.conditional)
            for e in drawn.edges
        ],
        subgraphs={name: _view(inner) for name, inner in compiled.get_subgraphs()},
    )
