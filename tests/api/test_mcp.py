import asyncio
import base64
import subprocess
import sys

import pytest
from mcp import McpError, types

from handiwork.api.app import close_protocols
from support.callers import call, counting, mcp_over_http
from support.cast import Cast, Gate, chats_of, done
from support.http import free_port
from support.product import until
from support.recipes import one_task, put
from support.shop import orders, shop

ASK = {"ask_human": {"question": "Which city?"}}


async def test_an_errand_gives_progress_figures_rows_and_files(app, model):
    query = {"query": {"sql": "SELECT sum(Price) AS Total FROM d1"}}
    model.script = Cast(worker=[query, done("It comes to 9999 yuan.")])
    sheet = {"name": "prices.csv", "text": "Item,Price\n茶,38\nRice,4\n"}
    heard = []

    async def progress(number, total, line):
        heard.append(number)

    async with mcp_over_http(app.base_url) as client:
        errand = {"message": "Add them up.", "agent": "tools", "files": [sheet]}
        report = (await client.call_tool("start_errand", errand, None, progress)).structuredContent
        assert (report["status"], report["datasets"][-1]["rows"]) == ("completed", [[42]])
        assert [figure["state"] for figure in report["figures"]] == ["flagged"]
        assert len(heard) > 2 and heard == sorted(set(heard))

        await app.engine.store.files.save(report["runId"], "报告.pdf", b"\0\xff", "artifact")
        _, link = (await client.call_tool("get_run", {"runId": report["runId"]})).content
        (file,) = (await client.read_resource(link.uri)).contents
        assert (link.name, base64.b64decode(file.blob)) == ("报告.pdf", b"\0\xff")


async def test_recipes_are_tools_that_follow_saves_and_deletions(app, model, monkeypatch):
    monkeypatch.setattr("handiwork.api.mcp.server._POLL_SECONDS", 0.05)
    changed = asyncio.Event()

    async def hear(message):
        if isinstance(getattr(message, "root", None), types.ToolListChangedNotification):
            changed.set()

    async def recipes():
        return {tool.title: tool for tool in (await client.list_tools()).tools if tool.title}

    async with mcp_over_http(app.base_url, message_handler=hear) as client:
        assert await recipes() == {}
        await put(app, counting("数数"))
        await asyncio.wait_for(changed.wait(), 60)
        await put(app, one_task("browser", "{do: send_keys, with: {keys: Enter}}"))
        tools = await recipes()
        hints = {name: tool.annotations.readOnlyHint for name, tool in tools.items()}
        assert hints == {"数数": True, "weather": False}
        name = tools["数数"].name
        assert name.isascii() and tools["数数"].inputSchema["properties"]["last"]["default"] == "2"

        report = await call(client, name, last=250)
        (page,) = report["datasets"]
        rows, where = page["rows"], {"run_id": report["runId"], "dataset_id": page["id"]}
        while page["nextOffset"] is not None:
            page = await call(client, "get_dataset", **where, offset=page["nextOffset"])
            rows += page["rows"]
        assert (rows, model.chats) == ([[n] for n in range(1, 251)], [])
        assert "has no 'first'" in (await client.call_tool(name, {"first": 1})).content[0].text

        await app.engine.recipes.remove("数数")
        with pytest.raises(McpError, match="No tool is"):
            await client.call_tool(name, {})


async def test_a_long_run_is_picked_up_by_its_id_or_cancelled(app, model, monkeypatch):
    gate = Gate(ASK)
    model.script = Cast(worker=[gate, done("Sunny.")])
    async with mcp_over_http(app.base_url) as client:
        with monkeypatch.context() as patch:
            patch.setattr("handiwork.api.mcp.calls.WAIT_SECONDS", 0.1)
            first = await call(client, "start_errand", message="Look.", agent="tools")
            second = await call(client, "start_errand", message="Look.", agent="tools")
        assert first["status"] in ("queued", "running")
        assert (await call(client, "cancel_run", run_id=second["runId"]))["status"] == "cancelled"
        gate.opened.set()
    async with mcp_over_http(app.base_url) as client:
        (question,) = (await call(client, "get_run", run_id=first["runId"]))["questions"]
        assert question["text"] == "Which city?"
        report = await call(client, "answer_run", run_id=first["runId"], answer="Lima")
    assert report["answer"].startswith("Sunny.") and "Lima" in str(model.chats[-1].messages)


