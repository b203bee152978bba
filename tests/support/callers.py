"""The official clients of MCP and A2A, and a recipe for them to call."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from .npm import NODE


def counting(name="count"):
    """A recipe whose one dataset holds the numbers from 1 to `${last}`."""
    sql = (
        "WITH RECURSIVE n(N) AS (SELECT 1 UNION ALL SELECT N + 1 FROM n WHERE N < ${last}) "
        "SELECT N FROM n"
    )
    step = {"do": "query", "with": {"sql": sql}, "makes": {"numbers": {"columns": {"N": "any"}}}}
    tasks = [{"agent": "tools", "goal": "Count.", "steps": [step]}]
    recipe = {"format": 2, "name": name, "errand": "Count to ${last}.", "tasks": tasks}
    return json.dumps(recipe | {"parameters": {"last": "2"}})


@asynccontextmanager
async def mcp_over_http(base, headers=None, **callbacks):
    async with (
        httpx.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        streamable_http_client(f"{str(base).rstrip('/')}/mcp", http_client=http) as (
            read,
            write,
            _,
        ),
        ClientSession(read, write, **callbacks) as session,
    ):
        await session.initialize()
        yield session


@asynccontextmanager
async def mcp_over_stdio(command, env, log):
    server = StdioServerParameters(command=str(command), args=["mcp"], env=env)
    async with stdio_client(server, log) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.isError, result.content
    return result.structuredContent


async def typescript(calls, *target, env=None):
    script = Path(__file__).with_name("mcp_client.mjs")
    node = await asyncio.create_subprocess_exec(
        NODE, script, json.dumps(calls), *target, env=env, stdout=asyncio.subprocess.PIPE
    )
    printed, _ = await node.communicate()
    assert node.returncode == 0
    return json.loads(printed)


@asynccontextmanager
async def a2a_client(base, *, streaming=True, headers=None):
    async with httpx.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
        yield await create_client(str(base), ClientConfig(streaming=streaming, httpx_client=http))


async def send(client, *parts, task="", at_once=False):
    """Each part is text, data or a Part. The result is all that the server answered."""
    kinds = {str: lambda text: types.Part(text=text), dict: new_data_part}
    message = types.Message(
        message_id=str(uuid.uuid4()),
        task_id=task,
        role=types.Role.ROLE_USER,
        parts=[kinds.get(type(part), lambda same: same)(part) for part in parts],
    )
    how = types.SendMessageConfiguration(return_immediately=at_once)
    request = types.SendMessageRequest(message=message, configuration=how)
    return [reply async for reply in client.send_message(request)]
