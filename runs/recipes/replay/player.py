"""The decider of a replay: each question that a model would get is answered from the recipe."""

from typing import Any

from ....domain.actions import Call
from ....domain.errors import ActionError, UnusableReply
from ....domain.journal import ATTACHMENTS, PLANNER, Performed, Place, Repair, Report
from ....domain.profiles import Profile
from ....domain.recipes import Recipe, ReplayRequest, Step, blanks_in
from ....domain.usage import Role
from ....llm.question import Decider, Question, T
from ....nodes.agents import RENDERERS
from ....nodes.context import Afterword, RunContext
from ....nodes.output import MAX_ACTIONS
from ....nodes.records import ACTING
from ....tools.browser.reading.fields import FieldsQuestion
from ..columns import plain_title
from ..deeds import RENDER, Deed
from .checks import check_slots, products
from .report import afterword, answer
from .script import Script
from .walk import SPARE_TURNS, Walk

_ROOM_WITHOUT_A_MODEL = 12_000


class Player:
    def __init__(self, order: ReplayRequest, model: Decider | None) -> None:
        self._order = order
        self._model = model
        self._rounds = _rounds(order.saved.recipe)

    def adapt(self, profile: Profile) -> Profile:
        """A recipe always has a plan, even one that an agent recorded alone."""
        agents = [profile.solo] if profile.solo else profile.agents
        limit = len(self._rounds) + 1
        return profile.model_copy(update={"solo": None, "agents": agents, "max_step": limit})

    def join(self, context: RunContext) -> None:
        """The context holds its decider, so the decider gets it afterwards."""
        self._script = Script(self._order, context, self._model)
        context.afterword = self._afterword
        context.max_budget = max(len(t.steps) for t in self._script.recipe.tasks) + SPARE_TURNS

    def room(self, role: Role) -> int:
        return self._model.room(role) if self._model else _ROOM_WITHOUT_A_MODEL

    async def decide(self, question: Question[T]) -> T:
        return await self._decide(question)

    async def _decide(self, question: Question[Any]) -> Any:
        script = self._script
        if question.key:
            (task, turn, attempt, _), name = question.key
            if task == PLANNER:
                return await self._plan(question, turn)
            if attempt:
                return await self._spec(question, _position(task), attempt)
            if task and turn:
                return await Walk(script, _position(task), turn).move(question)
            if task:
                raise UnusableReply("A replay is judged by code.")
            if name == "answer":
                return "" if self._failure() else await answer(script)
            return await script.ask(question, script.say("result"), script.say("to write"))
        return await self._within_action(question)

    async def _afterword(self, completed: bool) -> Afterword:
        return await afterword(self._script, self._failure(), completed=completed)

    async def _plan(self, question: Question[T], turn: int) -> T:
        script = self._script
        if turn == 1:
            await self._check_attachments()
        if await script.context.corrections():
            await script.context.warn(script.say("corrections"), turn)
        if (failure := self._failure()) or turn > len(self._rounds):
            actions = [
                {"done": {"success": not failure, "text": failure or script.say("finished")}}
            ]
        else:
            actions = [{"generate_next": self._assignment(n)} for n in self._rounds[turn - 1]]
        thought = {"thinking": script.say("plan", name=script.recipe.name)}
        try:
            return question.shape.parse({"current_state": thought, "action": actions})
        except ValueError as error:
            first = self._rounds[turn - 1][0]
            where = script.say("task", task=first + 1, agent=script.recipe.tasks[first].agent)
            raise script.stopped(where, str(error)) from None

    def _assignment(self, position: int) -> dict[str, Any]:
        script = self._script
        goals = [script.text(task.goal) for task in script.recipe.tasks[: position + 1]]
        task = script.recipe.tasks[position]
        return {
            "agent": task.agent,
            # Equal goals would be taken for one sub-task that is being carried on.
            "sub_task": goals[-1] + f" ({position + 1})" * (goals[-1] in goals[:-1]),
            "max_step": 1 if task.agent in RENDERERS else len(task.steps) + SPARE_TURNS,
            "continues": task.continues and f"t{task.continues}",
        }

    def _failure(self) -> str | None:
        """Why the first task that did not succeed ended."""
        script = self._script
        for number, task in enumerate(script.recipe.tasks, 1):
            report = script.context.journal.get(Report, Place(f"t{number}"))
            if report and not report.success:
                where = script.say("task", task=number, agent=task.agent)
                named = script.recipe.name in report.text[:100]
                return report.text if named else str(script.stopped(where, report.text))
        return None

    async def _check_attachments(self) -> None:
        script, workspace = self._script, self._script.context.scope.workspace
        files = await workspace.store.files.of_run(workspace.run_id)
        uploads = [file for file in files if file.kind == "upload"]
        for position, (wanted, upload) in enumerate(
            zip(script.recipe.attachments, uploads, strict=False)
        ):
            place = Place(ATTACHMENTS, 1, position)
            if result := script.context.journal.get(Performed, place):
                result.files = [upload.id]
                try:
                    deed = Deed(place, Call(name="attach"), result)
                    await script.ledger.bind(
                        await products(workspace, script.filled(wanted), [deed])
                    )
                except ActionError as error:
                    raise script.stopped(
                        script.say("attachment", number=position + 1), str(error)
                    ) from None

    async def _spec(self, question: Question[T], position: int, attempt: int) -> T:
        """A renderer asks again when a spec turns out not to fit the rows."""
        script = self._script
        step, where = script.recipe.tasks[position].steps[0], script.label(position, 0)
        if step.needs_model:
            return await script.ask(question, where, script.say(step.needs_model))
        problem = "Its spec does not fit today's rows."
        if attempt == 1:
            try:
                return question.shape.parse(await self._filled_spec(step))
            except (ActionError, ValueError) as error:
                problem = str(error)
        spec = await script.ask(question, where, problem)
        await script.ledger.note(Repair(task=position + 1, step=1, problem=problem))
        return spec

    async def _filled_spec(self, step: Step) -> dict[str, Any]:
        script = self._script
        if step.do != RENDER:
            raise ActionError(f"The only step of this task must be `{RENDER}`.")
        spec: dict[str, Any] = script.filled(step).arguments
        values, defaults = script.order.values, script.recipe.parameters
        changed = {name for name in values if values[name] != defaults[name]}
        # The title may name the old value in other words, such as "Beijing" for 北京.
        if "dataset" in spec and changed & blanks_in(script.recipe.errand) - blanks_in(
            step.arguments.get("title")
        ):
            datasets = await script.context.scope.workspace.datasets()
            columns = [c.name for d in datasets if d.id == spec["dataset"] for c in d.columns]
            spec["title"] = plain_title(
                spec, columns, [v for v in values.values() if "://" not in v]
            )
        return spec

    async def _within_action(self, question: Question[Any]) -> Any:
        """An action's own question: the fields of cards, or a reading of prose."""
        script, place = self._script, ACTING.get()
        position, move = _position(place.task), script.ledger.move(place.task, place.step)
        assert move is not None  # An action runs only once its decision is on record.
        if isinstance(question, FieldsQuestion) and not move.problem:
            step = script.filled(script.recipe.tasks[position].steps[move.at])
            if not step.fields:
                raise UnusableReply("Code names the fields, as it did when this was recorded.")
            check_slots(step, question.usual_slots)
            fields = [{"name": name, "slots": slots} for name, slots in step.fields.items()]
            try:
                return question.shape.parse({"fields": fields})
            except ValueError as error:
                raise ActionError(f"The cards have changed. {error}") from None
        return await script.ask(question, script.label(position, move.at), script.say("to read"))


def _position(task: str) -> int:
    """Sub-tasks are numbered as they are delegated, which is in the recipe's order."""
    return int(task[1:]) - 1


def _rounds(recipe: Recipe) -> list[list[int]]:
    """The recipe's stages, split wherever the planner could not start their tasks together."""
    tabs: list[int] = []
    for position, task in enumerate(recipe.tasks):
        tabs.append(tabs[task.continues - 1] if task.continues else position)

    def clash(a: int, b: int) -> bool:
        draws = {recipe.tasks[n].agent in RENDERERS for n in (a, b)}
        return tabs[a] == tabs[b] or len(draws) > 1

    rounds: list[list[int]] = []
    for stage in recipe.stages():
        rounds.append([])
        for position in stage:
            if len(rounds[-1]) == MAX_ACTIONS or any(clash(position, n) for n in rounds[-1]):
                rounds.append([])
            rounds[-1].append(position)
    return rounds
