"""The nodes of the `procedure` subgraph: next step, act, check, and the two around a repair."""

from dataclasses import dataclass
from typing import Any

from ...domain.actions import Call
from ...domain.errors import ActionError
from ...domain.journal import Performed
from ...domain.runs import Prompt
from ..context import RunContext
from ..perform import perform
from .script import Act, AimAgain, Misfit, ProcedureState, Script, ScriptSource, Stage


@dataclass(frozen=True)
class Interpreter:
    script_of: ScriptSource

    async def next_step(self, state: ProcedureState, context: RunContext) -> dict[str, Any]:
        script = await self.script_of(state["task"], context)
        match await script.choose(state.get("at", 0)):
            case Act(at, call, step):
                step = step or state.get("step", 0) + 1
                return {"turn": "act", "at": at, "step": step, "call": call.model_dump()}
            case Misfit(at, problem):
                return {"turn": "fails", "at": at, "problem": context.clean(problem)}
            case None:
                return {"turn": "ended"}

    async def act(self, state: ProcedureState, context: RunContext) -> dict[str, Any]:
        _, call, stage = await self._in_hand(state, context)
        environment, action, place, event_step = stage
        result = await perform(context, environment, action, call, place, event_step)
        if isinstance(result, Prompt):
            return {"turn": "needs_person", "prompt": result.model_dump(), "problem": result.text}
        return {"turn": "act"}

    async def check(self, state: ProcedureState, context: RunContext) -> dict[str, Any]:
        script, _, stage = await self._in_hand(state, context)
        at = state.get("at", 0)
        try:
            await script.check(at, stage.place, context.journal.require(Performed, stage.place))
        except AimAgain:
            return {"turn": "holds"}
        except ActionError as error:
            return {"turn": "fails", "problem": context.clean(str(error))}
        return {"turn": "holds", "at": at + 1}

    async def repair(self, state: ProcedureState, context: RunContext) -> dict[str, Any]:
        script = await self.script_of(state["task"], context)
        task = await script.brief(state.get("at", 0), state.get("problem") or "")
        return {"turn": "repair" if task else "ended", "repair": task}

    async def review(self, state: ProcedureState, context: RunContext) -> dict[str, Any]:
        script, repair = await self.script_of(state["task"], context), state.get("repair")
        at = await script.review(state.get("at", 0), repair) if repair else None
        return {"turn": "ended"} if at is None else {"turn": "holds", "at": at, "repair": None}

    async def _in_hand(
        self, state: ProcedureState, context: RunContext
    ) -> tuple[Script, Call, Stage]:
        script = await self.script_of(state["task"], context)
        call = Call.model_validate(state.get("call"))
        return script, call, await script.stage(call, state.get("step", 1))
