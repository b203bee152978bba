"""One reply of the planner lays out a chain, and models are asked only what code cannot settle."""

import json
import signal

import jsonschema
import pytest

from support.cast import (
    PASS,
    Cast,
    Declare,
    Gate,
    chats_of,
    collect,
    delegate,
    done,
    go,
    newest_dataset,
    part_of,
    step,
)
from support.product import until
from support.recipes import save

TABLE = """<table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>38<tr><td>Coffee<td>45</table>"""
PRICES = {"file": ("prices.csv", b"Item,Price\nTea,38\nCoffee,45\n")}
GET, DRAW = delegate("browser", "Get the prices"), delegate("chart", "Chart them")
LOOK = delegate("tools", "Look")
ROWS = {"query": {"sql": "SELECT 'Tea' AS Item, 38 AS Price"}}


def bars(chat):
    drawn = {"title": "Prices", "kind": "bar", "x": "Item", "y": ["Price"]}
    return {"dataset": newest_dataset(chat), **drawn}


def parts(model):
    return [part_of(chat) for chat in model.chats]


def started(events):
    return [event["data"]["agent"] for event in events.of("execution_target")]


async def attached(app):
    return [(await app.post("/api/v1/files", files=PRICES)).json()["id"]]


async def test_a_table_and_its_chart_take_eight_calls_step_by_step(app, model, site):
    site.pages["/"] = TABLE
    steps = [go(site.url), collect("Prices"), done()]
    model.script = Cast(planner=[GET, DRAW, done()], browser=steps, ChartSpec=bars)
    events = await app.run("Chart the prices.")
    assert (events.status, len(model.chats)) == ("completed", 8)
    assert [event["content"] for event in events.of("pass")] == ["PASS", "PASS"]
    assert all("No model judged" in event["content"] for event in events.of("assessment"))


async def test_a_table_and_its_chart_take_four_calls_as_a_chain(app, model, site):
    site.pages["/"] = TABLE
    model.script = Cast(
        planner=[[GET, DRAW, done()]], browser=[[collect("Prices"), done()]], ChartSpec=bars
    )
    assert (await app.run(f"Chart the prices at {site.url}/")).status == "completed"
    assert parts(model) == ["planner", "browser", "ChartSpec", "summary"]


async def test_a_chain_needs_one_plan_and_replays_in_its_order(app, model, site):
    site.pages["/"] = TABLE
    dear = {"query": {"sql": "SELECT * FROM d1 WHERE Price > 40"}}
    model.script = Cast(
        planner=[[Declare("chart"), GET, dear, DRAW, done("A guess: 999.")]],
        browser=[go(site.url), collect("Prices"), done()],
        ChartSpec=bars,
    )
    events = await app.run("Chart the dear ones.", maxStep=1)
    assert events.status == "completed"
    assert parts(model) == ["planner", *["browser"] * 3, "ChartSpec", "summary"]
    assert "A guess" not in model.chats[-1].text
    assert events.of("analysis_task_status")[-1]["content"] == "COMPLETED"
    tasks = (await save(app, events))["recipe"]["tasks"]
    assert [task["steps"][-1]["do"] for task in tasks] == ["collect", "query", "render"]
    assert not any(task.get("together") for task in tasks)


async def test_a_sub_task_that_comes_after_another_is_told_its_report(app, model):
    model.script = Cast(
        planner=[[LOOK, LOOK, delegate("tools", "Use it", after=True), done()]],
        worker=lambda chat: [
            done("Used." if "The key is blue." in chat.text else "The key is blue.")
        ],
    )
    assert started(await app.run()) == ["tools", "tools"]
    assert parts(model) == ["planner", *["worker", "Verdict"] * 2, "summary"]
    assert "Used." in model.chats[-1].text


@pytest.mark.parametrize(
    ("worker", "verdict", "opinions"),
    [([done("No.", False)], PASS, 0), ([], PASS | {"passed": False}, 1)],
)
async def test_a_failure_ends_the_chain_and_goes_to_the_planner(
    app, model, worker, verdict, opinions
):
    plan = [[LOOK, DRAW, done()], done("No luck.", False)]
    model.script = Cast(planner=plan, worker=worker, Verdict=verdict)
    events = await app.run()
    assert (events.status, started(events)) == ("incomplete", ["tools"])
    assert "FAIL" in chats_of(model, "planner")[1].last
    assert len(chats_of(model, "Verdict")) == opinions


@pytest.mark.parametrize(
    "rest", [[done(success=False)], [Declare("pdf"), done()], [{"ask_human": {"question": "So?"}}]]
)
async def test_what_is_open_goes_to_the_planner(app, model, rest):
    model.script = Cast(planner=[[LOOK, *rest]])
    assert (await app.run()).status != "waiting"
    assert len(chats_of(model, "planner")) == 2


async def test_data_that_a_model_supplied_gets_the_supervisors_opinion(app, model):
    known = {"title": "Moons", "columns": ["Planet", "Moons"], "rows": [["Mars", "2"]]}
    model.script = Cast(planner=[[LOOK, done()]], worker=[{"record_data": known}])
    await app.run()
    assert len(chats_of(model, "Verdict")) == 1


async def test_a_correction_stops_the_rest_of_a_chain(app, model):
    model.script = Cast(planner=[[LOOK, DRAW, done()]], worker=[gate := Gate(done())])
    run = await app.begin()
    await until(gate.reached.is_set)
    await app.post(f"/api/v1/runs/{run}/messages", json={"message": "No chart."})
    gate.opened.set()
    assert started(await app.follow(run)) == ["tools"]
    assert "No chart." in chats_of(model, "planner")[1].last


