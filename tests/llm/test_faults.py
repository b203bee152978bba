import threading
import time
import traceback
from email.utils import formatdate

import pytest

from handiwork.domain.errors import ContentRefused, ModelError
from support.http import Response, free_port, json_response
from support.providers import event, in_turn, refusal, reply, stream
from support.questions import CLICK


@pytest.mark.parametrize(
    ("response", "setting"),
    [
        (refusal("Incorrect API key provided: sk-main-secret", 401), "HANDIWORK_API_KEY"),
        (json_response([{"error": {"message": "API key not valid."}}], 400), "HANDIWORK_API_KEY"),
        (refusal("Insufficient Balance", 402), "HANDIWORK_API_KEY"),
        (refusal("Check your plan", 429, code="insufficient_quota"), "HANDIWORK_API_KEY"),
        (refusal("Access denied", code="Arrearage"), "HANDIWORK_API_KEY"),
        (refusal("The model `m` does not exist", 404), "HANDIWORK_MODEL"),
        (refusal("Model Not Exist"), "HANDIWORK_MODEL"),
        (Response("404 page not found", 404), "HANDIWORK_BASE_URL"),
        (Response("<html>Welcome</html>"), "HANDIWORK_BASE_URL"),
        (Response("", 307, {"Location": "/elsewhere"}), "HANDIWORK_BASE_URL"),
    ],
)
async def test_a_wrong_setting_fails_at_once_and_is_named(response, setting, model, connect):
    model.script = in_turn(response)
    with pytest.raises(ModelError, match=setting) as caught:
        await connect().step()
    assert len(model.hits("/v1/chat/completions")) == 1
    assert "main-secret" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "response",
    [
        json_response({"choices": [], "error": {"message": "upstream is busy"}}),
        json_response({"choices": None, "msg": "upstream is busy"}),
        stream(['data: {"error": {"message": "upstream is busy"}}\n\n']),
        Response("upstream is busy", 502),
        refusal("upstream is busy", 500),
    ],
)
async def test_passing_failures_are_retried_a_few_times(response, model, connect, waits):
    model.script = in_turn(response)
    with pytest.raises(ModelError, match="upstream is busy"):
        await connect().step()
    assert len(model.chats) == 5
    assert waits == sorted(waits)
    model.script = in_turn(response, CLICK)
    assert await connect().step() == CLICK


@pytest.mark.parametrize("body", ["", "[]", '{"choices": [3]}', '{"choices": [{"message": "x"}]}'])
async def test_a_malformed_body_is_a_model_error(body, model, connect):
    model.script = in_turn(Response(body))
    with pytest.raises(ModelError):
        await connect().step()


async def test_retry_after_is_honoured_as_seconds_or_a_date(model, connect, waits):
    later = formatdate(time.time() + 200, usegmt=True)
    model.script = in_turn(*(refusal("wait", 429, {"Retry-After": w}) for w in (17, later)), CLICK)
    assert await connect().step() == CLICK
    assert waits[0] == 17 and 60 < waits[1] <= 200


async def test_a_wait_beyond_the_deadline_is_not_begun(model, connect, waits):
    model.script = in_turn(refusal("daily limit", 429, {"Retry-After": 7200}))
    with pytest.raises(ModelError, match="7200 s"):
        await connect().step()
    assert waits == []


async def test_a_stream_that_only_keeps_the_line_alive_times_out(model, connect, waits):
    over = threading.Event()

    def stall():
        yield event({"content": "So"})
        while not over.wait(0.02):
            yield ": keep-alive\n\n" + event({})

    model.script = lambda chat: stream(stall())
    with pytest.raises(ModelError, match="HANDIWORK_MODEL_TIMEOUT"):
        await connect(model_timeout=0.2).text()
    over.set()
    assert len(waits) == 1


@pytest.mark.parametrize(
    "response",
    [
        refusal("Content Exists Risk"),
        refusal("Input data may contain inappropriate content.", code="data_inspection_failed"),
        refusal("The request failed", code="InputTextSensitiveContentDetected"),
        refusal("The prompt was filtered", code="content_filter"),
        reply("", finish="content_filter"),
        reply(refusal="I cannot help with that."),
    ],
)
async def test_a_content_filter_is_neither_retried_nor_bypassed(response, model, connect):
    model.script = in_turn(response)
    with pytest.raises(ContentRefused):
        await connect(fallback={"model": "other"}).step()
    assert len(model.chats) == 1


async def test_a_server_that_is_down_is_named(connect):
    port = free_port()
    with pytest.raises(ModelError, match=f"{port} cannot be reached.*HANDIWORK_BASE_URL"):
        await connect(base_url=f"http://127.0.0.1:{port}/v1").step()
