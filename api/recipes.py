"""Recipes, their replays, and the demo."""

import json
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Header, Response, UploadFile
from pydantic import ConfigDict, Field

from ..domain.errors import InvalidInput
from ..domain.recipes import MAX_RECIPE_BYTES
from ..domain.runs import Name, Wire
from ..domain.views import RecipeDetail, RecipeSummary
from .deps import AppEngine
from .streams import STREAM, EventStream, stream_run

router = APIRouter(prefix="/api/v1", tags=["recipes"])


class SaveRequest(Wire):
    run_id: Name
    name: str | None = Field(default=None, description="By default, from the errand's words.")
    parameters: dict[str, str] = Field(
        default={}, description='Names for values of the message, such as {"city": "北京"}.'
    )
    replace: bool = Field(default=False, description="Become the next version of that name.")


class ImportRequest(Wire):
    text: str = Field(max_length=MAX_RECIPE_BYTES, description="A recipe's file.")
    replace: bool = Field(default=False, description="Become the next version of its name.")


class EditRequest(Wire):
    text: str = Field(max_length=MAX_RECIPE_BYTES, description="The recipe's whole file.")


class ReplayRequest(Wire):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid")

    parameters: dict[str, str] = Field(default={}, description="In place of the defaults.")
    session_id: Name | None = None
    files: list[Name] = Field(default=[], max_length=50, description="Ids of uploaded files.")
    browser_profile: Name | None = None


class DemoRequest(Wire):
    language: Literal["en", "zh"] = "en"


@router.get("/recipes")
async def list_recipes(engine: AppEngine) -> list[RecipeSummary]:
    return [RecipeSummary.of(saved) for saved in await engine.recipes.all()]


@router.post("/recipes", status_code=201)
async def save_recipe(request: SaveRequest, engine: AppEngine) -> RecipeDetail:
    """Save a completed run. Saving a repaired replay accepts the new version that it offers."""
    saved = await engine.recipes.save_run(
        request.run_id, request.name, request.parameters, replace=request.replace
    )
    return await engine.recipes.describe(saved.recipe.name, saved.recipe.version)


@router.get("/runs/{run_id}/repair")
async def get_kept_repair(run_id: str, engine: AppEngine) -> RecipeSummary | None:
    """The version of the recipe that holds this replay's repair. Null if it has not been kept."""
    kept = await engine.recipes.kept_repair(run_id)
    return kept and RecipeSummary.of(kept)


@router.post("/recipes/import", status_code=201)
async def import_recipe(request: ImportRequest, engine: AppEngine) -> RecipeDetail:
    content = request.text.encode(errors="surrogatepass")
    saved = await engine.recipes.import_file(content, replace=request.replace)
    return await engine.recipes.describe(saved.recipe.name)


@router.post("/recipes/upload", status_code=201)
async def upload_recipe(
    file: UploadFile, engine: AppEngine, name: Name | None = None, replace: bool = False
) -> RecipeDetail:
    """Import a file in any usual encoding, under its own name or under `name`."""
    content = await file.read(MAX_RECIPE_BYTES + 1)
    if name:
        recipe = (await engine.recipes.from_file(content)).recipe
        content = json.dumps({**recipe.model_dump(), "name": name}, ensure_ascii=False).encode()
    saved = await engine.recipes.import_file(content, replace=replace)
    return await engine.recipes.describe(saved.recipe.name)


@router.put("/recipes/{name}")
async def edit_recipe(name: Name, request: EditRequest, engine: AppEngine) -> RecipeDetail:
    """Check the file, and keep it as the recipe's next version."""
    content = request.text.encode(errors="surrogatepass")
    await engine.recipes.get(name)
    if (await engine.recipes.from_file(content)).recipe.name != name:
        raise InvalidInput("name", f"must stay {name}. To rename a recipe, import its file")
    await engine.recipes.import_file(content, replace=True)
    return await engine.recipes.describe(name)


@router.get("/recipes/{name}")
async def get_recipe(name: Name, engine: AppEngine, version: int | None = None) -> RecipeDetail:
    return await engine.recipes.describe(name, version)


@router.get("/recipes/{name}/export", response_class=Response)
async def export_recipe(name: Name, engine: AppEngine, version: int | None = None) -> Response:
    """The recipe's file, in YAML."""
    detail = await engine.recipes.describe(name, version)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.yaml"}
    return Response(detail.text, media_type="application/yaml; charset=utf-8", headers=headers)


@router.delete("/recipes/{name}", status_code=204)
async def remove_recipe(name: Name, engine: AppEngine) -> None:
    await engine.recipes.remove(name)


@router.post(
    "/recipes/{name}/replay", response_class=EventStream, status_code=200, responses=STREAM
)
async def replay_recipe(
    name: Name,
    engine: AppEngine,
    request: ReplayRequest | None = None,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> EventStream:
    """Replay a recipe and stream the run. `data.replay` of `summary_overview` says what changed."""
    request = request or ReplayRequest()
    usual = await engine.recipes.request_for(name, request.parameters)
    given = request.model_dump(exclude_defaults=True)
    run = await engine.start(usual.model_copy(update=given), idempotency_key)
    return stream_run(engine, run.id, 0)


@router.post("/demo", response_class=EventStream, status_code=200, responses=STREAM)
async def run_demo(engine: AppEngine, request: DemoRequest | None = None) -> EventStream:
    """Replay the shipped recipe on the bundled site. It needs no model and no network."""
    run = await engine.start_demo((request or DemoRequest()).language)
    return stream_run(engine, run.id, 0)
