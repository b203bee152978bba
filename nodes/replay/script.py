"""`RecipeScript` gives the `procedure` graph one task of a recipe to interpret."""

from dataclasses import replace
from typing import Any

from ...domain.actions import ActionResult, Call
from ...domain.errors import ActionError, ModelError
from ...domain.events import StepDecided
from ...domain.journal import (
    Answered,
    CardColumns,
    Performed,
    Place,
    Report,
    Thought,
)
from ...domain.replays import ChosenStep, HandedToModel, StepSettled
from ...domain.state import SubTask
from ...prompts import compact_json
from ...tools.action import Action
from ...tools.environment import Environment
from ..cards import KNOWN_COLUMNS
from ..context import RunContext
from ..loop.handover import hand_over
from ..loop.observe import look
from ..markdown import excerpt
from ..procedure.script import Act, AimAgain, Misfit, Stage
from ..recorded import RecordedAction, action_at, begun_actions, successful
from . import first_release, repairs
from .calls import Aimed, call_for, offered_action
from .checks import check_short_list, products
from .models import model_failed
from .outages import Outage, outage_behind, outage_of_page
from .replay import Replay
from .task import RecipeTask


async def recipe_script(task: SubTask, context: RunContext) -> "RecipeScript":
    return RecipeScript(RecipeTask(Replay(context), task))


