import asyncio

import pytest

from handiwork.domain.errors import NotFound
from handiwork.domain.recipes import Baseline, Recipe, Saved
from handiwork.domain.runs import RunRequest
from handiwork.store.recipes import Recipes

pytestmark = pytest.mark.usefixtures("each_database")

TASK = {"agent": "tools", "goal": "Look.", "steps": [{"do": "query", "with": {"sql": "SELECT 1"}}]}
RAIN = Saved(
    recipe=Recipe.model_validate({"format": 1, "name": "雨", "errand": "查雨量", "tasks": [TASK]}),
    own=True,
    browser_profile="work",
)


async def test_saves_at_once_get_a_version_each_and_the_newest_twenty_stay(store):
    recipes = Recipes(store)
    added = await asyncio.gather(*(recipes.add(RAIN) for _ in range(22)))
    added.sort(key=lambda saved: saved.recipe.version)
    assert [saved.recipe.version for saved in added] == list(range(1, 23))
    assert await recipes.versions("雨") == added[2:]
    assert await recipes.all() == [await recipes.get("雨")] == added[-1:]
    for version in (2, 10**30):
        with pytest.raises(NotFound, match="has no version"):
            await recipes.get("雨", version)


async def test_a_baseline_goes_with_its_run_or_its_recipe(store):
    recipes = Recipes(store)
    await recipes.add(RAIN)
    for remove in (store.remove_run, lambda _: recipes.remove("雨")):
        run = await store.runs.create(RunRequest(message="x", session_id="s"))
        baseline = Baseline(run_id=run.id, session_id="s", created_ms=run.created_ms, datasets={})
        await recipes.set_baseline("雨", {"city": "北京"}, baseline)
        assert await recipes.baseline("雨", {"city": "北京"}) == baseline
        assert await recipes.baseline("雨", {"city": "上海"}) is None
        await remove(run.id)
        assert await recipes.baseline("雨", {"city": "北京"}) is None
    assert await recipes.versions("雨") == []
