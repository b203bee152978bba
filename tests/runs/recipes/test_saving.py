"""What goes into a recipe, and what a replay makes of it."""

from datetime import date

import pytest

from handiwork.tools.secrets import add_secret
from support.cast import Cast, click, collect, delegate, done, fill, go, step
from support.http import Response
from support.recipes import (
    RECIPES,
    alone,
    browsing,
    chart_of,
    last_rows,
    reason,
    record,
    repairer,
    replay,
    save,
    steps_of,
    switch_off,
    upload,
)


def query(sql):
    return {"query": {"sql": sql}}


async def test_dead_ends_and_a_title_that_states_the_days_data_are_left_out(
    app, model, weather, site
):
    site.pages["/about"] = "<p>About us"
    weather.edits = [("<h1>", "<a href=/about>About</a><h1>")]
    home, search, *rest, end = browsing(weather, "北京")
    wandering = [
        go(f"{weather.url}/about"),
        [{"click_element": {"index": 999}}],
        home,
        click("About"),
        {"go_back": {}},
        [fill("City", "Peking"), *search],
        *rest,
        [query("SELECT count(*) FROM d1"), query("SELECT * FROM d1 WHERE High > 0"), end],
    ]
    planner = [delegate("browser", "Collect it.", 12), delegate("chart", "Chart d3.")]
    events = await record(
        app,
        model,
        weather,
        browser=wandering,
        planner=planner,
        ChartSpec=chart_of("Sat is warmest"),
    )
    steps = steps_of(await save(app, events))
    assert [each["do"] for each in steps] == [
        "go_to_url",
        "input_text",
        "click_element",
        "click_element",
        "collect",
        "query",
        "render",
    ]
    assert [each["with"] for each in steps[-2:]] == [
        {"sql": "SELECT * FROM ${d1} WHERE High > 0"},
        {"dataset": "${d2}", "title": "High (${city})", "kind": "line", "x": "Day", "y": ["High"]},
    ]


async def test_an_address_that_a_parameter_led_to_is_not_opened_for_another_value(
    app, model, weather, site
):
    site.pages["/c/101"] = Response("", 302, {"Location": "/city?q=Peking"})
    steps = [
        *browsing(weather, "北京")[:2],
        go(f"{weather.url}/c/101"),
        collect("Forecast", next="Next"),
    ]
    saved = await alone(app, model, f"Get the forecast for 北京 at {weather.url}", steps)
    assert steps_of(saved)[3]["assumes"] == {"city": "北京"}
    assert "recorded for city = 北京" in reason(await replay(app, city="上海"))


async def test_two_values_in_one_sub_task_do_not_tie_each_other(app, model, weather):
    visits = [
        (go(f"{weather.url}/city?q={city}"), collect("Forecast", count=3))
        for city in ("Rome", "Oslo")
    ]
    saved = await alone(app, model, "Get 3 days for Rome and Oslo.", [*visits[0], *visits[1]])
    assert saved["parameters"] == {"query": "Rome", "count": "3", "query2": "Oslo"}
    events = await replay(app, query="Lima", query2="Bern", count="2")
    assert await last_rows(app, events) == weather.rows("Bern")[:2]


async def test_an_errand_that_only_acts_needs_no_model(app, model, site):
    site.pages["/"] = "<button onclick=\"fetch('/lamp')\">Lamp</button>"
    site.pages["/lamp"] = "On"
    saved = await alone(app, model, "Turn the light on.", [go(site.url), click("Lamp")])
    assert (saved["needsModel"], (await replay(app)).status) == ([], "completed")
    assert len(site.hits("/lamp")) == 2


async def test_code_gets_the_datasets_of_the_replay(app, model):
    code = "result_rows = [{'Twice': row['N'] * 2} for row in d1]"
    model.script = Cast(worker=[{"run_python": {"code": code}}])
    first = await app.run("Double it.", "tools", files=[await upload(app, "a.csv", "N,M\n1,2")])
    await save(app, first)
    body = {"files": [await upload(app, "b.csv", "N,M\n5,6")], "sessionId": first[0]["sessionId"]}
    events = await app.events(f"{RECIPES}/weather/replay", body)
    assert await last_rows(app, events, ["Twice"]) == [[10]]


async def test_a_secret_stays_a_placeholder_and_a_login_that_holds_is_skipped(
    app, model, weather, site
):
    await add_secret(app.engine.store, "pass", "127.0.0.1", "hunter2-hunter2")
    form = (
        "<form action=/in><input type=password name=p aria-label=Password>"
        "<button>Log in</button></form>"
    )
    site.pages["/in"] = Response("", 303, {"Location": "/city?q=x"})
    site.pages["/members"] = form
    steps = [
        go(f"{weather.url}/members"),
        [fill("Password", "{{secret:pass}}"), click("Log in")],
        collect("Forecast", next="Next"),
    ]
    saved = await alone(app, model, "Get the forecast, with the pass word.", steps)
    assert ("hunter2" in str(saved), steps_of(saved)[1]["with"]) == (
        False,
        {"text": "{{secret:pass}}"},
    )
    assert (await replay(app)).status == "completed"
    site.pages["/members"] = site.pages["/in"]
    assert (await replay(app)).status == "completed"
    assert [request.query["p"] for request in site.hits("/in")] == ["hunter2-hunter2"] * 2


