"""What is no reason to stop a replay, and what is no reason to ask a model."""

import pytest

from support.cast import Cast
from support.http import Response
from support.product import free_port
from support.recipes import RECIPES, last_rows, one_task, put, reason, replay, report, save, upload


async def test_a_short_list_needs_no_pager(saved, no_model, weather):
    whole = weather.rows
    weather.rows = lambda city: whole(city)[:2]
    weather.edits = [("<a class=more", "<a hidden")]
    events = await replay(no_model)
    assert (events.status, await last_rows(no_model, events)) == ("completed", whole("北京")[:2])
    assert report(events)["changes"][0]["removed"] == 4


async def test_a_parameter_may_have_another_letter_case_and_stray_spaces(saved, no_model, weather):
    weather.edits = [("oslo", "Oslo")]
    events = await replay(no_model, city=" oslo ")
    assert (events.status, await last_rows(no_model, events)) == ("completed", weather.rows("Oslo"))


async def test_a_query_takes_a_parameter_as_the_data_spell_it(app, model):
    sql = "SELECT sum(Sales) AS Total FROM d1 WHERE Shop = 'Acme'"
    model.script = Cast(worker=[{"query": {"sql": sql}}])
    sheet = "Shop,Sales\nAcme,1\nBolt,2\nBolt,4"
    files = [await upload(app, "a.csv", sheet)]
    await save(app, await app.run("Add up the sales of Acme.", "tools", files=files))
    body = {"files": [await upload(app, "b.csv", sheet)], "parameters": {"shop": "BOLT"}}
    events = await app.events(f"{RECIPES}/weather/replay", body)
    assert await last_rows(app, events, ["Total"]) == [[6]]


@pytest.mark.parametrize("path", ["/", "/city"])
async def test_a_site_that_is_down_is_named_and_the_run_goes_on_once_it_is_back(
    saved, app, model, weather, site, path
):
    page, site.pages[path] = site.pages[path], Response("<h1>Maintenance</h1>", 503)
    events = await replay(app)
    assert (events.status, model.chats) == ("failed", [])
    assert f"{site.url.removeprefix('http://')} is down" in reason(events)
    assert "HTTP 503" in reason(events)
    site.pages[path] = page
    assert await last_rows(app, await app.resume(events.run_id)) == weather.rows("北京")


async def test_a_site_that_does_not_answer_is_named(saved, app, model):
    host = f"127.0.0.1:{free_port()}"
    events = await replay(app, url=f"http://{host}")
    assert (f"{host} is down" in reason(events), model.chats) == (True, [])
    download = f"{{do: download_file, with: {{url: 'http://{host}/a.csv'}}}}"
    await put(app, one_task("tools", download), replace=True)
    assert (f"{host} is down" in reason(await replay(app)), model.chats) == (True, [])
