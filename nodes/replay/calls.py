"""These functions turn a recipe's step into the call to make now."""

from typing import NamedTuple

from ...domain.actions import Call, Observation
from ...domain.errors import ActionError
from ...domain.procedures import Step
from ...prompts import prompt
from ...tools.action import Action
from ..loop.situation import actions_of
from ..output import output_shape
from ..recorded import argument_of, reads_a_list
from .checks import check_column_order, check_title
from .finding import aim
from .old_values import stale_record
from .task import RecipeTask


class Aimed(NamedTuple):
    call: Call
    without_pager: bool = False


async def call_for(task: RecipeTask, at: int, page: Observation) -> Aimed | None:
    """Return None if the step is to be skipped. Raise ActionError unless it is sure to be right."""
    written, effect, walled = task.steps[at], task.traits(at).effect, page.wall is not None
    if written.optional and effect == "asks" and not walled:
        return None
    if reason := await why_the_models(task, at):
        raise ActionError(reason)
    if effect == "ends":
        return None
    try:
        step = await task.replay.filled(written)
        aimed = await _aimed(task, step, await offered_action(task, step.do))
    except ActionError:
        if written.optional and not (walled and effect == "types"):
            return None
        raise
    check_title(step, page.title)
    await check_column_order(task.replay, written)
    return aimed


async def why_the_models(task: RecipeTask, at: int) -> str | None:
    """Say why a step is the model's although nothing is broken, if it is."""
    replay, step = task.replay, task.steps[at]
    # An action that reads asks the model by itself, so code can make that call.
    asks_itself = step.needs_model == "to read" and task.traits(at).effect != "ends"
    if step.needs_model and not (asks_itself and replay.context.scope.has_model):
        return replay.say(step.needs_model)
    return replay.unmet_assumption(step) or await stale_record(task, at)


async def offered_action(task: RecipeTask, name: str) -> Action:
    """A recipe may ask only for what a model could. Anything else raises ActionError."""
    offered = {each.name: each for each in await actions_of(task.replay.context, task.sub_task)}
    if name not in offered:
        raise ActionError(f"There is no action {name!r}. The actions are: {', '.join(offered)}.")
    return offered[name]


async def _aimed(task: RecipeTask, step: Step, action: Action) -> Aimed:
    context, traits = task.replay.context, action.traits
    indexes = {name: 1 for name in map(argument_of, step.find) if name in traits.elements}
    try:
        output_shape([action]).parse({"action": [{step.do: step.arguments | indexes}]})
    except ValueError as error:
        raise ActionError(str(error)) from None
    if traits.needs_model == "to read" and step.makes and "goal" in step.arguments:
        # A model that reads for a recipe has to name the columns as it did the first time.
        columns = [name for expected in step.makes.values() for name in expected.columns]
        step.arguments["goal"] = prompt(
            "recipe_columns", goal=step.arguments["goal"], columns=columns
        )
    environment = await context.environment(task.sub_task)
    try:
        return Aimed(await aim(environment, step, traits, context.scope.goal))
    except ActionError:
        if not (reads_a_list(traits) and step.find.pop("next", None)):
            raise
    return Aimed(await aim(environment, step, traits, context.scope.goal), without_pager=True)
