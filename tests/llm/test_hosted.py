"""What hosted providers are reported to answer, played by mocks. No provider is reached."""

import json

import pytest

from handiwork.domain.errors import ConfigError, ContentRefused, ModelError, UnusableReply
from handiwork.domain.settings import Settings
from handiwork.llm.endpoint import resolve
from handiwork.llm.models import Models
from handiwork.llm.question import Message
from support.http import json_response
from support.providers import in_turn, refusal, reply
from support.questions import CLICK

GOOD = json.dumps(CLICK)
HISTORY = [Message("user", "The task."), Message("assistant", GOOD)]
MALFORMED = reply(finish="function_call_filter: MALFORMED_FUNCTION_CALL")
THOUGHT_ONLY = reply("", finish="length", reasoning_content="Let me see")


def gemini_limit(quota, delay):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    error = {"code": 429, "message": "You exceeded your current quota. " * 30, "details": details}
    return json_response([{"error": error}], 429)


def limits(model):
    return [chat.body["max_tokens"] for chat in model.chats]


@pytest.mark.parametrize(
    ("name", "switch"),
    [
        ("gemini", {"reasoning_effort": "low"}),
        ("ollama", {"reasoning_effort": "none"}),
        ("vllm", {"chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
async def test_each_provider_gets_its_own_thinking_switch(name, switch, model, connect):
    model.script = in_turn(CLICK)
    await connect(provider=name).step()
    assert switch.items() <= model.chats[0].body.items()


async def test_thinking_that_uses_up_the_limit_gets_more_and_is_switched_off(model, connect):
    model.script = in_turn(THOUGHT_ONLY, CLICK)
    asker = connect(context_tokens=100_000)
    assert await asker.step() == CLICK == await asker.step()
    assert limits(model) == [8192, 32_768, 32_768]
    assert ["chat_template_kwargs" in chat.body for chat in model.chats] == [False, True, True]
    assert all(chat.tool for chat in model.chats)


async def test_a_limit_that_the_user_set_is_never_exceeded(model, connect):
    model.script = in_turn(THOUGHT_ONLY)
    with pytest.raises(UnusableReply, match="HANDIWORK_MAX_OUTPUT_TOKENS"):
        await connect(max_output_tokens=500).step()
    assert set(limits(model)) == {500}


async def test_a_limit_that_is_too_high_is_lowered_not_dropped(model, connect):
    too_high = refusal("Invalid max_tokens value, the valid range of max_tokens is [1, 4096]")
    model.script = lambda chat: too_high if chat.body["max_tokens"] > 4096 else CLICK
    asker = connect()
    assert await asker.step() == CLICK == await asker.step()
    assert limits(model) == [8192, 4096, 4096]


@pytest.mark.parametrize("headers", [None, {"Retry-After": 0}])
async def test_a_limit_per_minute_is_retried_for_over_a_minute(headers, model, connect, waits):
    limited = refusal("Allocated quota exceeded", 429, headers, code="insufficient_quota")
    model.script = lambda chat: limited if sum(waits) < 70 else CLICK
    assert await connect().step() == CLICK
    waits.clear()
    model.script = in_turn(limited)
    with pytest.raises(ModelError, match="keeps limiting the rate"):
        await connect().step()
    assert 70 <= sum(waits) < 100


async def test_geminis_retry_delay_is_honoured(model, connect, waits):
    model.script = in_turn(gemini_limit("GenerateRequestsPerMinutePerProject", "37.5s"), CLICK)
    assert await connect().step() == CLICK
    assert waits == [37.5]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (refusal("Country, region, or territory not supported", 403), "country or region"),
        (refusal("User location is not supported for the API use."), "country or region"),
        (refusal("This model is not available in your region.", 403), "country or region"),
        (refusal("Request not allowed", 403), "may not serve your region"),
        (refusal("Stopped", 403, code="AllocationQuota.FreeTierOnly"), "quota left"),
        (refusal("Rate limit exceeded: free-models-per-day", 429), "quota left"),
        (gemini_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "9s"), "quota left"),
    ],
)
async def test_a_region_or_a_spent_quota_is_not_blamed_on_the_key(response, cause, model, connect):
    model.script = in_turn(response)
    with pytest.raises(ModelError, match=cause) as caught:
        await connect().step()
    assert "did not accept the key" not in str(caught.value) and len(model.chats) == 1


async def test_thinking_that_shows_only_in_the_total_is_counted(model, connect):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 920}
    model.script = in_turn(reply(arguments=GOOD, usage=usage))
    asker = connect()
    await asker.step()
    assert asker.spent[0].completion_tokens == 820


