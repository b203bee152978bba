import threading

import pytest

from support.cast import PASS, Cast, chats_of, collect, delegate, done, go, step

TABLE = """<table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>38<tr><td>Coffee<td>45</table>"""
SPEC = {"dataset": "d1", "title": "Prices"}


@pytest.fixture
def gather(site):
    site.pages["/"] = TABLE
    return [go(site.url), collect("Prices"), done("Collected d1.")]


async def test_independent_sub_tasks_run_at_once_each_in_its_own_tab(app, model, site):
    site.pages.update({"/a": "<p>Page of apples", "/b": "<p>Page of beans"})
    together = threading.Barrier(2, timeout=60)

    def browser(chat):
        path = "a" if "beyond it: Read A" in chat.text else "b"
        if "Step 1 of" in chat.last:
            return step(go(f"{site.url}/{path}"))
        together.wait()
        assert ("apples" in chat.last, "beans" in chat.last) == (path == "a", path == "b")
        return step(done(f"Saw {path}."))

    both = [delegate("browser", "Read A"), delegate("browser", "Read B")]
    model.script = Cast(planner=[both], browser=browser)
    assert (await app.run()).status == "completed"
    assert len(chats_of(model, "Verdict")) == 1
    assert all(text in chats_of(model, "planner")[1].last for text in ("Saw a.", "Saw b."))


async def test_a_budget_is_capped_and_a_partly_done_sub_task_keeps_its_tabs(app, model, site):
    site.pages["/"] = "<p>Half way"

    def browser(chat):
        return step(done("All done.") if "carries on from t1" in chat.text else go(site.url))

    plan = [delegate("browser", "Read it", 1), delegate("browser", "Finish", 99, continues="t1")]
    model.script = Cast(planner=plan, browser=browser, last_call=step(done("Got half way.", False)))
    assert (await app.run()).status == "completed"
    assert "t1 browser, 1 of 1 steps, NOT done" in chats_of(model, "planner")[1].last
    continued = chats_of(model, "browser")[-1]
    assert all(text in continued.text for text in ("Step 1 of 16", "Half way", "Got half way."))
    assert len(site.hits("/")) == 1


async def test_the_supervisors_failure_goes_back_to_the_planner(app, model):
    verdict = {**PASS, "passed": False, "score": 20, "suggestions": ["Use the official site."]}
    model.script = Cast(
        planner=[delegate("tools", "Look"), done("No luck.", False)], Verdict=verdict
    )
    events = await app.run()
    assert all(t in chats_of(model, "planner")[1].last for t in ("FAIL, 20/100", "official site"))
    assert (events.of("pass")[0]["content"], events.status) == ("FAIL", "incomplete")


async def test_at_the_planners_limit_what_was_gathered_is_still_rendered(app, model, gather):
    model.script = Cast(planner=[delegate("browser", "Get prices")], browser=gather, TableSpec=SPEC)
    events = await app.run("Get the prices.", maxStep=1)
    assert events.status == "incomplete"
    assert [a["name"] for a in (await app.detail(events.run_id))["artifacts"]] == ["Prices.html"]
    assert len(chats_of(model, "planner")) == 1


async def test_a_session_shares_memory_and_datasets_and_another_does_not(app, model, site, gather):
    model.script = Cast(
        planner=[delegate("browser", "Get prices")], browser=gather, summary="Tea is 38."
    )
    await app.run("Get the prices.", sessionId="one")
    chart = {**SPEC, "kind": "bar", "x": "Item", "y": ["Price"]}
    model.script = Cast(planner=[delegate("chart", "d1 as bars")], ChartSpec=chart)
    model.chats.clear()
    assert (await app.run("now as a bar chart", sessionId="one")).status == "completed"
    assert all(
        text in model.chats[0].text for text in ("Get the prices.", "Tea is 38.", 'd1 "Prices"')
    )
    assert len(site.hits("/")) == 1
    model.script = Cast()
    await app.run("Hello", sessionId="two")
    assert "Prices" not in chats_of(model, "planner")[-1].text


async def test_the_planner_queries_an_attachment_and_the_result_fits_the_schema(app, model):
    upload = await app.post(
        "/api/v1/files", files={"file": ("价格.csv", "品名;单价\n茶;38\n咖啡;45\n".encode("gbk"))}
    )
    schema = {
        "type": "object",
        "properties": {"total": {"$ref": "#/$defs/n"}},
        "$defs": {"n": {"type": "integer"}},
    }
    replies = iter([{"result": {"total": "a lot"}}, {"result": {"total": 83}}])
    model.script = Cast(
        planner=[{"query": {"sql": "SELECT sum(单价) FROM d1"}}], Result=lambda chat: next(replies)
    )
    events = await app.run("合计多少？", files=[upload.json()["id"]], resultSchema=schema)
    assert "83" in chats_of(model, "planner")[1].last
    detail = await app.detail(events.run_id)
    assert (detail["status"], detail["result"]) == ("completed", {"total": 83})
    assert set(detail["usage"]["roles"]) == {"planner", "summary"}
    assert detail["usage"]["calls"] == len(model.chats)


async def test_an_attachment_that_cannot_be_read_is_named_with_the_cause(app, model):
    upload = await app.post("/api/v1/files", files={"file": ("book.xlsx", b"PK\x03\x04 broken")})
    model.script = Cast()
    assert "Could not read book.xlsx" in (await app.run(files=[upload.json()["id"]])).answer


async def test_the_answer_streams_before_it_is_given_whole(app, model):
    model.script = Cast(summary="Hello there.")
    events = await app.run("Hello")
    assert (
        "".join(event["content"] for event in events.of("answer_delta"))
        == events.answer
        == "Hello there."
    )


async def test_the_map_agent_is_not_offered_without_a_key(app, model):
    model.script = Cast()
    await app.run()
    actions = model.chats[0].schema["properties"]["action"]["items"]["properties"]
    assert actions["generate_next"]["properties"]["agent"]["enum"] == [
        "browser",
        "tools",
        "table",
        "chart",
        "document",
    ]