async def test_an_answer_becomes_a_parameter_but_a_code_is_asked_for_again(app, model, site):
    site.pages["/"] = (
        "<form action=/sent><input name=a aria-label=City>"
        "<input name=b aria-label=Key><button>Go</button></form>"
    )
    site.pages["/sent"] = "<p>Sent"
    questions = [
        {"ask_human": {"question": text}} for text in ("Which city?", "What is the SMS code?")
    ]
    model.script = Cast(
        browser=[
            go(site.url),
            *questions,
            [fill("City", "Wuxi"), fill("Key", "482913"), click("Go")],
        ]
    )
    run = (await app.run("Register me.", "browser")).run_id
    await app.resume(run, answer="Wuxi")
    saved = await save(app, await app.resume(run, answer="482913"))
    assert (saved["parameters"], "482913" in saved["text"]) == ({"city": "Wuxi"}, False)
    switch_off(model)
    events = await app.resume((await replay(app)).run_id, answer="777111")
    assert (events.status, site.hits("/sent")[-1].query) == (
        "completed",
        {"a": "Wuxi", "b": "777111"},
    )


async def test_cards_keep_their_fields_and_stop_when_a_second_price_appears(app, model, site):
    def shop(extra, rise):
        cards = (
            f"<li><h3>Fine green tea number {n}</h3>{extra}<b>¥{n + rise}.50</b></li>"
            for n in range(1, 6)
        )
        return f"<meta charset=utf-8><ul aria-label=Teas>{''.join(cards)}</ul>"

    site.pages["/"] = shop("", 0)
    fields = {"fields": [{"name": "Tea", "slots": ["title"]}, {"name": "Cost", "slots": ["price"]}]}
    saved = await alone(
        app, model, "Get the teas.", [go(site.url), collect("Teas")], CardFields=fields
    )
    assert steps_of(saved)[1]["fields"] == {"Tea": ["title"], "Cost": ["price"]}
    site.pages["/"] = shop("", 10)
    assert await last_rows(app, await replay(app), ["Cost"]) == [[n + 10.5] for n in range(1, 6)]
    site.pages["/"] = shop("<i>¥1.00</i> ", 10)
    assert "2 values like price" in reason(await replay(app))


async def test_an_attachment_is_given_afresh_and_a_value_in_sql_stays_text(app, model):
    model.script = Cast(worker=[query("SELECT sum(Sales) AS Total FROM d1 WHERE Shop = 'Acme'")])
    files = [await upload(app, "may.csv", "Shop,Sales\nAcme,1\nAcme,2\nOther,4")]
    saved = await save(app, await app.run("Add up the sales of Acme.", "tools", files=files))
    assert (saved["parameters"], saved["attachments"]) == ({"shop": "Acme"}, 1)
    assert (await app.post(f"{RECIPES}/weather/replay")).json()["field"] == "files"

    async def again(text, shop):
        body = {"files": [await upload(app, "june.csv", text)], "parameters": {"shop": shop}}
        return await app.events(f"{RECIPES}/weather/replay", body)

    events = await again("Sales,Shop\n10,x' OR 'a'='a\n5,Acme", "x' OR 'a'='a")
    assert await last_rows(app, events, ["Total"]) == [[10]]
    assert 'attachment 1: There is no column "Sales"' in reason(
        await again("Shop,Cost\nAcme,1", "Acme")
    )


async def test_a_download_is_read_under_its_new_name_and_moved_columns_stop_a_union(
    app, model, site
):
    def export(name, text):
        return Response(
            text,
            headers={
                "Content-Type": "text/csv",
                "Content-Disposition": f"attachment; filename={name}",
            },
        )

    site.pages["/csv"] = export("may.csv", "In,Out\n1,2")
    union = query("SELECT * FROM d1 UNION ALL SELECT 0, 0")
    steps = [
        {"download_file": {"url": f"{site.url}/csv"}},
        {"read_table": {"file": "may.csv"}},
        union,
    ]
    await alone(app, model, "Get the export.", steps, "tools")
    site.pages["/csv"] = export("june.csv", "In,Out\n3,4")
    assert await last_rows(app, await replay(app), ["In", "Out"]) == [[3, 4], [0, 0]]
    site.pages["/csv"] = export("july.csv", "Out,In\n4,3")
    assert "have moved" in reason(await replay(app))