async def test_no_tool_grants_an_approval(app, model, site):
    model.script = Cast(browser=shop(site))
    async with mcp_over_http(app.base_url) as client:
        report = await call(client, "start_errand", message="Order tea.", agent="browser")
        (approval,) = report["approvals"]
        assert report["url"] in report["advice"]
        for reply in (
            {},
            {"answer": "yes"},
            {"answers": {approval["id"]: "yes"}},
            {"approve": True},
        ):
            assert (
                await client.call_tool("answer_run", {"run_id": report["runId"], **reply})
            ).isError
    assert ((await app.detail(report["runId"]))["status"], orders(site)) == ("waiting", [])


@pytest.mark.parametrize(
    ("action", "ticked", "placed"),
    [
        ("accept", True, ["item=tea"]),
        ("accept", False, []),
        pytest.param("decline", True, [], marks=pytest.mark.thorough),
        pytest.param("cancel", True, [], marks=pytest.mark.thorough),
    ],
)
async def test_the_person_at_the_client_decides_an_approval(
    app, model, site, action, ticked, placed
):
    model.script = Cast(browser=shop(site))

    async def person(context, form):
        assert "Place order" in form.message
        return types.ElicitResult(action=action, content={"approve": ticked})

    async with mcp_over_http(app.base_url, elicitation_callback=person) as client:
        report = await call(client, "start_errand", message="Order tea.", agent="browser")
    assert (orders(site), report["status"] == "waiting") == (placed, action == "cancel")


async def test_the_servers_own_checks_apply(serve):
    app = await serve(token="sesame")
    token = {"Authorization": "Bearer sesame"}
    for path in ("/mcp", "/a2a"):
        assert (await app.post(path, json={})).status_code == 401
        for header in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
            assert (await app.post(path, json={}, headers=token | header)).status_code == 403
        assert (await app.post(path, json=["x" * 2**21], headers=token)).status_code == 413
    async with mcp_over_http(app.base_url, token) as client:
        assert len((await client.list_tools()).tools) == 5


async def test_an_open_session_does_not_hold_up_a_server_that_stops(app):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    headers = {"Accept": "application/json, text/event-stream"}
    body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    opened = await app.post("/mcp", json=body, headers=headers)
    headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
    async with app.stream("GET", "/mcp", headers=headers) as stream:
        assert stream.status_code == 200
        await close_protocols(app.asgi)
        await asyncio.wait_for(stream.aread(), 30)
    assert (await app.post("/mcp", json=body, headers=headers)).status_code == 503


async def test_a_run_cannot_call_its_own_server(serve, model, monkeypatch):
    port = free_port()
    monkeypatch.setattr("support.product.free_port", lambda: port)
    own = {"self": {"url": f"http://127.0.0.1:{port}/mcp"}}
    app = await serve(mcp_servers=own, approvals="never")
    again = {"mcp_self__start_errand": {"message": "Again.", "agent": "tools"}}
    model.script = Cast(worker=[again])
    await app.run(agent="tools")
    assert "cannot call its own server" in str(chats_of(model, "worker")[-1].messages)
    assert len(await app.engine.reader.find()) == 1


async def test_a_person_may_decide_after_the_call_has_returned(serve, model, site, monkeypatch):
    app = await serve()
    model.script = Cast(browser=shop(site))
    run_id = (await app.run("Order tea.", "browser")).run_id
    monkeypatch.setattr("handiwork.api.mcp.calls.WAIT_SECONDS", 1)

    async def slow_person(context, form):
        await asyncio.sleep(2)
        return types.ElicitResult(action="accept", content={"approve": True})

    async with mcp_over_http(app.base_url, elicitation_callback=slow_person) as client:
        await call(client, "get_run", run_id=run_id)
        await until(lambda: orders(site), 60)


@pytest.mark.thorough
def test_the_server_starts_without_either_protocols_libraries():
    code = "import sys, handiwork.api.running; print({'mcp', 'a2a', 'smtplib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
