import asyncio
from contextlib import suppress

import pytest

from support.npm import EVERYTHING, FILESYSTEM, NODE, Everything, needs_npm

pytestmark = needs_npm
TOGGLE = "mcp_all__toggle_subscriber_updates"


@pytest.fixture(params=["sse", "http"])
def remote(request):
    server = Everything(request.param)
    yield server
    server.kill()


async def check_everything(run, scope):
    echo = await run.call("mcp_all__echo", message="你好, 世界")
    assert echo.text == "Echo: 你好, 世界"
    assert echo.text in [snapshot.text for snapshot in await scope.workspace.snapshots()]
    with pytest.raises(ValueError, match="'b' is a required property"):
        await run.call("mcp_all__get_sum", a=1)
    sums = await asyncio.gather(*(run.call("mcp_all__get_sum", a=n, b=100) for n in range(5)))
    assert all(str(100 + n) in result.text for n, result in enumerate(sums))

    (picture,) = (await run.call("mcp_all__get_tiny_image")).files
    file = await scope.workspace.file(picture)
    assert (await scope.workspace.read(file)).startswith(b"\x89PNG")
    assert file.name.endswith(".png")
    assert (await run.call("mcp_all__get_resource_reference", resourceType="Blob")).files
    assert "demo://" in (await run.call("mcp_all__get_resource_links", count=2)).text
    weather = await run.call("mcp_all__get_structured_content", location="Chicago")
    assert weather.text.count("humidity") == 1

    # The second call undoes the first only if both use one session.
    assert (await run.call(TOGGLE)).text.startswith("Started")
    assert (await run.call(TOGGLE)).text.startswith("Stopped")
    assert run.servers.problems == [
        "The tool simulate-research-query of the MCP server all is set aside: "
        "it runs only as a background task."
    ]


async def test_server_everything_works_over_stdio(connect, scope):
    await check_everything(await connect({"all": {"command": NODE, "args": [EVERYTHING]}}), scope)


async def test_server_everything_works_over_the_network(connect, scope, remote, monkeypatch, site):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    monkeypatch.setenv("NO_PROXY", "")
    await check_everything(await connect({"all": {"url": remote.url}}), scope)
    assert site.requests == []


async def test_a_write_after_a_restart_reconnects_and_is_sent_once(connect, remote):
    run = await connect({"all": {"url": remote.url}})
    await run.call(TOGGLE)
    remote.kill()
    await asyncio.to_thread(remote.start)

    result = await run.call(TOGGLE)

    assert result.text.startswith("Started")
    assert "session state is gone" in result.text
    assert [write.ok for write in result.writes] == [True]


async def test_a_read_after_a_restart_reconnects(connect, remote):
    run = await connect({"all": {"url": remote.url}})
    remote.kill()
    await asyncio.to_thread(remote.start)
    assert "is 3" in (await run.call("mcp_all__get_sum", a=1, b=2)).text


async def test_dropped_idle_connections_cost_no_call(connect, remote):
    writers = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", remote.port)
        writers.append(writer)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    gateway = await asyncio.start_server(relay, "127.0.0.1", 0)
    port = gateway.sockets[0].getsockname()[1]
    run = await connect({"all": {"url": remote.url.replace(str(remote.port), str(port))}})
    for _ in range(2):
        for writer in writers:
            writer.close()
        assert (await run.call("mcp_all__echo", message="hi")).text.startswith("Echo: hi")
    await run.servers.aclose()
    gateway.close()


async def test_a_server_that_dies_mid_call_leaves_the_outcome_unknown(connect, remote, monkeypatch):
    from handiwork.tools.mcp.adapter import Session

    run = await connect({"all": {"url": remote.url, "timeout": 600}})
    request = Session.request

    async def die_once_it_is_sent(self, method, **parameters):
        answer = asyncio.ensure_future(request(self, method, **parameters))
        if method == "tools/call":
            await asyncio.sleep(0)
            await request(self, "ping")
            remote.kill()
        return await answer

    monkeypatch.setattr(Session, "request", die_once_it_is_sent)
    result = await run.call("mcp_all__trigger_long_running_operation", duration=600, steps=1)

    assert result.error
    assert "is unknown" in result.text
    assert "600 s" not in result.text
    assert [write.ok for write in result.writes] == [False]
    assert (await run.call(TOGGLE)).text.startswith("Nothing was sent")


async def test_server_filesystem_writes_reads_and_reports_refusals(connect, tmp_path):
    folder = tmp_path / "笔记 notes"
    folder.mkdir()
    run = await connect({"files": {"command": NODE, "args": [FILESYSTEM, str(folder)]}})
    note = str(folder / "天气.json")
    rows = '[{"城市": "北京", "气温": 21.50}, {"城市": "上海", "气温": -3}]'

    written = await run.call("mcp_files__write_file", path=note, content=rows)
    read = await run.call("mcp_files__read_text_file", path=note)
    refused = await run.call("mcp_files__write_file", path=str(tmp_path / "out"), content="x")

    assert (read.text, read.writes, len(read.datasets)) == (rows, [], 1)
    assert [(w.what, w.ok) for w in written.writes + refused.writes] == [
        ("files: write_file", True),
        ("files: write_file", False),
    ]
    assert refused.error
    assert "Access denied" in refused.text
    risky = {name for name, action in run.actions.items() if action.risk}
    assert risky == {name for name, action in run.actions.items() if not action.reads_only}
    assert {name.partition("__")[2] for name in risky} == {
        "write_file",
        "edit_file",
        "create_directory",
        "move_file",
        "directory_tree",
    }
