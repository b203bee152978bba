import re

import pytest

from handiwork.llm.tokens import estimate_tokens
from handiwork.prompts import compact_json

LONG = "天气.查询.v2." + "x" * 71


def tool(name, schema, **more):
    return {"name": name, "inputSchema": schema, **more}


def issue_tool(number):
    properties = {"count": {"type": "integer", "description": "How many to take. " * 10}}
    name = f"{'get' if number % 2 else 'delete'}_thing_{number}"
    return tool(name, {"properties": properties, "required": ["count"]}, description="Long. " * 90)


async def test_each_alias_reaches_its_own_tool(connect, odd):
    names = ["search", "done", LONG, "get-user", "get_user", "getUser"]
    run = await connect({"甲": odd(*names), "乙": odd("search")})

    assert all(re.fullmatch(r"mcp_[a-z0-9_]{1,60}", alias) for alias in run.actions)
    answers = [await run.json(alias) for alias in run.actions]
    assert [answer["tool"] for answer in answers] == [*names, "search"]
    assert answers[0]["pid"] != answers[-1]["pid"]

    again = await connect({"乙": {"command": "no-such-program"}, "甲": odd(*reversed(names))})
    assert list(again.actions) == list(run.actions)[-2::-1]


async def test_a_tool_with_an_unusable_schema_is_set_aside_alone(connect, odd):
    run = await connect(
        {
            "s": odd(
                {"name": "bare"},
                tool("text", "nonsense"),
                tool("scalar", {"type": "string"}),
                tool("dangling", {"properties": {"a": {"$ref": "#/$defs/gone"}}}),
                tool("sloppy", {"properties": {"a": {"type": "string", "required": True}}}),
                {"description": "no name"},
            )
        }
    )
    assert list(run.actions) == ["mcp_s__bare", "mcp_s__sloppy"]
    assert len(run.servers.problems) == 4
    with pytest.raises(ValueError, match="a: 1 is not of type 'string'"):
        await run.call("mcp_s__sloppy", a=1)


async def test_arguments_are_checked_against_the_original_schema(connect, odd):
    either = {
        "anyOf": [
            {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
            {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]},
        ]
    }
    run = await connect({"s": odd(tool("x", either))})
    with pytest.raises(ValueError, match=r"not valid|required"):
        await run.call("mcp_s__x")
    assert (await run.json("mcp_s__x", id=None, url="u", environment="e", self=1))["arguments"]
    assert (await run.json("mcp_s__x", id=3, **{"a-b": 1}))["arguments"] == {"id": 3, "a-b": 1}


async def test_the_operator_chooses_tools_and_vouches_for_reads(connect, odd):
    entry = odd("query", "pay", "drop", tools=["q*", "pay", "typo"], read_only=["query"])
    run = await connect({"s": entry})
    assert {name: a.reads_only for name, a in run.actions.items()} == {
        "mcp_s__query": True,
        "mcp_s__pay": False,
    }
    assert run.actions["mcp_s__query"].risk is None
    assert "s: pay" in run.actions["mcp_s__pay"].risk
    assert run.servers.problems == ["The MCP server s has no tool named typo."]


@pytest.mark.parametrize("budget", [500, 3000])
async def test_hundreds_of_tools_fit_the_budget_and_stay_reachable(connect, odd, budget):
    servers = {"big": odd(*map(issue_tool, range(400))), "small": odd("search")}
    run = await connect(servers, mcp_tool_tokens=budget)

    assert list(run.actions) == ["mcp_small__search", "mcp_find_tools", "mcp_use_tool"]
    assert estimate_tokens(compact_json({n: a.schema for n, a in run.actions.items()})) <= budget
    found = await run.call("mcp_find_tools", query="thing 399")
    assert found.text.startswith("mcp_big__get_thing_399 {")
    answer = await run.json("mcp_use_tool", name="mcp_big__get_thing_399", arguments={"count": "2"})
    assert (answer["tool"], answer["arguments"]) == ("get_thing_399", {"count": 2})
    with pytest.raises(ValueError, match="'count' is a required property"):
        await run.call("mcp_use_tool", name="mcp_big__get_thing_1", arguments={})

    deleting = {"name": "mcp_big__delete_thing_0", "arguments": {"count": 1}}
    assert run.actions["mcp_use_tool"].declared_risk(deleting, {})
    assert (await run.call("mcp_use_tool", **deleting)).writes


async def test_descriptions_are_abridged_before_any_tool_is_hidden(connect, odd):
    run = await connect({"s": odd(*map(issue_tool, range(12)))})
    assert len(run.actions) == 12
    assert run.actions["mcp_s__get_thing_1"].schema["description"].endswith("…")
