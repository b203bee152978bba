import pytest

from handiwork.domain.recipes import Recipe, Saved
from handiwork.runs.retention import prune
from handiwork.store.database import now_ms
from handiwork.store.recipes import Recipes
from support.cast import Cast, done
from support.http import Response
from support.schedules import DAY, SCHEDULES, act, create, look, send, stopped, strike

READ = {
    "do": "read_table",
    "with": {"file": "${sheet}"},
    "makes": {"prices": {"columns": {"Item": "any", "Price": "any"}}},
}


async def save(app, steps, **more):
    tasks = [{"agent": "tools", "goal": "Read the sheet.", "steps": steps}]
    recipe = Recipe(format=2, name="prices", errand="Get the prices.", tasks=tasks, **more)
    await Recipes(app.engine.store).add(Saved(recipe=recipe, own=True))


@pytest.fixture
async def watch(app, site):
    download = {"do": "download_file", "with": {"url": f"{site.url}/p.csv"}, "gives": ["sheet"]}
    await save(app, [download, READ])
    site.pages["/hook"] = "ok"
    return lambda **terms: create(
        app, recipe="prices", webhook={"url": f"{site.url}/hook"}, **terms
    )


def price(site, kettle):
    sheet = f"Item,Price\nKettle,{kettle}\nStove,900\n"
    site.pages["/p.csv"] = Response(sheet, headers={"Content-Type": "text/csv"})


async def heard(app, site, schedule):
    """Run the schedule once, and return the notice if one was sent."""
    before = len(site.hits("/hook"))
    assert (await act(app, schedule, "run")).status_code == 202
    await stopped(app, schedule)
    await send(app, 0)
    return next((request.json() for request in site.hits("/hook")[before:]), None)


async def history(app, schedule, **query):
    return (await app.get(f"{SCHEDULES}/{schedule['id']}/history", params=query)).json()


async def test_only_a_change_is_told_and_a_manual_replay_does_not_swallow_it(app, site, watch):
    schedule = await watch(notify={"when": ["change", "failure"]})
    price(site, 350)
    assert await heard(app, site, schedule) is None
    assert await heard(app, site, schedule) is None
    price(site, 280)
    assert (await app.run(recipe="prices")).status == "completed"
    notice = await heard(app, site, schedule)
    assert notice["reasons"] == ["change"] and "350 → 280" in notice["answer"]
    assert notice["changes"][0]["cells"] == [
        {"row": "Kettle", "column": "Price", "before": 350, "after": 280}
    ]

    newest, *older = await history(app, schedule)
    assert (newest["sent"], [entry["reasons"] for entry in older]) == (["webhook"], [[], []])
    assert await history(app, schedule, before=newest["number"], limit=1) == older[:1]

    data = (await app.get(f"{SCHEDULES}/{schedule['id']}/data")).json()
    assert [column["name"] for column in data["columns"]] == ["Time", "Item", "Price"]
    assert [row[2] for row in data["rows"] if row[1] == "Kettle"] == [350, 350, 280]
    source, text, verified = data["receipts"][4][2]
    assert (text, verified, data["sourceRuns"][source]) == ("280", True, newest["run"]["id"])
    chart = await app.get(f"{SCHEDULES}/{schedule['id']}/chart")
    assert chart.headers["content-type"] == "image/svg+xml", chart.text
    assert "Kettle" in chart.text
    assert (await app.get(f"{SCHEDULES}/{schedule['id']}/chart?y=Item")).status_code == 422


async def test_a_query_tells_when_it_returns_rows_or_cannot_be_tried(app, site, watch):
    def rule(sql):
        return {"when": ["rows"], "query": sql}

    schedule = await watch(notify=rule("SELECT Item, Price FROM Prices WHERE Price < 300"))
    price(site, 350)
    assert await heard(app, site, schedule) is None
    price(site, 280)
    assert (await heard(app, site, schedule))["matches"]["rows"] == [["Kettle", 280]]
    change = {"notify": rule("SELECT Cost FROM result")}
    (await app.patch(f"{SCHEDULES}/{schedule['id']}", json=change)).raise_for_status()
    notice = await heard(app, site, schedule)
    assert notice["reasons"] == ["unchecked"] and "result(Item, Price)" in notice["unchecked"]


