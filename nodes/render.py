"""A branch that turns datasets into a page."""

from typing import Any

from ..domain.actions import ActionResult, Call
from ..domain.journal import Briefing, Place
from ..domain.runs import Prompt
from ..domain.state import Assignment
from ..prompts import prompt
from ..tools.action import action
from ..tools.environment import Environment
from ..tools.render.renderer import Brief
from .agents import RENDERERS
from .briefing import errand
from .context import RunContext
from .loop.handover import hand_over
from .perform import perform
from .replay.rendering import render_as_recorded


async def render(state: Assignment, context: RunContext) -> dict[str, Any]:
    task = state["task"]
    told = context.journal.require(Briefing, Place(task["id"]))
    corrections = prompt("corrections", corrections=await context.corrections())
    brief = Brief(
        place=Place(task["id"], 1),
        sub_task=task["goal"],
        findings="\n\n".join(filter(None, (errand(context), corrections, told.findings))),
        datasets=await context.scope.workspace.datasets(),
    )

    @action(reads_only=True)
    async def draw(environment: Environment) -> ActionResult:
        if context.scope.replay or task.get("recorded"):
            return await render_as_recorded(context, task, brief)
        return await RENDERERS[task["agent"]](environment.scope, brief, context.printer)

    call, place = Call(name=task["agent"]), Place(task["id"], 1)
    result = await perform(context, Environment(context.scope), draw, call, place, task["round"])
    assert not isinstance(result, Prompt)  # reading needs no approval
    await hand_over(context, task, 1, success=not result.error, text=result.text)
    return {}
