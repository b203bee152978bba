import asyncio
import os

import pytest

from support.cast import Cast
from support.forked import command
from support.http import json_response
from support.model import ScriptedModel
from support.npm import Everything, needs_npm

SETTINGS = "/api/v1/settings"
NO_MODEL = {"base_url": None, "api_key": None, "model": None}
KEY = "sk-saved-key-123"


def at(model, **more):
    return {"model": {"baseUrl": model.base_url, "model": "scripted", **more}}


@pytest.fixture
def elsewhere():
    other = ScriptedModel(Cast(Check={"ok": True}))
    yield other
    other.close()


async def test_a_saved_model_serves_every_process_and_its_key_never_comes_out(
    serve, model, settings
):
    model.script = Cast(Check={"ok": True})
    first, second = await serve(**NO_MODEL), await serve(**NO_MODEL)
    assert (await first.get(SETTINGS)).json()["inForce"] is None
    saved = await first.patch(SETTINGS, json=at(model, apiKey=KEY))
    assert (saved.json()["model"]["hasKey"], KEY in saved.text) == (True, False)
    assert (await second.run()).status == "completed"
    doctor = await asyncio.to_thread(command, dict(os.environ), "doctor")
    assert "ok    model" in doctor.stdout
    assert {request.headers["authorization"] for request in model.requests} == {f"Bearer {KEY}"}
    files = [path for path in settings.home.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    assert (await first.patch(SETTINGS, json={"model": None})).json()["inForce"] is None


async def test_a_key_stays_with_its_address_and_never_goes_to_another(serve, model, elsewhere):
    model.script = Cast()
    app = await serve(**{**NO_MODEL, "api_key": "sk-the-operators-1"})
    await app.patch(SETTINGS, json=at(model, apiKey=KEY))
    await app.patch(SETTINGS, json=at(model, contextTokens=16000))
    await app.run()
    assert model.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert (await app.post(f"{SETTINGS}/check", json=at(elsewhere))).is_success
    await app.patch(SETTINGS, json=at(elsewhere))
    await app.run()
    assert len(elsewhere.chats) > 1
    assert not any("authorization" in request.headers for request in elsewhere.requests)


async def test_an_agents_key_does_not_follow_the_address_either(serve, model, elsewhere):
    app = await serve(**NO_MODEL)
    await app.patch(SETTINGS, json=at(model))
    agent = {"id": "own", "settings": {"roles": {"planner": {"api_key": KEY}}}}
    assert (await app.put("/api/v1/agents/own", json=agent)).is_success
    refused = await app.patch(SETTINGS, json=at(elsewhere))
    assert (refused.status_code, "'own'" in refused.text) == (422, True)


async def test_what_the_operator_has_set_wins_and_is_named(serve, model, elsewhere):
    model.script = Cast()
    app = await serve(
        location="Oslo", mcp_servers={"a": {"command": "never-run", "disabled": True}}
    )
    servers = {name: {"url": f"{elsewhere.url}/mcp?key={KEY}"} for name in "ab"}
    change = {**at(elsewhere, apiKey=KEY), "location": "Lima", "mcpServers": servers}
    view = (await app.patch(SETTINGS, json=change)).json()
    assert view["fixed"] == ["HANDIWORK_BASE_URL", "HANDIWORK_LOCATION", "HANDIWORK_MODEL"]
    assert view["location"] == "Oslo"
    assert view["mcpServers"] == [
        {"name": "a", "host": None, "saved": True, "fixed": True},
        {"name": "b", "host": f"127.0.0.1:{elsewhere.port}", "saved": True, "fixed": False},
    ]
    await app.run()
    assert (model.requests[-1].headers["authorization"], elsewhere.requests) == ("Bearer test", [])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"mcpServers": {"a": {"url": "http://a.example", "command": "ls"}}}, "command"),
        ({"mcpServers": {"a": {"url": "http://a.example", "type": "stdio"}}}, "type"),
        ({"mcpServers": {"a": {"url": "http://a.example:port"}}}, "mcp_servers"),
        ({"model": {"baseUrl": f"https://me:{KEY}@a.example"}}, "baseUrl"),
        ({"model": {"provider": "nobody", "apiKey": KEY}}, "nobody"),
        ({"model": {"provider": "deepseek"}}, "needs a key"),
        ({"model": {"apiKey": KEY}}, "provider"),
        ({"model": {"baseUrl": "my server"}}, "must be a web address"),
        ({"mcpServers": {"my maps": {"url": "a.example"}}}, "use up to 64 letters"),
        ({"approvals": "never"}, "approvals"),
    ],
)
async def test_a_change_that_cannot_be_used_is_refused_and_saves_nothing(serve, change, named):
    app = await serve(**NO_MODEL)
    before = (await app.get(SETTINGS)).json()
    refused = await app.patch(SETTINGS, json=change)
    assert (refused.is_client_error, named in refused.text, KEY in refused.text) == (
        True,
        True,
        False,
    )
    assert (await app.get(SETTINGS)).json() == before


async def test_the_typed_model_is_the_one_tried_even_while_the_operators_wins(
    app, model, elsewhere
):
    typed = {"baseUrl": elsewhere.base_url.removeprefix("http://"), "model": "typed", "apiKey": KEY}
    assert (await app.post(f"{SETTINGS}/check", json={"model": typed})).is_success
    assert (model.requests, elsewhere.requests[-1].headers["authorization"]) == (
        [],
        f"Bearer {KEY}",
    )


async def test_advice_names_where_a_wrong_key_was_set_in_the_readers_language(serve, model):
    model.script = lambda chat: json_response({"error": {"message": "Bad key"}}, 401)
    app = await serve(**NO_MODEL)
    unset = await app.post("/api/v1/settings/check", json={"model": {"provider": "deepseek"}})
    assert "HANDIWORK" not in unset.text
    await app.patch(SETTINGS, json=at(model, apiKey=KEY))
    await app.put("/api/v1/agents/own", json={"id": "own", "settings": {"api_key": "sk-own-12"}})

    async def error(agent, language):
        route = f"/api/v1/runs/{(await app.run(agent=agent)).run_id}"
        return (await app.get(route, headers={"Accept-Language": language})).json()["error"]

    assert (await error("auto", "en")).endswith("Check “API key” in Settings.")
    assert (await error("auto", "zh-CN")).endswith("Bad key）。请检查 设置中的“API 密钥”。")
    assert (await error("own", "en")).endswith("Check `api_key` in the settings of the agent own.")


@needs_npm
async def test_a_remote_server_is_tried_and_then_offers_its_tools(app, model):
    server = await asyncio.to_thread(Everything, "http")
    try:
        change = {"mcpServers": {"all": {"url": server.url}}}
        [found] = (await app.post(f"{SETTINGS}/check", json=change)).json()["findings"]
        assert found.endswith(" tools")
        await app.patch(SETTINGS, json=change)
        model.script = Cast()
        await app.run(agent="tools")
        assert "echo" in str(model.chats[0].body)
    finally:
        server.kill()
    assert (await app.post(f"{SETTINGS}/check", json=change)).status_code == 422
    assert (await app.patch(SETTINGS, json={"mcpServers": {"all": None}})).json()[
        "mcpServers"
    ] == []


async def test_secrets_are_listed_without_their_values(app):
    await app.put("/api/v1/secrets/shop", json={"domain": "shop.example", "value": "hunter-2"})
    assert (await app.get("/api/v1/secrets")).json() == [{"name": "shop", "domain": "shop.example"}]
    assert [(await app.delete("/api/v1/secrets/shop")).status_code for _ in "12"] == [204, 404]
