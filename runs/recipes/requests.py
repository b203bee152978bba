"""These functions turn a recipe and its parameters into the request for a run."""

from collections.abc import Callable
from datetime import date, datetime
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from ...domain.errors import ActionError, InvalidInput, NotFound
from ...domain.recipes import Baseline, Recipe, ReplayRequest, Saved
from ...domain.runs import RunRequest
from ...store.database import now_ms
from ...store.recipes import Recipes
from ...store.store import Store
from ...tools.procedures.blanks import fill


def day_in(zone: str | None, moment_ms: int) -> date:
    """Return the date of a moment in that time zone, or else in this machine's."""
    return datetime.fromtimestamp(moment_ms / 1000, ZoneInfo(zone) if zone else None).date()


def request_for(saved: Saved, parameters: dict[str, str], zone: str | None = None) -> RunRequest:
    recipe, today = saved.recipe, day_in(zone, now_ms())
    parameters = {name: value.strip() for name, value in parameters.items()}
    if unknown := parameters.keys() - recipe.parameters.keys():
        known = ", ".join(recipe.parameters) or "none"
        raise InvalidInput("parameters", f"{recipe.name} has no {min(unknown)!r}; it has: {known}")
    for name, value in parameters.items():
        if not value:
            raise InvalidInput("parameters", f"{name} must not be empty")
    try:
        return RunRequest(
            message=fill(recipe.errand, recipe.parameters | parameters, today),
            ai_agent_id=saved.ai_agent_id,
            browser_profile=saved.browser_profile,
            recipe=recipe.name,
            parameters=parameters,
        )
    except ValidationError as error:
        raise InvalidInput("parameters", error.errors()[0]["msg"]) from None
    except ActionError as error:
        raise InvalidInput("parameters", str(error)) from None


async def prepare_request(
    store: Store,
    request: RunRequest,
    saved: Saved | None,
    mask: Callable[[str], str],
    zone: str | None,
    schedule_id: str | None = None,
) -> tuple[RunRequest, ReplayRequest | None]:
    """Return the request as it will be stored and, for a replay, what that works from.

    `saved` is a recipe that is not the stored one of its name, such as a file. `zone` is the
    time zone of the settings.
    """
    if request.recipe is None:
        if request.parameters:
            raise InvalidInput("parameters", "only a recipe takes parameters")
        return request.model_copy(update={"message": mask(request.message)}), None
    try:
        saved = saved or await Recipes(store).get(request.recipe)
    except NotFound as error:
        raise InvalidInput("recipe", str(error)) from None
    recipe = saved.recipe
    given = {name: mask(value) for name, value in request.parameters.items()}
    usual = request_for(saved, given, request.time_zone or zone)
    check_attachments(recipe, request)
    update = {"message": mask(usual.message), "parameters": usual.parameters, "max_step": None}
    update["browser_profile"] = request.browser_profile or usual.browser_profile
    if "ai_agent_id" not in request.model_fields_set:
        update["ai_agent_id"] = usual.ai_agent_id
    values = recipe.parameters | usual.parameters
    baseline = await _baseline(store, recipe.name, values, schedule_id)
    return request.model_copy(update=update), ReplayRequest(
        saved=saved, values=values, baseline=baseline, schedule_id=schedule_id
    )


def check_attachments(recipe: Recipe, request: RunRequest) -> None:
    if len(request.files) != (count := len(recipe.attachments)):
        raise InvalidInput(
            "files", f"{recipe.name} takes {count} attached file{'s' * (count != 1)}"
        )


async def _baseline(
    store: Store, name: str, values: dict[str, str], schedule_id: str | None
) -> Baseline | None:
    found = await Recipes(store).baseline(name, values, schedule_id)
    if found or not schedule_id:
        return found
    # In release 0.1.0 a schedule's runs set the baseline that all replays share.
    shared = await Recipes(store).baseline(name, values)
    return shared if shared and await store.schedule_history.of_run(shared.run_id) else None
