"""Waiting for a person, as a LangGraph interrupt."""

from typing import Any

from langgraph.types import interrupt

from ..domain.events import PersonAnswered
from ..domain.journal import RUN, Answered, AnswerShown
from ..domain.runs import Answer, Prompt
from ..domain.state import LoopState, RunState
from .context import RunContext
from .markdown import excerpt
from .perform import is_overruled
from .records import place_of


async def human(state: LoopState | RunState, context: RunContext) -> dict[str, Any]:
    """Record the person's answer. The action that asked finds it there when it runs again."""
    asked = Prompt.model_validate(state.get("prompt"))
    if asked.kind == "approval" and "task" in state:
        place = place_of(state["task"], state.get("step", 1), state.get("position", 0))
        if await is_overruled(context, place):  # There is nothing left to approve.
            return {"prompt": None}
    reply = interrupt(asked.model_dump())
    if not isinstance(reply, dict):  # Studio sends whatever was typed
        reply = {"approve": reply} if isinstance(reply, bool) else {"answer": str(reply)}
    answer = Answer.model_validate(reply)
    said = answer.answer = context.clean(answer.answer or "")
    await context.trust(said)
    heard = await context.inputs_so_far()
    await context.journal.record(RUN, Answered(question=asked.id, heard=heard, **dict(answer)))
    if asked.kind == "approval":
        for_good = answer.allow_form and asked.details.get("canAllowForm")
        verdict = ("form_allowed" if for_good else "approved") if answer.approve else "rejected"
        said = f"{context.say(verdict)} {said}".strip()
    step = (
        state["task"]["round"] or state.get("step", 1) if "task" in state else state.get("round", 1)
    )
    note = PersonAnswered(step=step, content=excerpt(said), id=asked.id, approve=answer.approve)
    await context.journal.record(RUN, AnswerShown(question=asked.id), note)
    return {"prompt": None}