class RecipeScript:
    """Where there is no model, `choose` and `check` stop the run, so a resume tries them again."""

    def __init__(self, task: RecipeTask) -> None:
        self._task = task
        self._replay = task.replay
        self._context = task.replay.context
        self._journal = task.replay.context.journal

    async def choose(self, at: int) -> Act | Misfit | None:
        task = self._task
        if self._journal.has(Report, Place(task.id)):
            return None
        if at == 0 and (left := first_release.left_in_hand(task)):
            if isinstance(left, Misfit):
                self._replay.require_model(task.label(left.at), left.problem)
            return left
        for position in range(at, len(task.steps)):
            page = await look(self._context, task.sub_task)
            if task.steps[position].find:
                await self._stop_if_down(position)
            try:
                aimed = await call_for(task, position, page)
            except ActionError as error:
                await self._stop_if_down(position)
                self._replay.require_model(task.label(position), str(error))
                return Misfit(position, str(error))
            if aimed:
                return await self._announce(position, aimed, page.url)
        text = self._findings() or self._replay.say("task_done")
        await hand_over(self._context, task.sub_task, task.actions_chosen, success=True, text=text)
        return None

    async def stage(self, call: Call, step: int) -> Stage:
        task, place = self._task, Place(self._task.id, step)
        at = self._journal.require(ChosenStep, place).at

        async def run(environment: Environment, **arguments: Any) -> ActionResult:
            step = await self._replay.filled(task.steps[at])
            known = KNOWN_COLUMNS.set(CardColumns(fields=step.fields, slots=step.slots))
            try:
                return await action.run(environment, **arguments)
            except ModelError as error:
                problem = self._replay.say("to read")
                raise model_failed(self._replay, task.label(at), problem, error) from None
            except ActionError as error:
                if action.reads_only and (url := arguments.get("url")):
                    self._stop_at(at, outage_behind(error, url))
                raise
            finally:
                KNOWN_COLUMNS.reset(known)

        try:
            action: Action = await offered_action(task, call.name)
        except ActionError as error:  # such as an MCP server that did not come back
            raise self._replay.stopped(task.label(at), str(error)) from None
        environment = await self._context.environment(task.sub_task)
        return Stage(environment, replace(action, run=run), place, task.sub_task["round"])

    async def check(self, at: int, place: Place, result: Performed) -> None:
        chosen = self._journal.require(ChosenStep, place)
        if first_release.chose(self._journal, place):
            await self._journal.record(Place(self._task.id), StepSettled())
        action = action_at(self._journal, self._task.agent, place)
        answer = self._journal.get(Answered, label=place.id)
        if answer and not answer.approve and not action and not result.overruled:
            await self._task.give_up(at, self._replay.say("rejected"))
            return
        is_untouched = action is None or bool(action.problem and not action.may_write)
        if is_untouched and (result.overruled or self._deserves_another_try(chosen, place, action)):
            raise AimAgain
        try:
            await self._accept(chosen, action, result, is_untouched=is_untouched)
        except ActionError as error:
            if not (result.writes or result.outcome_unknown):
                await self._stop_if_down(at)
            self._replay.require_model(self._task.label(at), str(error))
            raise

    async def brief(self, at: int, problem: str) -> SubTask | None:
        return await repairs.brief(self._task, at, problem)

    async def review(self, at: int, repair: SubTask) -> int | None:
        return await repairs.review(self._task, at, repair)

    async def _announce(self, at: int, aimed: Aimed, url: str) -> Act:
        task, call = self._task, aimed.call
        place = Place(task.id, task.actions_chosen + 1)
        thinking = self._replay.say("from_recipe", where=task.label(at))
        chosen = ChosenStep(
            thought=Thought(thinking=thinking),
            calls=[call],
            heard=await self._context.inputs_so_far(),
            at=at,
            attempt=self._journal.attempt,
            without_pager=aimed.without_pager,
        )
        told = {"name": call.name, "arguments": compact_json(call.arguments)[:300]}
        if element := task.steps[at].find.get("element"):
            told["target"] = self._replay.text(element.name)[:80]
        note = StepDecided(
            step=task.sub_task["round"],
            content=excerpt(thinking),
            task=task.id,
            task_step=place.step,
            url=url[:500],
            actions=[told],
        )
        await self._journal.record(place, chosen, note)
        return Act(at, call, place.step)

    def _deserves_another_try(
        self, chosen: ChosenStep, place: Place, action: RecordedAction | None
    ) -> bool:
        """A restart gives elements new indexes, and a page may have redrawn itself once."""
        before = self._journal.get(ChosenStep, place._replace(step=place.step - 1))
        is_first_try = before is None or before.at != chosen.at
        return chosen.attempt != self._journal.attempt or (action is None and is_first_try)

    async def _accept(
        self,
        chosen: ChosenStep,
        action: RecordedAction | None,
        result: Performed,
        *,
        is_untouched: bool,
    ) -> None:
        step, workspace = self._task.steps[chosen.at], self._context.scope.workspace
        if action is None:
            raise ActionError(result.text)
        if result.outcome_unknown:
            raise ActionError(self._replay.say("uncertain"))
        if action.problem and not (step.optional and is_untouched):
            raise ActionError(action.problem)
        step = await self._replay.filled(step)
        made = await products(workspace, step, [action])
        for name, expected in step.makes.items() if chosen.without_pager else ():
            check_short_list(await workspace.dataset(made[name]), expected)
        await self._replay.bind(made)

    async def _stop_if_down(self, at: int) -> None:
        self._stop_at(
            at, await outage_of_page(await self._context.environment(self._task.sub_task))
        )

    def _stop_at(self, at: int, down: Outage | None) -> None:
        """No model can repair a site that does not answer, so none is asked."""
        if down:
            problem = self._replay.say("down", host=down.host, cause=down.cause)
            raise self._replay.stopped(self._task.label(at), problem)

    def _findings(self) -> str:
        """Return what a model read afresh for this task, where that is in no dataset."""
        task, journal = self._task, self._journal
        actions = successful(
            begun_actions(journal, task.agent, Place(task.id, task.actions_chosen))
        )
        texts = [
            action.result.text
            for action in actions
            if action.traits.needs_model == "to read" and not action.result.datasets
        ]
        for place in (Place(task.repair_id(at)) for at in range(len(task.steps))):
            if (handed := journal.get(HandedToModel, place)) and handed.to_the_end:
                texts = [journal.require(Report, place).text]
        return "\n\n".join(texts)
