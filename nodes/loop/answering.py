"""The `done` of an agent that works alone, whose text is the user's answer."""

from dataclasses import replace

from ...domain.actions import ActionResult
from ...domain.journal import Performed, Place, SentBack
from ...domain.state import SubTask
from ...prompts import prompt
from ...tools.action import Action
from ...tools.environment import Environment
from ...tools.figures.check import check
from ...tools.figures.wording import say
from ..context import RunContext
from ..control import done

_MOST_RETURNS = 2


def checked_done(context: RunContext, task: SubTask, place: Place) -> Action:
    """It returns a contradiction to the agent once, and a reference that fails once more."""

    async def run(environment: Environment, success: bool, text: str) -> ActionResult:
        returned = [at for at, _ in context.journal.placed(SentBack, task["id"]) if at != place]
        if len(returned) < _MOST_RETURNS:
            checked = await check(context.scope, context.clean(text))
            may_object = not returned and place.step < task["max_step"]
            if objections := checked.objections if may_object else checked.unresolved:
                await context.journal.record(place, SentBack())
                shown = prompt("objections", objections=objections, again="Call done again")
                return Performed(text=say(checked.language, "sent_back"), shown=shown, error=True)
        return await done.run(environment, success=success, text=text)

    return replace(done, run=run)
