import pytest

from support.cast import Cast, Gate, click, collect, delegate, fill, go
from support.product import until
from support.recipes import (
    RECIPES,
    last_rows,
    one_task,
    put,
    reason,
    repairer,
    replay,
    report,
    save,
    steps_of,
    switch_off,
)
from support.shop import orders, shop


async def test_a_replay_draws_fresh_data_with_no_model_and_says_what_changed(
    saved, no_model, model, weather
):
    assert (saved["parameters"], saved["needsModel"]) == ({"url": weather.url, "city": "北京"}, [])
    before, weather.warming = weather.rows("北京"), 100
    events = await replay(no_model)
    detail = await no_model.detail(events.run_id)
    assert (events.status, model.chats, detail["usage"]["calls"]) == ("completed", [], 0)
    assert await last_rows(no_model, events) == weather.rows("北京")
    chart = (await no_model.get(f"/content/open/{detail['artifacts'][0]['id']}")).text
    assert all(f"{high}" in chart.split("<table")[1] for _, high, _ in weather.rows("北京"))
    assert "mild" not in str(events)
    figures = events.of("summary_overview")[0]["data"]["figures"]
    assert [figure["state"] for figure in figures] == ["confirmed"] * 12
    assert f"Mon, High: {before[0][1]} → {before[0][1] + 100}" in events.answer
    assert "and 3 more" in events.answer
    assert [(c["changed"], c["added"], c["removed"]) for c in report(events)["changes"]] == [
        (6, 0, 0)
    ]
    assert {event["type"] for event in events} == {
        "analysis",
        "execution",
        "supervision",
        "summary",
        "complete",
    }

    again = await replay(no_model)
    assert (report(again)["comparedWith"], report(again)["changes"][0]["changed"]) == (
        events.run_id,
        0,
    )


async def test_another_parameter_gives_that_citys_chart_in_a_session_with_other_ids(
    saved, app, weather
):
    first = await replay(app)
    city = "Xi'an & ${co}"
    body = {"parameters": {"city": city}, "sessionId": first[0]["sessionId"]}
    events = await app.events(f"{RECIPES}/weather/replay", body)
    detail = await app.detail(events.run_id)
    assert [dataset["id"] for dataset in detail["datasets"]] == ["d2"]
    assert await last_rows(app, events) == weather.rows(city)
    assert (detail["artifacts"][0]["title"], detail["recipe"]) == (f"Highs in {city}", "weather")
    assert "rows of d2" in str(events)
    assert report(events)["changes"] == []


async def test_a_repair_is_offered_as_a_version_that_needs_no_model(saved, app, model, weather):
    weather.edits = [(">Search<", ">Find<")]
    model.script = repairer(click("Find"))
    events = await replay(app, city="上海")
    assert (events.status, len(model.chats)) == ("completed", 2)
    assert (report(events)["offersVersion"], "handiwork" in events.answer) == (True, False)
    assert (await app.get(f"{RECIPES}/weather")).json()["version"] == 1

    revised = await save(app, events, None)
    assert (revised["versions"], revised["parameters"]) == ([1, 2], saved["parameters"])
    assert revised["text"] == saved["text"].replace("name: Search", "name: Find").replace(
        "version: 1", "version: 2"
    )
    switch_off(model)
    assert await last_rows(app, await replay(app, city="广州")) == weather.rows("广州")


async def test_a_new_version_knows_a_form_by_its_renamed_field(saved, app, model, weather):
    weather.edits = [(">City ", ">Town ")]
    model.script = repairer(fill("Town", "北京"))
    revised = await save(app, await replay(app), None)
    assert revised["text"] == saved["text"].replace("City", "Town").replace(
        "version: 1", "version: 2"
    )


async def test_steps_that_a_repairing_model_does_unasked_are_not_done_again(
    saved, app, model, weather, site
):
    weather.edits = [(">Search<", ">Find<")]
    site.requests.clear()
    model.script = repairer(click("Find"), click(">北京"), collect("Forecast", next="Next"))
    events = await replay(app)
    assert (events.status, len(site.hits("/city"))) == ("completed", 2)
    assert len(steps_of(await save(app, events, None))) == len(steps_of(saved))


