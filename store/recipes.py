"""This class stores recipes with their recent versions, and the last result of each."""

import hashlib
import json

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from ..domain.errors import NotFound
from ..domain.journal import RUN, PinnedRecipe
from ..domain.recipes import Baseline, ReplayRequest, Saved
from .database import now_ms, one_at_a_time
from .store import Store
from .tables import journal, journal_row, recipe_baselines, recipe_versions, recipes, runs

_VERSIONS_KEPT = 20


class Recipes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def all(self) -> list[Saved]:
        """Return the newest version of each recipe, sorted by name."""
        found = await self._where(recipe_versions.c.version == recipes.c.newest_version)
        return sorted(found, key=lambda saved: saved.recipe.name)

    async def revision(self) -> list[tuple[str, int]]:
        """Return each recipe's name and time of saving, without reading any recipe."""
        query = select(recipes.c.name, recipe_versions.c.saved_ms).join(recipe_versions)
        query = query.where(recipe_versions.c.version == recipes.c.newest_version)
        return await self._store.database.read(lambda c: sorted(map(tuple, c.execute(query))))

    async def versions(self, name: str) -> list[Saved]:
        """Return the recipe's versions, oldest first. An unknown name has none."""
        return await self._where(recipes.c.name == name)

    async def get(self, name: str, version: int | None = None) -> Saved:
        """Return that version, or by default the newest."""
        wanted = recipes.c.newest_version if version is None else version
        if version is None or 0 < version < 2**31:
            for saved in await self._where(
                recipes.c.name == name, recipe_versions.c.version == wanted
            ):
                return saved
        query = select(recipes.c.name)
        names = await self._store.database.read(lambda c: sorted(c.scalars(query)))
        if name in names:
            raise NotFound(f"The recipe {name!r} has no version {version}.")
        known = ", ".join(names) or "none"
        raise NotFound(f"No recipe is named {name!r}. The recipes are: {known}.")

    async def add(self, saved: Saved) -> Saved:
        """Store the recipe as the next version of its name, and return it as stored."""
        name, database = saved.recipe.name, self._store.database

        def work(connection: Connection) -> Saved:
            one_at_a_time(connection, f"recipe {name}")
            newest = connection.scalar(select(recipes.c.newest_version).filter_by(name=name))
            version = newest + 1 if newest else saved.recipe.version
            recipe = saved.recipe.model_copy(update={"version": version})
            added = saved.model_copy(update={"recipe": recipe, "saved_ms": now_ms()})
            row = added.model_dump(mode="json", exclude={"demo"})
            row |= {"name": name, "version": version, "document": row.pop("recipe")}
            connection.execute(database.upsert(recipes), {"name": name, "newest_version": version})
            connection.execute(insert(recipe_versions), row)
            too_old = recipe_versions.c.version <= version - _VERSIONS_KEPT
            connection.execute(delete(recipe_versions).filter_by(name=name).where(too_old))
            return added

        return await database.write(work)

    async def remove(self, name: str) -> None:
        """Remove the recipe with its versions and baselines."""

        def work(connection: Connection) -> None:
            for table in (recipes, recipe_baselines):
                connection.execute(delete(table).filter_by(name=name))

        await self.get(name)
        await self._store.database.write(work)

    async def pin(self, run_id: str, replay: ReplayRequest) -> None:
        """Give a queued run its own copy, which no later edit or removal can reach."""
        row = journal_row(run_id, RUN, PinnedRecipe(request=replay.model_dump(mode="json")))
        await self._store.database.write(lambda c: c.execute(insert(journal), row))

    async def baseline(
        self, name: str, values: dict[str, str], schedule_id: str | None = None
    ) -> Baseline | None:
        query = select(recipe_baselines, runs.c.session_id, runs.c.created_ms)
        query = query.filter_by(name=name, values_digest=_digest(values, schedule_id)).join(runs)
        row = await self._store.database.read(lambda c: c.execute(query).mappings().first())
        return Baseline.model_validate(dict(row)) if row else None

    async def set_baseline(
        self, name: str, values: dict[str, str], baseline: Baseline, schedule_id: str | None = None
    ) -> None:
        row = baseline.model_dump(include={"run_id", "datasets"})
        row |= {"name": name, "values_digest": _digest(values, schedule_id)}
        query = self._store.database.upsert(recipe_baselines)
        await self._store.database.write(lambda c: c.execute(query, row))

    async def _where(self, *conditions: ColumnElement[bool]) -> list[Saved]:
        query = select(recipe_versions).join(recipes).where(*conditions)
        query = query.order_by(recipe_versions.c.version)
        rows = await self._store.database.read(lambda c: c.execute(query).mappings().all())
        return [Saved.model_validate({**row, "recipe": row["document"]}) for row in rows]


def _digest(values: dict[str, str], schedule_id: str | None) -> str:
    key = [schedule_id, values] if schedule_id else values
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:32]
