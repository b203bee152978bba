from datetime import datetime
from zoneinfo import ZoneInfo

from handiwork.domain.recipes import Recipe, Saved
from handiwork.store.recipes import Recipes
from support.http import Response
from support.schedules import SCHEDULES, create, look, send, stopped, strike


async def save_recipe(app, site, **more):
    steps = [
        {"do": "download_file", "with": {"url": f"{site.url}/${{city}}.csv"}, "gives": ["sheet"]},
        {
            "do": "read_table",
            "with": {"file": "${sheet}"},
            "makes": {"rain": {"columns": {"Day": "any", "Rain": "any"}}},
        },
    ]
    recipe = {
        "format": 1,
        "name": "rain",
        "errand": "Get the rainfall of ${city}.",
        "parameters": {"city": "oslo"},
        "tasks": [{"agent": "tools", "goal": "Read the sheet.", "steps": steps}],
        **more,
    }
    await Recipes(app.engine.store).add(Saved(recipe=Recipe.model_validate(recipe), own=True))


async def test_a_replay_needs_no_model_and_the_webhook_hears_what_changed(serve, site):
    app = await serve(base_url=None, api_key=None, model=None)
    await save_recipe(app, site)
    site.pages["/hook"] = "ok"
    hook = {"url": f"{site.url}/hook"}
    schedule = await create(app, recipe="rain", parameters={"city": "lima"}, webhook=hook)
    for sheet in ("Day,Rain\nMon,1\nTue,2\n", "Day,Rain\nMon,1\nTue,5\nWed,3\n"):
        site.pages["/lima.csv"] = Response(sheet, headers={"Content-Type": "text/csv"})
        await strike(app, schedule["nextAt"])
        assert (await look(app, schedule))["lastError"] is None
        schedule = await stopped(app, schedule)
        assert schedule["lastRun"]["status"] == "completed", schedule["lastError"]
        await send(app, 0)

    first, second = (request.json() for request in site.hits("/hook"))
    assert (first["recipe"], first["changes"]) == ("rain", [])
    (change,) = second["changes"]
    assert (change["added"], change["removed"], change["changed"]) == (1, 0, 1)


async def test_a_recipe_that_could_never_start_is_refused(app, site):
    async def refused(**fields):
        body = {"cron": "@daily", "timeZone": "UTC", "recipe": "rain", **fields}
        return (await app.post(SCHEDULES, json=body)).json()["field"]

    await save_recipe(app, site)
    assert await refused(parameters={"town": "lima"}) == "parameters"
    await save_recipe(app, site, attachments=[{"gives": ["upload"]}])
    assert await refused() == "files"


async def test_a_recipe_that_was_deleted_shows_as_the_error(app, site):
    await save_recipe(app, site)
    schedule = await create(app, recipe="rain")
    await Recipes(app.engine.store).remove("rain")
    await strike(app, schedule["nextAt"])
    assert "No recipe is named 'rain'" in (await look(app, schedule))["lastError"]


async def test_today_is_the_day_in_the_schedules_time_zone(app):
    step = {"do": "query", "with": {"sql": "SELECT '${today}' AS Day"}}
    tasks = [{"agent": "tools", "goal": "Tell the day.", "steps": [step]}]
    recipe = Recipe(format=2, name="day", errand="It is ${today}.", tasks=tasks)
    await Recipes(app.engine.store).add(Saved(recipe=recipe))
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):  # They never have the same date.
        schedule = await create(app, recipe="day", timeZone=zone)
        run = (await app.post(f"{SCHEDULES}/{schedule['id']}/run")).json()["id"]
        await app.follow(run)
        detail = await app.detail(run)
        day = str(datetime.fromtimestamp(detail["createdAt"] / 1000, ZoneInfo(zone)).date())
        assert detail["message"] == f"It is {day}."
        assert (await app.dataset(run, "d1"))["rows"] == [[day]]
