import json

import pytest

from handiwork.llm.presets import PRESETS
from support.http import json_response
from support.providers import form_of, in_turn, provider, refusal
from support.questions import CLICK

REMOTE = [name for name in PRESETS if name != "local"]


@pytest.mark.parametrize("name", REMOTE)
async def test_a_preset_and_its_usual_key_variable_are_enough(name, model, connect, monkeypatch):
    monkeypatch.setenv(PRESETS[name].key_variables[-1], "usual-key")
    model.pages["/v1/models"] = json_response({"data": [{"id": "nomic-embed"}, {"id": "served"}]})
    asker = connect(provider=name, api_key=None, model=None if PRESETS[name].base_url else "served")

    model.script = provider(name, CLICK)
    assert await asker.step() == CLICK
    # Only Qwen's streaming-only models cannot be known beforehand.
    assert len(model.chats) == (2 if name.startswith("qwen") else 1)
    assert model.chats[-1].body["model"] == (PRESETS[name].model or "served")
    assert {request.headers["authorization"] for request in model.requests} == {"Bearer usual-key"}

    model.script = provider(name, "北京晴。")
    assert await asker.text() == "北京晴。" == "".join(asker.pieces)


@pytest.mark.parametrize("name", REMOTE)
async def test_without_its_preset_the_ladder_finds_a_way_and_remembers_it(name, model, connect):
    model.script = provider(name, CLICK)
    asker = connect()
    assert await asker.step() == CLICK
    first = [json.dumps(chat.body) for chat in model.chats]
    assert len(set(first)) == len(first)

    assert await asker.step() == CLICK
    assert [json.dumps(chat.body) for chat in model.chats[len(first) :]] == first[-1:]


async def test_thinking_can_be_turned_back_on(model, connect):
    model.script = provider("deepseek", CLICK)
    asker = connect(provider="deepseek", extra_body={"thinking": {"type": "enabled"}})
    assert await asker.step() == CLICK
    body = model.chats[-1].body
    assert body["thinking"] == {"type": "enabled"}
    assert "tool_choice" not in body and not form_of(body)


async def test_a_model_that_must_think_is_no_longer_asked_not_to(model, connect):
    model.script = in_turn(refusal("'reasoning_effort' does not support 'none'"), CLICK)
    assert await connect(provider="openai").step() == CLICK
    assert "reasoning_effort" not in model.chats[1].body and model.chats[1].tool


async def test_a_burst_limit_is_waited_out(model, connect):
    model.script = in_turn(refusal("slow down", 429, code="RequestBurstTooFast"), CLICK)
    assert await connect(provider="ark").step() == CLICK
