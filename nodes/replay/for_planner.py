"""`run_recipe`: the planner hands a part of the errand to a saved recipe, and gets a report."""

from typing import Annotated, Any

from ...domain.actions import ActionResult
from ...domain.errors import ActionError, NotFound
from ...domain.events import Analysis
from ...domain.journal import PLANNER, RUN, Performed, Place, Report, Trusted
from ...domain.recipes import ReplayRequest
from ...domain.replays import Offer, RecipeChosen, RecipeEnded
from ...prompts import prompt
from ...store.recipes import Recipes
from ...tools.action import Action, action
from ...tools.environment import Environment
from ...tools.procedures.blanks import fill
from ..budget import clip
from ..context import RunContext
from ..delegation import one_of
from ..evidence import failed_writes
from .answer import plain
from .offers import offers_in
from .replay import Replay, say_about_replay

RUN_RECIPE = "run_recipe"


def run_recipe_action(offers: list[Offer]) -> Action:
    """Make the action. Only its schema is used, because the graph's edges carry it out."""

    @action(effect="delegates")
    async def run_recipe(
        _: Environment,
        recipe: Annotated[str, *one_of([offer.name for offer in offers])],
        parameters: dict[str, str | int | float] | None = None,
    ) -> ActionResult:
        """Replay a saved recipe. A parameter that is left out keeps its default."""
        return ActionResult(text=recipe)

    return run_recipe


async def choose_recipe(
    context: RunContext, arguments: dict[str, Any], place: Place, tasks_before: int
) -> None:
    """Give the run its own copy of the recipe that was offered, or raise ActionError."""
    if context.journal.has(RecipeChosen, place):
        return
    offer = next(each for each in offers_in(context) if each.name == arguments["recipe"])
    given = {name: str(value).strip() for name, value in (arguments["parameters"] or {}).items()}
    if given.keys() - offer.parameters.keys() or not all(given.values()):
        known = ", ".join(offer.parameters) or "none"
        raise ActionError(f"Not started: give values only, and only for its parameters: {known}.")
    try:
        saved = await Recipes(context.scope.workspace.store).get(offer.name, offer.version)
    except NotFound as error:
        raise ActionError(f"Not started: {error}") from None
    recipe = saved.recipe
    if saved.own:  # The user named these hosts. The values that a model has chosen open none.
        said = fill(recipe.errand, recipe.parameters, context.scope.now().date())
        context.scope.guard.trust(said)
        await context.journal.record(RUN, Trusted(text=said))
    chosen = RecipeChosen(
        request=ReplayRequest(saved=saved, values=recipe.parameters | given),
        tasks_before=tasks_before,
        heard=await context.inputs_so_far(),
    )
    plan = say_about_replay(context.scope.language, "plan", name=recipe.name)
    note = Analysis(sub_type="analysis_strategy", step=place.step, content=plan)
    await context.journal.record(place, chosen, note)


async def report_back(replay: Replay, failure: str | None) -> None:
    """End the replay, and make what it did the result of the planner's call."""
    context, tasks = replay.context, replay.recipe.tasks
    assert replay.called_at is not None
    ids = [replay.task_id(position) for position in range(len(tasks))]
    reports = {id_: report for id_ in ids if (report := context.journal.get(Report, Place(id_)))}
    share = context.scope.decider.room("planner") // 4 // len(tasks)
    shown = prompt(
        "recipe_report",
        name=replay.recipe.name,
        tasks=[(id_, report, clip(report.text, share)) for id_, report in reports.items()],
        faults=[fault for id_ in reports for fault in failed_writes(context, id_)][:8],
        failure=failure,
    )
    await context.journal.record(replay.called_at, RecipeEnded(stopped=bool(failure)))
    result = Performed(text=(failure or shown)[:300], shown=shown, error=bool(failure))
    await context.journal.record(replay.called_at, result)


def recipes_used(context: RunContext) -> list[str]:
    """Return a sentence for the answer about each recipe that the planner ran."""
    language, lines = context.scope.language, []
    for place, chosen in context.journal.placed(RecipeChosen, PLANNER):
        recipe, ended = chosen.request.saved.recipe, context.journal.get(RecipeEnded, place)
        given = ", ".join(f"{name} = {plain(v)}" for name, v in chosen.request.values.items())
        line = say_about_replay(
            language,
            "used" if ended and not ended.stopped else "used_in_part",
            name=plain(recipe.name),
            version=recipe.version,
            values=given and say_about_replay(language, "values", values=given),
        )
        lines.append(line)
    return lines
