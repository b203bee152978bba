"""The graph under a real `langgraph dev`."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from support.cast import Cast, collect, delegate, done, go
from support.http import free_port
from support.product import Client, environment, until


@pytest.fixture
async def studio(model, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "langgraph.json", tmp_path)
    port = free_port()
    program = Path(sys.executable).with_name("langgraph")
    quiet = {
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "1",
        "LOG_LEVEL": "warning",
    }
    arguments = [program, "dev", "--no-browser", "--no-reload", "--port", str(port)]
    process = subprocess.Popen(arguments, env=environment(model) | quiet, start_new_session=True)

    async def is_up():
        assert process.poll() is None, "langgraph dev ended"
        try:
            return (await client.get("/ok")).is_success
        except httpx.TransportError:
            return False

    try:
        async with Client(port) as client:
            await until(is_up)
            yield client
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


async def test_studio_shows_the_subgraph_and_runs_from_a_message(studio, model, site):
    graph = (await studio.get("/assistants/handiwork/graph?xray=true")).json()
    nodes = {node["id"] for node in graph["nodes"]}
    assert {
        "planner",
        "supervisor",
        "summary",
        "table",
        "chart",
        "browser:observe",
        "browser:think",
        "browser:act",
    } <= nodes
    labels = {edge.get("data") for edge in graph["edges"] if edge.get("conditional")}
    assert {"max step", "done or max step"} <= labels
    assert ("browser:act", "browser:observe") in {
        (e["source"], e["target"]) for e in graph["edges"]
    }

    site.pages["/"] = (
        "<table><caption>Prices</caption><tr><th>Item<th>Price<tr><td>Tea<td>38</table>"
    )
    model.script = Cast(
        planner=[delegate("browser", "Get prices"), delegate("chart", "Chart d1")],
        browser=[
            {"ask_human": {"question": "Which shop?"}},
            go(site.url),
            collect("Prices"),
            done(),
        ],
        ChartSpec={"dataset": "d1", "title": "Prices", "kind": "bar", "x": "Item", "y": ["Price"]},
    )
    thread = (await studio.post("/threads", json={})).json()["thread_id"]

    async def run(**body):
        return (
            await studio.post(
                f"/threads/{thread}/runs/wait", json={"assistant_id": "handiwork", **body}
            )
        ).json()

    waiting = await run(input={"message": "Chart the prices"})
    assert waiting["__interrupt__"][0]["value"]["text"] == "Which shop?"
    state = await run(command={"resume": "The tea shop"})
    assert (state["status"], "Prices.html" in state["answer"]) == ("completed", True)

    model.script = Cast()
    state = await run(input={"message": "Thanks"})
    assert (state["status"], state["batch"]) == ("completed", [])
    assert "Chart the prices" in model.chats[-1].text
