"""A recipe's step as the call to make now."""

from ....domain.actions import Call, Observation
from ....domain.errors import ActionError
from ....domain.journal import Decision
from ....domain.recipes import Step
from ....domain.state import SubTask
from ....llm.question import Shape
from ....prompts import prompt
from ....tools.browser.intents import INDEX_ARGUMENTS
from ..deeds import argument_of
from .checks import check_order, check_title
from .finding import aim
from .script import Script


class ModelsStep(ActionError):
    """Nothing is broken: the step is a model's by nature."""


async def call_for(
    script: Script, task: SubTask, written: Step, shape: Shape[Decision]
) -> Call | None:
    """None if the step is to be skipped. Raises ActionError unless it can be done for certain."""
    context = script.context
    page = context.pages.get(task["id"]) or Observation("")
    walled = page.wall is not None
    if written.optional and written.do == "ask_human" and not walled:
        return None
    _check_it_is_ours(script, written)
    if written.do == "done":
        return None
    try:
        step = script.filled(written)
        _check_shape(shape, step)
        call = await aim(await context.environment(task), _with_columns(step), context.scope.goal)
    except ActionError:
        if written.optional and not (walled and written.do == "input_text"):
            return None
        raise
    check_title(step, page.title)
    await check_order(script, written)
    return call


def _check_it_is_ours(script: Script, step: Step) -> None:
    """An action that reads asks the model by itself, so that one can be made from the recipe."""
    if (need := step.needs_model) and (need != "to read" or step.do == "done" or not script.model):
        raise ModelsStep(script.say(need))
    for name, then in step.assumes.items():
        if (now := script.values[name]) != then:
            raise ModelsStep(script.say("assumes", name=name, then=then, now=now))


def _check_shape(shape: Shape[Decision], step: Step) -> None:
    """A recipe may ask only for what a model could."""
    indexes = {name: 1 for name in map(argument_of, step.find) if name in INDEX_ARGUMENTS}
    try:
        shape.parse({"action": [{step.do: step.arguments | indexes}]})
    except ValueError as error:
        raise ActionError(str(error)) from None


def _with_columns(step: Step) -> Step:
    """A model that reads for a recipe has to name the columns as it did the first time."""
    if step.do != "extract_content" or not step.makes:
        return step
    columns = [name for expected in step.makes.values() for name in expected.columns]
    goal = prompt("recipe_columns", goal=step.arguments["goal"], columns=columns)
    return step.model_copy(update={"arguments": step.arguments | {"goal": goal}})