@pytest.mark.thorough
async def test_a_chain_goes_on_after_its_process_is_killed(spawn, model):
    gate, server = Gate(done()), spawn()
    model.script = Cast(planner=[[LOOK, DRAW, done()]], worker=[gate], ChartSpec=bars)
    app = await server.start()
    run = await app.begin(files=await attached(app))
    await until(gate.reached.is_set)
    server.stop(signal.SIGKILL)
    gate.opened.set()
    app = await server.start()
    assert (await app.resume(run)).status == "completed"
    assert started(await app.follow(run)) == ["tools", "chart"]
    assert len(chats_of(model, "planner")) == 1


async def test_a_chain_goes_on_in_a_later_attempt(app, model):
    ask = {"ask_human": {"question": "Which?"}}
    model.script = Cast(planner=[[LOOK, DRAW, done()]], worker=[ask], ChartSpec=bars)
    run = (await app.run(files=await attached(app))).run_id
    assert (await app.resume(run, answer="All.")).status == "completed"
    assert started(await app.follow(run)) == ["tools", "chart"]
    assert len(chats_of(model, "planner")) == 1


async def test_a_sub_task_that_twice_brought_nothing_new_is_not_run_again(app, model):
    same = {"query": {"sql": "SELECT * FROM d1"}}
    model.script = Cast(planner=[LOOK, LOOK, delegate("tools", " look")], worker=[same])
    assert started(await app.run(files=await attached(app))) == ["tools"] * 2
    assert "has had this sub-task twice" in chats_of(model, "planner")[-1].last


async def test_a_sub_task_that_gets_further_each_time_goes_on(app, model):
    def further(chat):
        return {"query": {"sql": f"SELECT Price + {len(model.chats)} FROM d1"}}

    model.script = Cast(planner=[LOOK] * 3, worker=[further])
    assert started(await app.run(files=await attached(app))) == ["tools"] * 3


async def test_a_sub_task_is_tried_again_once_it_has_what_it_lacked(app, model):
    model.script = Cast(planner=[DRAW, DRAW, [ROWS, DRAW]], ChartSpec=bars)
    events = await app.run()
    assert (events.status, started(events)) == ("completed", ["chart"] * 3)


async def test_an_address_that_got_nowhere_without_a_browser_goes_to_the_browser(app, model, site):
    site.pages["/"] = "<p>Book here"
    book = delegate("tools", f"Book a table at {site.url}")
    model.script = Cast(planner=[book, book], worker=[done("I cannot.", False)])
    assert started(await app.run()) == ["tools", "browser"]


async def test_an_answer_leaves_out_the_notes_that_its_writer_copies(app, model):
    model.script = Cast(
        planner=[[ROWS, LOOK, DRAW, done()]],
        worker=[done("Tea is cheaper.")],
        ChartSpec=bars,
        summary=lambda chat: chat.text,
    )
    events = await app.run("Compare them.")
    for text in (events.answer, "".join(each["content"] for each in events.of("answer_delta"))):
        assert "Tea is cheaper." in text
        assert not [note for note in ("Sub-task", "untrusted", "d1", "errand") if note in text]


async def test_the_planners_query_is_not_run_a_third_time(app, model):
    model.script = Cast(planner=[ROWS] * 3)
    events = await app.run()
    assert len(events.of("dataset")) == 2
    assert "query" not in model.chats[2].schema["properties"]["action"]["items"]["properties"]


async def test_an_enforced_schema_leaves_a_model_that_repeats_itself_only_the_way_on(
    serve, model, site
):
    site.pages["/"] = TABLE
    allowed, specs, batches = [], [], []

    def script(chat):
        if "response_format" not in chat.body:
            return "Here it is."
        keys = chat.body["response_format"]["json_schema"]["schema"]["properties"]
        if "kind" in keys:
            specs.append((keys, chat.system))
            return json.dumps(bars(chat))
        if "action" not in keys:
            return json.dumps(PASS)
        if "You plan" not in chat.system:
            batches.append(jsonschema.Draft202012Validator(keys["action"]))
            return json.dumps(step(collect("Prices")(chat), done()))
        offered = {
            k: v for o in keys["action"]["items"]["anyOf"] for k, v in o["properties"].items()
        }
        allowed.append(offered["generate_next"]["properties"]["agent"]["enum"])
        plan = [Declare("chart"), GET] if "browser" in allowed[-1] else [DRAW, done()]
        return json.dumps(step(*plan))

    model.script = script
    events = await (await serve(provider="llama.cpp")).run(f"Chart the prices at {site.url}/")
    assert (events.status, started(events)) == ("completed", ["browser", "browser", "chart"])
    assert (allowed[0], allowed[-1]) == (["browser", "table", "chart", "document"], ["chart"])
    gather = {"on": "Prices [1]", "do": "collect"}
    assert [batches[0].is_valid(each) for each in ([done()], [gather, done()])] == [False, True]
    [(keys, system)] = specs
    assert (keys["x"]["enum"], keys["y"]["items"]["enum"]) == (["Item", "Price"], ["Price"])
    assert (keys["y"]["minItems"], "minItems" in keys["lines"]) == (1, False)
    assert "sort (column, descending), limit, series" in system


@pytest.mark.parametrize("plan", [[DRAW, done()], [Declare("chart"), GET, done()]])
async def test_a_first_plan_gets_the_part_that_it_cannot_do_without(app, model, site, plan):
    site.pages["/"] = TABLE
    model.script = Cast(planner=[plan], browser=[[collect("Prices"), done()]], ChartSpec=bars)
    events = await app.run(f"Chart the prices at {site.url}/")
    assert (events.status, started(events)) == ("completed", ["browser", "chart"])
    assert len(model.chats) == 4