@pytest.mark.parametrize("finish", ["content_filter: PROHIBITED_CONTENT", "SAFETY"])
async def test_geminis_words_for_a_filter_are_understood(finish, model, connect):
    model.script = in_turn(reply(finish=finish))
    with pytest.raises(ContentRefused, match=finish):
        await connect().step()
    assert len(model.chats) == 1


@pytest.mark.parametrize(("slips", "tools"), [(1, [True] * 3), (2, [True, True, False, True])])
async def test_a_malformed_call_does_not_turn_tools_off(slips, tools, model, connect):
    model.script = in_turn(*[MALFORMED] * slips, CLICK)
    asker = connect()
    assert await asker.step() == CLICK == await asker.step()
    assert ["tools" in chat.body for chat in model.chats] == tools


async def test_openrouters_real_error_is_read(model, connect):
    raw = json.dumps({"error": {"message": "temperature is not supported"}})
    model.script = in_turn(refusal("Provider returned error", metadata={"raw": raw}), CLICK)
    assert await connect().step() == CLICK
    assert "temperature" not in model.chats[1].body and "tool_choice" in model.chats[1].body


async def test_a_feature_is_remembered_as_refused_only_if_leaving_it_out_helped(model, connect):
    model.script = in_turn(refusal("Bad input near the word 'tools'"))
    asker = connect(provider="ark")
    with pytest.raises(ModelError):
        await asker.step()
    model.script = lambda chat: refusal("Bad request") if "thinking" in chat.body else CLICK
    assert await asker.step() == CLICK == await asker.step()
    assert "tool_choice" in model.chats[-1].body


@pytest.mark.parametrize(
    ("name", "marker", "places"),
    [
        ("anthropic/claude-sonnet-5", "cache_control", [0, 2]),
        ("gpt-5.6-luna", "prompt_cache_breakpoint", [0, 1, 2]),
        ("gpt-6-sol", "prompt_cache_breakpoint", [0, 1, 2]),
        ("gpt-5.4-mini", "cache", []),
        ("gpt-35-turbo", "cache", []),
    ],
)
async def test_the_stable_messages_are_marked_for_the_cache(name, marker, places, model, connect):
    model.script = in_turn(CLICK)
    await connect(model=name).step(history=HISTORY)
    messages = model.chats[0].body["messages"]
    assert [n for n, message in enumerate(messages) if marker in json.dumps(message)] == places


async def test_a_refused_marker_is_left_out(model, connect):
    model.script = in_turn(refusal("Unknown parameter: 'prompt_cache_options'"), CLICK)
    assert await connect(model="gpt-6-sol").step() == CLICK
    assert "cache" not in json.dumps(model.chats[1].body)


@pytest.mark.parametrize(("price", "cost"), [({}, 1330), ({"cache_write": 4}, 1780)])
async def test_cache_writes_are_counted_and_priced(price, cost, model, connect):
    details = {"cached_tokens": 600, "cache_write_tokens": 300}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": details}
    model.script = in_turn(reply(arguments=GOOD, usage=usage))
    asker = connect(price={"input": 2, "cached": 0.5, "output": 8, **price})
    await asker.step()
    assert asker.spent[0].cache_write_tokens == 300
    assert asker.spent[0].cost == pytest.approx(cost / 1e6)


@pytest.mark.parametrize(("name", "listed"), [(None, True), (None, False), ("qwen-plus", True)])
async def test_a_retired_model_is_told_with_those_on_offer(name, listed, model, connect):
    if listed:
        model.pages["/v1/models"] = json_response({"data": [{"id": "qwen9"}, {"id": "qwen10"}]})
    model.script = in_turn(refusal("The model does not exist", 404))
    with pytest.raises(ModelError, match="may have been retired") as caught:
        await connect(provider="qwen", model=name).step()
    assert ("It lists: qwen9, qwen10." in str(caught.value)) is listed


def test_a_presets_context_is_its_own_and_prompts_fill_it_only_when_asked_to():
    def settings(**more):
        return Settings(provider="deepseek", api_key="k", **more)

    assert resolve(settings()).context_tokens == 1_000_000
    assert resolve(settings(model="other")).context_tokens == 128_000
    assert Models(settings()).room("worker") == 128_000
    assert Models(settings(context_tokens=500_000)).room("worker") > 490_000


def test_azure_needs_a_resource_and_a_deployment():
    given = {"provider": "azure", "api_key": "k", "base_url": "https://me.openai.azure.com/"}
    endpoint = resolve(Settings(**given, model="mine"))
    assert endpoint.base_url == "https://me.openai.azure.com/openai/v1"
    with pytest.raises(ConfigError, match="HANDIWORK_MODEL"):
        resolve(Settings(**given))
    with pytest.raises(ConfigError, match=r"RESOURCE\.openai\.azure\.com"):
        resolve(Settings(provider="azure", api_key="k"))