@pytest.mark.parametrize(
    "notify",
    [
        {"when": ["rows"]},
        {"query": "SELECT 1"},
        {"when": ["rows"], "query": "price below 300"},
    ],
)
async def test_a_rule_that_could_never_work_is_refused(app, notify):
    body = {"cron": "@daily", "timeZone": "UTC", "message": "Look.", "notify": notify}
    assert (await app.post(SCHEDULES, json=body)).json()["field"] == "notify.query"


async def test_an_errand_is_watched_by_its_datasets(app, site, model):
    site.pages["/hook"] = "ok"
    notify = {"when": ["change", "failure"]}
    schedule = await create(app, notify=notify, webhook={"url": f"{site.url}/hook"})

    async def reasons(*actions):
        model.script = Cast(worker=list(actions))
        notice = await heard(app, site, schedule)
        return notice and notice["reasons"]

    def rate(value):
        return {"query": {"sql": f"SELECT {value} AS Rate"}}

    assert await reasons(rate(7)) is None
    assert await reasons(rate(7)) is None
    assert await reasons(done("It broke.", success=False)) == ["failure"]
    assert await reasons(rate(8)) == ["change"]
    assert await reasons(done("It is as before.")) == ["unchecked"]


async def test_retention_spares_the_run_to_compare_with(serve, site, watch, monkeypatch):
    app = await serve(retention_days=1)
    schedule = await watch(notify={"when": ["change"]})
    price(site, 350)
    await heard(app, site, schedule)
    monkeypatch.setattr("handiwork.runs.retention.now_ms", lambda: now_ms() + 2 * DAY)
    await prune(app.engine)
    price(site, 280)
    assert (await heard(app, site, schedule))["reasons"] == ["change"]


async def test_attachments_outlive_runs_and_pruning(app, site, monkeypatch):
    await save(app, [READ], attachments=[{"gives": ["sheet"]}])
    upload = await app.engine.files.upload("p.csv", b"Item,Price\nKettle,350\n")
    schedule = await create(app, recipe="prices", files=[upload.id])
    monkeypatch.setattr("handiwork.runs.retention.now_ms", lambda: now_ms() + 2 * DAY)
    for _ in range(2):
        await prune(app.engine)
        await act(app, schedule, "run")
        run = (await stopped(app, schedule))["lastRun"]
        assert run["status"] == "completed"
        await app.engine.delete(run["id"])
    (kept,) = (await look(app, schedule))["attachments"]
    assert kept["name"] == "p.csv"
    await app.delete(f"{SCHEDULES}/{schedule['id']}")
    assert (await app.get(kept["url"])).status_code == 404


async def test_an_edit_keeps_what_is_left_out_and_is_on_record(app, site, watch):
    schedule = await watch()

    async def edit(**change):
        return (await app.patch(f"{SCHEDULES}/{schedule['id']}", json=change)).json()

    edited = await edit(name="Kettles", webhook={"secret": "s3same"})
    assert (edited["nextAt"], edited["webhook"]["secret"]) == (schedule["nextAt"], "***")
    stored = await app.engine.store.schedules.get(schedule["id"])
    assert (stored.webhook.url, stored.webhook.secret) == (f"{site.url}/hook", "s3same")
    assert (await edit(cron="never"))["field"] == "cron"
    assert (await edit(email=["a@example.com"]))["field"] == "email"

    edited = await edit(timeZone="asia/shanghai", webhook=None)
    assert (edited["timeZone"], edited["webhook"]) == ("Asia/Shanghai", None)
    assert edited["nextAt"] != schedule["nextAt"]
    await app.engine.recipes.remove("prices")
    await strike(app, edited["nextAt"])
    assert (await look(app, schedule))["recipeExists"] is False
    assert (await edit(message="Look by hand."))["recipe"] is None
    assert [(e["kind"], set(e["fields"])) for e in await history(app, schedule)] == [
        ("edit", {"message", "recipe"}),
        ("skipped", set()),
        ("edit", {"timeZone", "webhook"}),
        ("edit", {"name", "webhook"}),
    ]
