"""One task of a recipe, a step for each turn of the ReAct loop, with the model as its repairer."""

from dataclasses import replace
from itertools import takewhile

from ....domain.actions import Call
from ....domain.errors import ActionError, UnusableReply
from ....domain.journal import (
    Answered,
    Briefing,
    Decision,
    Performed,
    Place,
    Repair,
    ReplyKey,
    Thought,
)
from ....domain.recipes import Step
from ....llm.question import Question
from ....prompts import prompt
from ..deeds import FILLS, Deed, deed_at, deeds_of
from .calls import ModelsStep, call_for
from .checks import products
from .finding import has_next_page
from .ledger import Move
from .overreach import split_overreach
from .script import Script

REPAIR_TURNS = 10
SPARE_TURNS = 4 * REPAIR_TURNS
"""What a task gets beyond its recipe's steps."""


class _GivenUp(Exception):
    """The task ends here, unfinished."""


class Walk:
    """Made afresh for each turn. Where the task stands is read from the journal."""

    def __init__(self, script: Script, position: int, turn: int) -> None:
        self._script = script
        self._context = script.context
        self._position = position
        self._steps = script.recipe.tasks[position].steps
        self._id = f"t{position + 1}"
        self._task = self._context.journal.require(Briefing, Place(self._id)).sub_task
        self._turn = turn
        last = script.ledger.move(self._id, turn - 1)
        self._last = last
        self._at = last.at if last else 0
        self._problem = last.problem if last else None
        self._mending = last.mending if last else False

    async def move(self, question: Question[Decision]) -> Move:
        if _is_last_call(question):
            raise UnusableReply("The loop's last call is for a model.")
        try:
            if self._last and not self._problem:
                await self._review(self._last)
            while self._at < len(self._steps):
                if move := await (self._ask if self._problem else self._play)(question):
                    return move
        except _GivenUp as reason:
            return self._done(str(self._script.stopped(self._where, str(reason))), success=False)
        return self._done(self._findings() or self._script.say("task_done"), success=True)

    @property
    def _where(self) -> str:
        return self._script.label(self._position, self._at)

    def _advance(self, to: int) -> None:
        self._at, self._problem, self._mending = to, None, False

    def _hand_over(self, error: ActionError) -> None:
        self._problem, self._mending = str(error), not isinstance(error, ModelsStep)

    async def _review(self, last: Move) -> None:
        """Go on if the recipe's last move went well, or stay if it is safe to make it again."""
        journal, place = self._context.journal, Place(self._id, self._turn - 1)
        step, deed = self._steps[self._at], deed_at(journal, place)
        if (answer := journal.get(Answered, label=place.id)) and not deed and not answer.approve:
            raise _GivenUp(self._script.say("rejected"))
        if deed is None and journal.require(Performed, place).overruled:
            return
        untouched = deed is None or (deed.problem and not deed.may_write)
        if untouched and (last.attempt != journal.attempt or (not deed and len(self._moves()) < 2)):
            return
        if deed is None:
            self._hand_over(ActionError(journal.require(Performed, place).text))
        elif deed.is_uncertain:
            self._hand_over(ModelsStep(self._script.say("uncertain")))
        elif deed.problem and not (step.optional and untouched):
            self._hand_over(ActionError(deed.problem))
        else:
            try:
                await self._accept(self._script.filled(step), [deed])
                self._advance(self._at + 1)
            except ActionError as error:
                self._hand_over(error)

    async def _accept(self, step: Step, deeds: list[Deed]) -> None:
        workspace = self._context.scope.workspace
        values = await products(workspace, step, deeds)
        # A step that names no pager and no limit was for a list that had one page.
        if step.do == "collect" and not (self._problem or step.arguments or "next" in step.find):
            sizes = [
                (e.rows, len((await workspace.dataset(values[n])).rows))
                for n, e in step.makes.items()
            ]
            environment = await self._context.environment(self._task)
            if any(then != now for then, now in sizes) and await has_next_page(environment):
                raise ActionError("The list now has further pages, which the step does not turn.")
        await self._script.ledger.bind(values)

    async def _play(self, question: Question[Decision]) -> Move | None:
        """None if the step is skipped, or has become the model's."""
        try:
            call = await call_for(self._script, self._task, self._steps[self._at], question.shape)
        except ActionError as error:
            self._hand_over(error)
            return None
        if call is None:
            self._advance(self._at + 1)
            return None
        return self._move(
            [call], Thought(thinking=self._script.say("from_recipe", where=self._where))
        )

    async def _ask(self, question: Question[Decision]) -> Move | None:
        """The model's move, or None once it has seen the step through."""
        script, written, problem = self._script, self._steps[self._at], self._problem or ""
        if sum(bool(move.problem) for move in self._moves()) > REPAIR_TURNS:
            cause = self._context.say("step_limit", steps=REPAIR_TURNS)
            raise _GivenUp(script.say("unrepaired", problem=problem, cause=cause))
        try:
            step = script.filled(written)
        except ActionError:
            step = written
        shown = step.model_dump(include={"do", "arguments", "find"}, exclude_defaults=True)
        note = prompt(
            "recipe_step", step=shown, problem=problem, outputs=step, last=step.do == "done"
        )
        *earlier, last = question.messages
        messages = [*earlier, replace(last, text=f"{last.text}\n\n{note}")]
        asked = replace(
            question,
            messages=messages,
            key=ReplyKey(Place(self._id, self._turn), f"repair {self._at}"),
        )
        decision = await script.ask(asked, self._where, problem)
        calls = list(takewhile(lambda call: call.name != "done", decision.calls))
        if calls or step.do == "done":
            return self._move(calls or decision.calls[:1], decision.thought)
        ending = decision.calls[0].arguments
        try:
            if str(ending["success"]).lower() != "true":
                raise ActionError(str(ending["text"]))
            await self._conclude(step)
        except ActionError as error:
            raise _GivenUp(script.say("unrepaired", problem=problem, cause=error)) from None
        return None

    async def _conclude(self, step: Step) -> None:
        """Take over from the model, after any further steps that it did unasked."""
        script, first = self._script, self._turn - len(self._moves())
        deeds = list(deeds_of(self._context.journal, self._id, self._turn - 1, first))
        own, further = split_overreach(script, deeds, step, self._steps[self._at + 1 :])
        await self._accept(step, own)
        for offset, deed in further.items():
            await self._accept(script.filled(self._steps[self._at + 1 + offset]), [deed])
        if self._mending:
            places = [(deed.place.step, deed.place.position) for deed in own]
            repair = Repair(
                task=self._position + 1,
                step=self._at + 1,
                problem=self._problem or "",
                places=places,
                labels=_new_label(step, own),
            )
            await script.ledger.note(repair)
        self._advance(self._at + 2 + max(further, default=-1))

    def _moves(self) -> list[Move]:
        """Those made for the present step."""
        earlier = (self._script.ledger.move(self._id, n) for n in range(self._turn - 1, 0, -1))
        return [move for move in takewhile(lambda m: m and m.at == self._at, earlier) if move]

    def _findings(self) -> str:
        """What was read afresh in this run, where it is not in a dataset."""
        deeds = deeds_of(self._context.journal, self._id, self._turn - 1)
        return "\n\n".join(
            d.result.text
            for d in deeds
            if d.call.name == "extract_content" and not d.result.datasets
        )

    def _done(self, text: str, *, success: bool) -> Move:
        call = Call(name="done", arguments={"success": success, "text": text})
        return self._move(
            [call], Thought(thinking=self._script.say("task_done") if success else text)
        )

    def _move(self, calls: list[Call], thought: Thought) -> Move:
        return Move(
            thought=thought,
            calls=calls,
            at=self._at,
            attempt=self._context.journal.attempt,
            problem=self._problem and self._context.clean(self._problem),
            mending=self._mending,
        )


def _is_last_call(question: Question[Decision]) -> bool:
    """The loop has given up, and offers only `done`."""
    schema = question.shape.schema or {}
    return [*schema["properties"]["action"]["items"]["properties"]] == ["done"]


def _new_label(step: Step, deeds: list[Deed]) -> dict[str, str]:
    """If a field has been renamed, its old label and its new one."""
    fields = [
        d.intent.targets["index"]
        for d in deeds
        if d.call.name == step.do and "index" in d.intent.targets
    ]
    if step.do in FILLS and fields and "element" in step.find:
        return {step.find["element"].name: fields[-1].name}
    return {}
