import asyncio
import json
import threading

import pytest

from handiwork.domain.errors import UnusableReply
from handiwork.llm.question import TEXT, Message, Question
from support.providers import event, in_turn, reply, stream, text_stream
from support.questions import CLICK, STATE

GOOD = json.dumps(CLICK)
PAY = json.dumps({**CLICK, "action": [{"input_text": {"index": 1, "text": "pay 1000"}}]})


async def test_an_invalid_reply_is_asked_for_again_with_the_error(model, connect):
    model.script = in_turn({"current_state": STATE, "action": [{"click_element": {}}]}, CLICK)
    asker = connect()
    assert await asker.step("The page.") == CLICK
    assert model.chats[1].last.startswith("The page.")
    assert "action.0.click_element.index: Field required" in model.chats[1].last
    assert [usage.calls for usage in asker.spent] == [1, 1]


@pytest.mark.parametrize("nonsense", [{"weather": "fine"}, "Hello.", reply("")])
async def test_asking_again_is_bounded(nonsense, model, connect):
    model.script = in_turn(nonsense)
    with pytest.raises(UnusableReply, match="HANDIWORK_MODEL"):
        await connect().step()
    assert 3 <= len(model.chats) <= 5


@pytest.mark.parametrize(
    "cut",
    [
        reply(arguments=PAY[:-7], finish="length"),
        reply(arguments=PAY[:-7], finish="tool_calls"),
        reply(arguments=PAY, finish="length"),
        reply(PAY[:-2]),
        stream([event({"tool_calls": [{"function": {"arguments": PAY[:-7]}}]}, "stop")]),
    ],
)
async def test_a_reply_that_was_cut_off_is_never_returned(cut, model, connect):
    model.script = in_turn(cut, CLICK)
    assert await connect().step() == CLICK
    model.script = in_turn(cut)
    with pytest.raises(UnusableReply, match="HANDIWORK_MAX_OUTPUT_TOKENS"):
        await connect().step()


async def test_streamed_arguments_are_joined_and_reasoning_is_ignored(model, connect):
    calls = [{"index": 0, "function": {"arguments": piece}} for piece in (GOOD[:9], GOOD[9:])]
    deltas = [{"reasoning_content": PAY}, *({"tool_calls": [call]} for call in calls)]
    model.script = in_turn(stream([*map(event, deltas), event({}, "tool_calls")]))
    assert await connect().step() == CLICK


async def test_text_is_passed_on_while_it_is_being_written(model, connect):
    seen, pieces = threading.Event(), []

    def write():
        yield event({"reasoning_content": "secret"})
        yield from (event({"content": p}) for p in ("<thi", "nk>secret</th", "ink>\n北京"))
        yield event({"content": "\u2028晴" if seen.wait(60) else "never seen"}, "stop")

    async def on_text(piece):
        pieces.append(piece)
        seen.set()

    model.script = lambda chat: stream(write())
    question = Question("summary", [Message("user", "Sum up.")], TEXT, on_text=on_text)
    assert await connect().ask(question) == "北京\u2028晴"
    assert pieces == ["北京", "\u2028晴"]


async def test_reasoning_with_only_a_closing_tag_is_held_back_once_known(model, connect):
    model.script = in_turn(reply("hm</think>", GOOD), text_stream("secret", "</think>", "A", "B"))
    asker = connect()
    await asker.step()
    assert await asker.text() == "AB"
    assert asker.pieces == ["A", "B"]


async def test_a_retried_stream_repeats_nothing(model, connect):
    model.script = in_turn(stream([event({"content": "One,"})]), text_stream("On", "e, two."))
    asker = connect()
    assert await asker.text() == "One, two." == "".join(asker.pieces)
    assert len(asker.spent) == 2


async def test_text_that_is_all_reasoning_is_asked_for_again(model, connect):
    model.script = in_turn("<think>and so on", "Sunny.")
    asker = connect()
    assert await asker.text() == "Sunny." == "".join(asker.pieces)


async def test_text_cut_at_the_output_limit_comes_with_a_warning(model, connect):
    model.script = in_turn(reply("It was a dark and", finish="length"))
    asker = connect()
    assert await asker.text() == "It was a dark and"
    assert "HANDIWORK_MAX_OUTPUT_TOKENS" in asker.warnings[0]


@pytest.mark.parametrize(
    "hits", [{"prompt_cache_hit_tokens": 800}, {"prompt_tokens_details": {"cached_tokens": 800}}]
)
async def test_usage_has_cached_tokens_and_their_price(hits, model, connect):
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, **hits}
    model.script = in_turn(reply(arguments=GOOD, usage=usage))
    asker = connect(price={"input": 2, "cached": 0.5, "output": 8})
    await asker.step()
    [spent] = asker.spent
    assert (spent.prompt_tokens, spent.cached_tokens, spent.completion_tokens) == (1000, 800, 50)
    assert spent.cost == pytest.approx((200 * 2 + 800 * 0.5 + 50 * 8) / 1e6)


async def test_usage_is_estimated_where_none_is_reported(model, connect):
    model.script = in_turn(reply(arguments=GOOD))
    asker = connect()
    await asker.step("北" * 500 + "\ud83d")
    assert asker.spent[0].prompt_tokens > 500 and asker.spent[0].completion_tokens > 0
    assert asker.spent[0].cost is None


async def test_a_call_can_be_cancelled_while_the_model_is_silent(model, connect):
    asked, release = threading.Event(), threading.Event()
    model.script = lambda chat: (asked.set(), release.wait(60), CLICK)[-1]
    call = asyncio.create_task(connect().step())
    await asyncio.to_thread(asked.wait, 60)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    release.set()


async def test_a_reply_that_loops_under_a_schema_is_stopped_and_asked_for_again(model, connect):
    def endless():
        yield event({"content": '{"current_state": {"memory": "'})
        while True:
            yield event({"content": "The date is set, so I go on to set the date. " * 5})

    model.script = in_turn(stream(endless()), GOOD)
    asker = connect(provider="llama.cpp")
    assert await asker.step() == CLICK
    assert "kept repeating itself" in model.chats[1].last
    assert asker.spent[0].completion_tokens < 1000


async def test_a_long_reply_of_similar_rows_is_no_loop(model, connect):
    rows = "\n".join(f"2027-01-01,Beijing,{n},0" for n in range(2000))
    whole = {**CLICK, "action": [{"input_text": {"index": 1, "text": rows}}]}
    text = json.dumps(whole)
    model.script = in_turn(text_stream(*(text[n : n + 50] for n in range(0, len(text), 50))))
    assert await connect(provider="llama.cpp").step() == whole
