"""A recipe's table, chart or document is drawn from its stored spec, if that still fits."""

from dataclasses import replace
from typing import Any

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ...domain.journal import Repair
from ...domain.procedures import Step
from ...domain.recipes import RENDER, blanks_in
from ...domain.state import SubTask
from ...prompts import prompt
from ...tools.procedures.columns import plain_title
from ...tools.render.renderer import Brief
from ...tools.render.selection import SpecError
from ..agents import RENDERERS
from ..context import RunContext
from .models import scope_for
from .replay import Replay, is_same


async def render_as_recorded(context: RunContext, task: SubTask, brief: Brief) -> ActionResult:
    replay, renderer = Replay(context), RENDERERS[task["agent"]]
    position = replay.position_of(task)
    step, where = replay.recipe.tasks[position].steps[0], replay.label(position, 0)
    if step.needs_model:
        scope = scope_for(replay, where, replay.say(step.needs_model))
        return await renderer(scope, brief, context.printer)
    try:
        recorded = replace(brief, spec=await _spec(replay, step, brief))
        return await renderer(context.scope, recorded, context.printer)
    except SpecError as error:
        problem = context.clean(str(error))
    advice = prompt("recipe_spec", spec=step.arguments, problem=problem)
    brief = replace(brief, findings=f"{brief.findings}\n\n{advice}")
    result = await renderer(scope_for(replay, where, problem), brief, context.printer)
    await context.journal.record(replay.place, Repair(task=position + 1, step=1, problem=problem))
    return result


async def _spec(replay: Replay, step: Step, brief: Brief) -> dict[str, Any]:
    if step.do != RENDER:
        raise SpecError(f"The only step of this task must be `{RENDER}`.")
    try:
        spec: dict[str, Any] = (await replay.filled(step)).arguments
    except ActionError as error:
        raise SpecError(str(error)) from None
    values, defaults = replay.request.values, replay.recipe.parameters
    changed = {name for name in values if not is_same(values[name], defaults[name])}
    unnamed = blanks_in(replay.recipe.errand) - blanks_in(step.arguments.get("title"))
    # The title may name the old value in other words, such as "Beijing" for 北京.
    if "dataset" in spec and changed & unnamed:
        columns = [c.name for d in brief.datasets if d.id == spec["dataset"] for c in d.columns]
        spec["title"] = plain_title(spec, columns, [v for v in values.values() if "://" not in v])
    return spec