async def test_a_model_that_claims_a_repair_is_held_to_the_columns(saved, app, model, weather):
    weather.column_order = [0, 2]
    model.script = repairer()
    events = await replay(app)
    assert (events.status, events.of("artifact")) == ("incomplete", [])
    assert 'no column "High"' in reason(events)


async def test_a_chart_whose_spec_no_longer_fits_stops_and_can_be_repaired(
    saved, no_model, app, model
):
    await put(app, saved["text"].replace("- High", "- Peak"), replace=True)
    events = await replay(no_model)
    assert events.status == "failed"
    assert all(
        text in reason(events)
        for text in ("task 2, step 1 (chart)", "Peak", "No model is configured")
    )
    model.script = lambda chat: {
        "dataset": "d1",
        "title": "Lows in 北京",
        "kind": "bar",
        "x": "Day",
        "y": ["Low"],
    }
    revised = await save(app, await app.resume(events.run_id), None)
    assert steps_of(revised)[-1]["with"] == {
        "dataset": "${d1}",
        "title": "Lows in ${city}",
        "kind": "bar",
        "x": "Day",
        "y": ["Low"],
    }


async def test_a_list_that_has_gained_pages_is_read_to_its_end(app, model, weather):
    weather.edits = [
        ("<a class=more", "<a hidden"),
        ("</table>", "<tr><td>Sun<td>1 °C<td>0 °C</table>"),
    ]
    model.script = Cast(browser=[go(f"{weather.url}/city?q=x"), collect("Forecast")])
    await save(app, await app.run("Get the table.", "browser"))
    switch_off(model)
    weather.edits.pop()
    assert (await replay(app)).status == "completed"
    weather.edits = []
    events = await replay(app)
    assert await last_rows(app, events) == weather.rows("x")
    assert [(each["added"], each["removed"]) for each in report(events)["changes"]] == [(3, 0)]


@pytest.fixture
async def ordering(app, model, site):
    model.script = Cast(browser=shop(site))
    events = await app.run("Order some tea.", "browser")
    approval = {events.of("approval")[0]["data"]["id"]: {"approve": True}}
    await save(app, await app.resume(events.run_id, answers=approval), "order")
    switch_off(model)
    site.requests.clear()


async def test_a_risky_step_waits_for_approval_whatever_becomes_of_the_recipe(ordering, app, site):
    refused, approved = [await replay(app, "order", item="milk") for _ in range(2)]
    assert (refused.status, orders(site)) == ("waiting", [])
    assert (await app.delete(f"{RECIPES}/order")).status_code == 204
    question = approved.of("approval")[0]["data"]["id"]
    assert "not approved" in reason(await app.resume(refused.run_id, answer="no"))
    events = await app.resume(approved.run_id, answers={question: {"approve": True}})
    assert (events.status, orders(site)) == ("completed", ["item=milk"])


async def test_a_write_that_was_cut_off_is_never_repeated(ordering, serve, site):
    gate = Gate("<p>Thanks")
    site.pages["/order"] = gate
    first = await serve(approvals="never")
    run = await first.begin(recipe="order")
    await until(gate.reached.is_set)
    await first.engine.stop()
    gate.opened.set()
    events = await (await serve(approvals="never")).resume(run)
    assert (events.status, orders(site)) == ("failed", ["item=tea"])
    assert "may or may not have happened" in reason(events)


async def test_a_replay_carries_on_in_another_process_with_new_indexes(saved, serve, weather, site):
    page = site.pages["/search"]
    gate = site.pages["/search"] = Gate(page)
    first = await serve()
    run = await first.begin(recipe="weather")
    await until(gate.reached.is_set)
    await first.post(f"/api/v1/runs/{run}/pause")
    await first.post(f"/api/v1/runs/{run}/messages", json={"message": "Make it red."})
    gate.opened.set()
    await first.follow(run)
    await first.engine.stop()
    second = await serve()
    events = await second.resume(run)
    assert await last_rows(second, events) == weather.rows("北京")
    assert "left your correction aside" in events.answer


