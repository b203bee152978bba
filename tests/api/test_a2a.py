import pytest
from a2a import types
from a2a.helpers import get_data_parts
from a2a.utils.errors import InvalidParamsError, TaskNotCancelableError, TaskNotFoundError

from support.callers import a2a_client, counting, send
from support.cast import Cast, Gate, done
from support.recipes import put
from support.shop import orders, shop

State = types.TaskState
TOOLS = {"agent": "tools"}


async def test_a_stream_waits_for_input_and_ends_with_artifacts(app, model):
    model.script = Cast(worker=[{"ask_human": {"question": "Which item?"}}, done("Here it is.")])
    sheet = types.Part(raw=b"Item,Price\nTea,38\n", filename="prices.csv")
    async with a2a_client(app.base_url) as client:
        first, *_, last = await send(client, "Look it up.", TOOLS, sheet)
        status = last.status_update.status
        assert status.state == State.TASK_STATE_INPUT_REQUIRED
        assert "Which item?" in status.message.parts[0].text
        await app.engine.store.files.save(first.task.id, "报告.pdf", b"%PDF", "artifact")
        replies = await send(client, "Tea", task=first.task.id)
        assert replies[-1].status_update.status.state == State.TASK_STATE_COMPLETED
        streamed = [r.artifact_update.artifact for r in replies if r.HasField("artifact_update")]
        task = await client.get_task(types.GetTaskRequest(id=first.task.id))
    answer, dataset, file = task.artifacts
    assert streamed == [answer, dataset, file] and answer.parts[0].text.startswith("Here it is.")
    assert get_data_parts(dataset.parts)[0]["rows"] == [["Tea", 38]]
    assert "Tea,38" in (await app.get(dataset.parts[1].url)).text
    assert (await app.get(file.parts[0].url)).content == b"%PDF"


async def test_a_recipe_is_a_skill_on_the_card(serve, model):
    app = await serve(token="sesame")
    app.headers["Authorization"] = "Bearer sesame"
    await put(app, counting())
    card = (await app.get("/.well-known/agent-card.json")).json()
    assert [skill["id"] for skill in card["skills"]] == ["errand", "recipe_count"]
    async with a2a_client(app.base_url, streaming=False, headers=app.headers) as client:
        (reply,) = await send(client, {"recipe": "count", "parameters": {"last": 3}})
        with pytest.raises(InvalidParamsError, match="No recipe is named"):
            await send(client, {"recipe": "other"})
    assert (await app.detail(reply.task.id))["message"] == "Count to 3."
    assert get_data_parts(reply.task.artifacts[1].parts)[0]["rows"] == [[1], [2], [3]]
    assert model.chats == []


async def test_a_task_is_cancelled_once(app, model):
    model.script = Cast(worker=[gate := Gate(done())])
    async with a2a_client(app.base_url, streaming=False) as client:
        (reply,) = await send(client, "Look.", TOOLS, at_once=True)
        cancel = types.CancelTaskRequest(id=reply.task.id)
        assert (await client.cancel_task(cancel)).status.state == State.TASK_STATE_CANCELED
        gate.opened.set()
        with pytest.raises(TaskNotCancelableError):
            await client.cancel_task(cancel)
        with pytest.raises(TaskNotFoundError):
            await client.get_task(types.GetTaskRequest(id="none"))


async def test_no_message_grants_an_approval(app, model, site):
    model.script = Cast(browser=shop(site))
    async with a2a_client(app.base_url, streaming=False) as client:
        (reply,) = await send(client, "Order tea.", {"agent": "browser"})
        assert reply.task.status.state == State.TASK_STATE_INPUT_REQUIRED
        with pytest.raises(Exception, match="Only a person can approve"):
            await send(client, "yes", task=reply.task.id)
    assert orders(site) == []


async def test_a_client_of_version_0_3_learns_that_partial_work_is_not_completed(app, model):
    model.script = Cast(worker=[done("Only half.", success=False)])
    parts = [{"kind": "text", "text": "Look."}, {"kind": "data", "data": TOOLS}]
    params = {"message": {"messageId": "1", "role": "user", "parts": parts}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": params}
    task = (await app.post("/a2a", json=body)).json()["result"]
    assert (task["status"]["state"], task["metadata"]["status"]) == ("failed", "incomplete")