async def test_a_follow_up_brings_along_the_steps_that_made_its_data(app, model, weather):
    first = await record(app, model, weather)
    model.script = Cast(
        planner=[delegate("table", "Show d1.")], TableSpec={"dataset": "d1", "title": "Week"}
    )
    saved = await save(app, await app.run("Now as a table.", sessionId=first[0]["sessionId"]))
    assert [task["agent"] for task in saved["recipe"]["tasks"]] == ["browser", "table"]
    switch_off(model)
    weather.warming = 3
    events = await replay(app, city="上海")
    assert (events.status, await last_rows(app, events)) == ("completed", weather.rows("上海"))


async def test_prose_is_read_afresh_by_a_model_or_not_at_all(app, no_model, model, site):
    site.pages["/"] = "<p>The chief is Ada."
    saved = await alone(app, model, "Who is the chief?", [go(site.url), done("Ada is.")])
    assert saved["needsModel"] == [{"task": 1, "step": 2, "action": "done", "why": "to read"}]
    site.pages["/"] = "<p>The chief is Grace."
    events = await replay(no_model)
    assert (events.status, "needs a model to read" in reason(events)) == ("failed", True)
    model.script = lambda chat: step(done("Grace is." if "Grace" in chat.last else "Nobody is."))
    events = await replay(app)
    assert (events.answer[:9], "Ada" in str(events) + saved["text"]) == ("Grace is.", False)


async def test_rows_are_extracted_afresh_under_the_recorded_columns(app, model, site):
    def extraction(price):
        return {"relevant": True, "columns": ["Tea", "Price"], "rows": [["Longjing", price]]}

    site.pages["/"] = "<p>Longjing costs 12 today."
    steps = [{"extract_content": {"goal": "Prices", "url": site.url}}]
    saved = await alone(app, model, "Get the prices.", steps, "tools", Extraction=extraction(12))
    assert [each["why"] for each in saved["needsModel"]] == ["to read"]
    site.pages["/"] = "<p>Longjing costs 15 today."
    model.script = Cast(Extraction=extraction(15))
    assert await last_rows(app, await replay(app), ["Price"]) == [[15]]
    assert ['["Tea","Price"]' in chat.last for chat in model.chats] == [True]


async def test_what_a_model_wrote_is_not_stored_but_written_again(app, model):
    def rows(height):
        return {
            "record_data": {
                "title": "Peaks",
                "columns": ["Peak", "Height"],
                "rows": [["K2", height]],
            }
        }

    planner = [delegate("tools", "Recall."), delegate("document", "Write up d1.")]
    model.script = Cast(
        planner=planner,
        worker=[rows("8600")],
        DocumentSpec={"title": "T", "markdown": "Old words", "formats": ["html"]},
    )
    saved = await save(app, await app.run("Write about peaks."))
    assert [(s["action"], s["why"]) for s in saved["needsModel"]] == [
        ("record_data", "to write"),
        ("render", "to write"),
    ]
    assert not any(old in saved["text"] for old in ("8600", "Old words"))
    worker = repairer(rows("8611"))
    model.script = lambda chat: (
        worker(chat)
        if chat.tool == "AgentOutput"
        else {"title": "T", "markdown": "New words", "formats": ["html"]}
    )
    events = await replay(app)
    assert await last_rows(app, events, ["Height"]) == [[8611]]
    assert (
        "New words"
        in (await app.get(f"/content/open/{events.of('artifact')[0]['data']['id']}")).text
    )
    assert (await app.post(RECIPES, json={"runId": events.run_id})).status_code == 409


@pytest.mark.parametrize(
    ("sql", "mark"),
    [
        ("SELECT * FROM d1 WHERE Sales > 123.45", {"needs_model": "to choose"}),
        ("SELECT 123.45 AS Sales", {"needs_model": "to write"}),
        ("SELECT * FROM d1 WHERE Day < '{year}-01-01'", {"assumes": {"today": "{today}"}}),
        (
            "SELECT * FROM d1 WHERE Day < '{today}'",
            {"with": {"sql": "SELECT * FROM ${d1} WHERE Day < '${today}'"}},
        ),
        ("SELECT * FROM d1 WHERE Sales > 100", {"needs_model": None, "assumes": {}}),
    ],
)
async def test_values_that_the_model_copied_or_reckoned_are_marked(app, model, sql, mark):
    today = date.today()
    model.script = Cast(worker=[query(sql.format(year=today.year + 1, today=today))])
    files = [await upload(app, "a.csv", "Day,Sales\n2020-01-01,123.45\n2020-01-02,100")]
    [saved] = steps_of(await save(app, await app.run("Show the best days.", "tools", files=files)))
    assert str({name: saved[name] for name in mark}) == str(mark).replace("'{today}'", f"'{today}'")
