"""A record goes into a form whole from today's data: code enters all of it, or the model does."""

from ...domain.errors import ActionError
from ...domain.recipes import blanks_in, records_in
from ...tools.procedures.text import contains
from ..recorded import fills_a_field
from .replay import is_same
from .task import RecipeTask


async def stale_record(task: RecipeTask, at: int) -> str | None:
    """Say why the model must do the task from this step on, so that no old value is sent."""
    replay, step = task.replay, task.steps[at]
    enters = fills_a_field(task.traits(at))
    if enters and (step.needs_model == "to choose" or _may_be_of_the_old_file(task, at)):
        return replay.say("to choose")
    if not records_in(step.arguments):
        return None
    try:
        for later in task.steps[at:]:
            if records_in(later.arguments):
                await replay.filled(later.model_copy(update={"find": {}}))
        cells = await replay.cells([f"${{{name}}}" for name in task.written.assumes])
    except ActionError as error:
        return str(error)
    for name, then in task.written.assumes.items():
        if not is_same(now := cells[name].text if name in cells else "", then):
            return replay.say("assumes", name=name, then=then or '""', now=now or '""')
    return None


def _may_be_of_the_old_file(task: RecipeTask, at: int) -> bool:
    """Format 1 kept a reformatted cell as a constant, and then no step named the attachment."""
    recipe, step = task.replay.recipe, task.steps[at]
    text = str(step.arguments.get("text", ""))
    if recipe.format > 1 or step.optional or blanks_in(text) or "{{" in text:
        return False
    used = blanks_in([each.arguments for task in recipe.tasks for each in task.steps])
    is_unused = any(not used & {*each.makes, *each.gives} for each in recipe.attachments)
    return is_unused and bool(text) and not contains(recipe.errand, text)