async def test_parallel_and_continued_tasks_and_the_planners_query_replay(app, model, weather):
    def browser(chat):
        if "carries on" in chat.text:
            return [collect("Forecast", next="Next")]
        if "beyond it: Open" in chat.text:
            return [go(f"{weather.url}/city?q=Oslo")]
        return [go(f"{weather.url}/city?q=Rome"), collect("Forecast", next="Next")]

    sql = "SELECT d1.Day, d1.High AS Rome, d2.High AS Oslo FROM d1 JOIN d2 USING (Day)"
    planner = [
        [delegate("browser", "Get Rome."), delegate("browser", "Open Oslo.")],
        delegate("browser", "Collect it.", continues="t2"),
        {"query": {"sql": sql}},
    ]
    model.script = Cast(planner=planner, browser=browser)
    saved = await save(
        app, await app.run("Compare Rome with Oslo."), parameters={"a": "Rome", "b": "Oslo"}
    )
    tasks = saved["recipe"]["tasks"]
    assert [(t["together"], t["continues"]) for t in tasks] == [
        (False, None),
        (True, None),
        (False, 2),
        (False, None),
    ]
    switch_off(model)
    events = await replay(app, b="Lima")
    pairs = zip(weather.rows("Rome"), weather.rows("Lima"), strict=True)
    assert await last_rows(app, events, ("Day", "Rome", "Lima")) == [
        [a[0], a[1], b[1]] for a, b in pairs
    ]
    assert "| Day | Rome | Lima |" in events.answer
    assert events.of("summary_overview")[0]["data"]["flagged"] == []


async def test_an_index_in_a_recipe_is_never_clicked(no_model, site):
    site.pages["/"] = "<a href=/wrong>Go</a>"
    opening = f"{{do: go_to_url, with: {{url: '{site.url}'}}}}"
    await put(
        no_model, one_task("browser", f"{opening}, {{do: click_element, with: {{index: 1}}}}")
    )
    assert ("by number" in reason(await replay(no_model)), site.hits("/wrong")) == (True, [])


async def test_only_the_users_own_words_open_a_private_host(serve, model, site):
    site.pages["/"] = "<p>Here"
    app = await serve(allow_hosts=[])
    opening = "{do: go_to_url, with: {url: '${url}'}}"
    await put(
        app, one_task("browser", opening, "Open ${url}") + f"\nparameters: {{url: '{site.url}'}}"
    )
    switch_off(model)
    refused = await replay(app)
    model.script = Cast(browser=[go(site.url)])
    await app.run("Try again.", "browser", sessionId=refused[0]["sessionId"])
    assert ("is blocked" in reason(refused), site.requests) == (True, [])
    assert (await replay(app, url=site.url)).status == "completed"


@pytest.mark.parametrize(
    ("agent", "step", "problem"),
    [
        ("tools", "{do: host_terminal, with: {command: ls}}", "no action 'host_terminal'"),
        ("tools", "{do: mcp_files__read}", "no action 'mcp_files__read'"),
        ("browser", "{do: wait, with: {seconds: long}}", "seconds: Input should be"),
        ("map", "{do: query, with: {sql: SELECT 1}}", "must be one of"),
    ],
)
async def test_a_recipe_can_ask_only_for_what_a_model_could(no_model, agent, step, problem):
    await put(no_model, one_task(agent, step))
    assert problem in reason(await replay(no_model))


async def test_a_replay_does_not_act_when_its_condition_is_never_met(app, no_model, model, site):
    page = "<p>Price: {}</p><button onclick=\"fetch('/take', {{method: 'POST'}})\">Take</button>"
    site.pages |= {"/": page.format(4), "/take": "ok"}
    condition = {"wait_for": {"text": "Price", "figure": "<5", "seconds": 0.3}}
    model.script = Cast(browser=[go(site.url), [condition, click("Take")]])
    await save(app, await app.run("Take it once it is cheap.", agent="browser"))
    assert (await replay(no_model)).status == "completed" and len(site.hits("/take")) == 2
    site.pages["/"] = page.format(6)
    events = await replay(no_model)
    assert "never <5" in reason(events) and len(site.hits("/take")) == 2
