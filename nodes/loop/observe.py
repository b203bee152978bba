"""Look at the world before a step."""

from dataclasses import replace
from typing import Any

from ...domain.actions import Observation
from ...domain.errors import ActionError
from ...domain.state import LoopState, SubTask
from ..context import RunContext


async def observe(state: LoopState, context: RunContext) -> dict[str, Any]:
    task = state["task"]
    context.observations[task["id"]] = await look(context, task)
    return {"step": state.get("step", 0) + 1, "position": 0}


async def look(context: RunContext, task: SubTask) -> Observation:
    try:
        seen = await (await context.environment(task)).observe()
    except ActionError as error:
        seen = Observation(str(error))
    if context.after_look:
        await context.after_look()
    context.pages[task["id"]] = replace(
        seen,
        text=context.clean(seen.text),
        url=context.clean(seen.url),
        title=context.clean(seen.title),
    )
    return context.pages[task["id"]]
