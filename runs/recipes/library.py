"""Callers save, import, show and remove recipes through this class."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from ...domain.errors import Conflict, InvalidInput
from ...domain.journal import PinnedRecipe
from ...domain.links import without_addresses
from ...domain.recipes import Baseline, Recipe, ReplayRequest, Saved, blanks_in
from ...domain.replays import RecipeChosen
from ...domain.runs import RunRequest
from ...domain.settings import Settings
from ...domain.views import RecipeDetail, RecipeSummary
from ...store.recipes import Recipes
from ...store.store import Store
from .file import checked, read_recipe, write_recipe
from .requests import day_in, request_for


class RecipeLibrary:
    def __init__(self, store: Store, settings: Settings, own_actions: Sequence[str]) -> None:
        self._store = store
        self._settings = settings
        self._own_actions = own_actions
        self._stored = Recipes(store)

    async def all(self) -> list[Saved]:
        """Return the newest version of each recipe."""
        return await self._stored.all()

    async def revision(self) -> object:
        """Return a value that changes whenever a recipe is saved or removed."""
        return await self._stored.revision()

    def only_reads(self, recipe: Recipe) -> bool:
        from .reading_only import only_reads  # This imports every tool, which takes seconds.

        return only_reads(recipe)

    async def get(self, name: str) -> Saved:
        return await self._stored.get(name)

    async def has(self, name: str) -> bool:
        return bool(await self._stored.versions(name))

    async def remove(self, name: str) -> None:
        await self._stored.remove(name)

    async def request_for(self, name: str, parameters: dict[str, str]) -> RunRequest:
        """Return the request that replays the recipe, or raise NotFound or InvalidInput."""
        return request_for(await self.get(name), parameters)

    async def save_run(
        self,
        run_id: str,
        name: str | None = None,
        parameters: dict[str, str] | None = None,
        *,
        replace: bool = False,
    ) -> Saved:
        """Save a completed run as a recipe, or a repaired replay as its recipe's next version.

        `parameters` names values of the run's message.
        """
        from .saving.recording import record  # these import every tool, which takes seconds
        from .saving.revising import revise
        from .saving.trace import journal_of

        store = self._store
        run, recipes = await store.runs.get(run_id), self._stored
        if run.status != "completed":
            raise Conflict(f"Run {run_id} is {run.status}. Only a completed run can be saved.")
        if name is not None and not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise InvalidInput("name", "use up to 64 letters, digits, hyphens and underscores")
        today = day_in(run.request.time_zone or self._settings.timezone, run.created_ms)
        journal = await journal_of(store, run)
        for chosen in journal.all(RecipeChosen):
            used = chosen.request.saved.recipe.name
            raise Conflict(f"Run {run_id} used the recipe {used}, so it cannot become another.")
        if entry := journal.get(PinnedRecipe):
            replay = ReplayRequest.model_validate(entry.request)
            if parameters or replay.saved.demo:
                problem = (
                    "the demo's site lasts for one run"
                    if replay.saved.demo
                    else "its parameters are set"
                )
                raise Conflict(f"Run {run_id} is a replay, and {problem}.")
            if not name and (kept := await self.kept_repair(run_id)):
                return kept
            recipe, datasets = await revise(store, run, replay, today)
            saved, values = replay.saved, replay.values
            name = name or recipe.name
            newest = [each.recipe for each in await recipes.versions(name)][-1:]
            replace = replace or newest == [saved.recipe]
        else:
            recipe, datasets = await record(store, run, parameters or {}, today)
            asked = run.request.model_dump(include={"ai_agent_id", "browser_profile"})
            saved, values = Saved(recipe=recipe, own=True, **asked), recipe.parameters
            name = name or await _free_name(recipes, recipe.errand)
        if not replace and await recipes.versions(name):
            raise Conflict(
                f"A different recipe is named {name!r}. Choose another name, or replace it."
            )
        recipe = checked({**recipe.model_dump(), "name": name})
        saved = await recipes.add(saved.model_copy(update={"recipe": recipe}))
        baseline = Baseline(
            run_id=run.id,
            session_id=run.request.session_id,
            created_ms=run.created_ms,
            datasets=datasets,
        )
        await recipes.set_baseline(name, values, baseline)
        return saved

    async def kept_repair(self, run_id: str) -> Saved | None:
        """Return the stored version that holds this replay's repair, if there is one."""
        from .saving.revising import revise
        from .saving.trace import journal_of

        run = await self._store.runs.get(run_id)
        entry = (await journal_of(self._store, run)).get(PinnedRecipe)
        if not entry or run.status != "completed":
            return None
        replay = ReplayRequest.model_validate(entry.request)
        today = day_in(run.request.time_zone or self._settings.timezone, run.created_ms)
        with suppress(Conflict):  # Nothing was repaired.
            recipe, _ = await revise(self._store, run, replay, today)
            repaired = checked(recipe.model_dump())
            for saved in await self._stored.versions(recipe.name):
                if saved.saved_ms >= run.created_ms and saved.recipe.tasks == repaired.tasks:
                    return saved
        return None

    async def import_file(self, content: bytes, *, replace: bool = False) -> Saved:
        recipes = self._stored
        saved = await self.from_file(content)
        if not replace and await recipes.versions(saved.recipe.name):
            raise Conflict(
                f"A recipe is already named {saved.recipe.name!r}. Rename or replace it."
            )
        return await recipes.add(saved)

    async def from_file(self, content: bytes) -> Saved:
        """Read a file. It is trusted only if it keeps the errand of its stored namesake."""
        from .vetting import check_actions  # This imports every tool, which takes seconds.

        recipe = await asyncio.to_thread(read_recipe, content)
        versions = await self._stored.versions(recipe.name)
        # A stored version may use an action of a program that is not the one importing.
        vouched = [s.do for each in versions for task in each.recipe.tasks for s in task.steps]
        check_actions(recipe, self._store, self._settings, {*self._own_actions, *vouched})
        for stored in versions[-1:]:
            if _words(stored.recipe) == _words(recipe):
                return stored.model_copy(update={"recipe": recipe})
        return Saved(recipe=recipe)

    async def describe(self, name: str, version: int | None = None) -> RecipeDetail:
        recipes = self._stored
        saved = await recipes.get(name, version)
        return RecipeDetail(
            **dict(RecipeSummary.of(saved)),
            recipe=saved.recipe,
            text=await asyncio.to_thread(write_recipe, saved.recipe),
            versions=[each.recipe.version for each in await recipes.versions(name)],
        )


def _words(recipe: Recipe) -> tuple[str, dict[str, str]]:
    used = blanks_in(recipe.errand)
    return recipe.errand, {k: v for k, v in recipe.parameters.items() if k in used}


async def _free_name(recipes: Recipes, errand: str) -> str:
    words = re.findall(r"\w+", re.sub(r"\$\{\w+\}", " ", without_addresses(errand)).lower())
    stem = "-".join(words[:5])[:24].rstrip("-") or "recipe"
    taken = {saved.recipe.name for saved in await recipes.all()}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
