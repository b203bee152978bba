import pytest

from handiwork.domain.recipes import Recipe
from handiwork.nodes.replay.offers import best_matches
from support.callers import counting
from support.cast import Cast, chats_of, delegate, done
from support.http import Response
from support.recipes import RECIPES, browsing, put, save
from support.shop import orders, shop


def run_recipe(name, **parameters):
    return {"run_recipe": {"recipe": name, "parameters": parameters}}


def told(model):
    return str(chats_of(model, "planner")[-1].messages)


async def test_another_city_costs_no_browser_calls(saved, app, model, weather):
    planner = [run_recipe("weather", city="上海"), run_recipe("weather", city="Lima"), done()]
    model.script = Cast(planner=planner)
    events = await app.run("Weather for 上海 and Lima")
    detail = await app.detail(events.run_id)
    assert (events.status, chats_of(model, "browser")) == ("completed", [])
    assert set(detail["usage"]["roles"]) <= {"planner", "summary"}
    rows = [(await app.dataset(events.run_id, d["id"]))["rows"] for d in detail["datasets"]]
    assert rows == [weather.rows("上海"), weather.rows("Lima")]
    assert len(detail["artifacts"]) == 2
    assert "This used the recipe weather, version 1" in events.answer
    assert "city = 上海" in events.answer
    refusal = await app.post(RECIPES, json={"runId": events.run_id})
    assert "used the recipe weather" in refusal.json()["detail"]


async def test_the_planner_carries_on_by_hand_when_the_replay_stops(saved, app, model, weather):
    home, answers = weather.site.pages["/"], iter([Response("Down", 503)])
    weather.site.pages["/"] = lambda request: next(answers, None) or home(request)
    planner = [run_recipe("weather", city="上海"), delegate("browser", "Collect it."), done()]
    model.script = Cast(planner=planner, browser=browsing(weather, "上海"))
    events = await app.run("Weather for 上海")
    assert events.status == "completed" and "The recipe weather stopped" in told(model)
    assert (await app.dataset(events.run_id, "d1"))["rows"] == weather.rows("上海")
    assert "which stopped before its end" in events.answer


async def test_a_recipes_write_waits_for_approval_and_is_sent_once(app, model, site):
    async def approved(events):
        (approval,) = (await app.detail(events.run_id))["questions"]
        return await app.resume(events.run_id, answers={approval["id"]: {"approve": True}})

    model.script = Cast(browser=shop(site))
    await save(app, await approved(await app.run("Order tea.", "browser")), "order")
    model.script = Cast(planner=[run_recipe("order"), done()])
    waiting = await app.run("Order tea again.")
    assert (waiting.status, len(orders(site))) == ("waiting", 1)
    assert ((await approved(waiting)).status, len(orders(site))) == ("completed", 2)


async def test_a_wrong_call_is_refused_and_an_unrelated_errand_is_offered_nothing(app, model):
    await put(app, counting())
    both = [run_recipe("count", last=3), run_recipe("count", last=4)]
    model.script = Cast(planner=[run_recipe("count", first=1), both, done()])
    events = await app.run("Count to three.")
    assert "only for its parameters: last" in told(model) and "runs alone" in told(model)
    assert [d["rowCount"] for d in (await app.detail(events.run_id))["datasets"]] == [3]
    model.script = Cast(planner=[done()])
    await app.run("Say hello.")
    assert "run_recipe" not in told(model)


@pytest.mark.parametrize(
    ("errand", "first"),
    [
        ("上海明天天气怎么样", "tianqi"),
        ("What do kettles cost? Get the price.", "prices"),
        ("Look at https://rates.example/today", "rates"),
        ("Write a poem about https://other.example/7", None),
    ],
)
def test_the_nearest_recipe_comes_first(errand, first):
    errands = {
        "tianqi": "查一下${x}未来 7 天的天气",
        "prices": "Get the prices of ${x}",
        "news": "Get the news of ${x}",
        "rates": "汇率 https://rates.example/${x}",
    }
    tasks = [{"agent": "tools", "goal": "Go.", "steps": [{"do": "query"}]}]
    recipes = [
        Recipe(format=2, name=name, errand=text, parameters={"x": "北京"}, tasks=tasks)
        for name, text in errands.items()
    ]
    assert next((recipe.name for recipe in best_matches(errand, recipes)), None) == first
