"""Where a replay on its own would stop the run, one that the planner began yields to it."""

from dataclasses import dataclass, replace
from typing import Any

from ...domain.actions import ActionResult, Call
from ...domain.errors import ActionError
from ...domain.journal import Performed, Place
from ...domain.recipes import ReplayStopped
from ...domain.state import SubTask
from ...tools.environment import Environment
from ..context import RunContext
from ..loop.handover import hand_over
from ..procedure.script import Act, Misfit, Script, Stage
from .replay import Replay
from .script import recipe_script
from .task import RecipeTask


async def script_for(task: SubTask, context: RunContext) -> Script:
    script = await recipe_script(task, context)
    return script if context.scope.replay else _Yielding(script, RecipeTask(Replay(context), task))


@dataclass(frozen=True)
class _Yielding:
    script: Script
    task: RecipeTask

    async def choose(self, at: int) -> Act | Misfit | None:
        try:
            return await self.script.choose(at)
        except ReplayStopped as error:
            return await self._give_up(error)

    async def stage(self, call: Call, step: int) -> Stage:
        environment, action, place, event_step = await self.script.stage(call, step)

        async def run(environment: Environment, **arguments: Any) -> ActionResult:
            try:
                return await action.run(environment, **arguments)
            except ReplayStopped as error:
                raise ActionError(str(error)) from None

        return Stage(environment, replace(action, run=run), place, event_step)

    async def check(self, at: int, place: Place, result: Performed) -> None:
        try:
            await self.script.check(at, place, result)
        except ReplayStopped as error:
            await self._give_up(error)

    async def brief(self, at: int, problem: str) -> SubTask | None:
        return await self.script.brief(at, problem)

    async def review(self, at: int, repair: SubTask) -> int | None:
        return await self.script.review(at, repair)

    async def _give_up(self, error: ReplayStopped) -> None:
        task = self.task
        await hand_over(
            task.replay.context, task.sub_task, task.actions_chosen, success=False, text=str(error)
        )
