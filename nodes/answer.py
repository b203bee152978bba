"""Having the model write the final answer, and the caller's typed result."""

import time
from typing import Any

from ..domain.events import AnswerDelta
from ..domain.journal import Place, ReplyKey
from ..domain.state import Ending, RunState
from ..llm.question import TEXT, Message, Question, Shape
from ..prompts import prompt
from .briefing import describe, errand, findings
from .budget import clip
from .context import RunContext
from .records import finished_tasks
from .result_schema import validate_result, wrapped

_DELTA_SECONDS = 0.3
_QUOTABLE_ROWS = 31


class _Deltas:
    """This coalesces a streaming answer into a few events a second."""

    def __init__(self, context: RunContext, step: int) -> None:
        self._context, self._step = context, step
        self._pending, self._offset, self._sent_at = "", 0, 0.0

    async def add(self, text: str) -> None:
        self._pending += text
        if time.monotonic() - self._sent_at >= _DELTA_SECONDS:
            await self.flush()

    async def flush(self) -> None:
        # A fragment cannot be parsed, so whatever could open a tag or an image is escaped.
        text = self._pending.replace("<", "&#60;").replace("[", "&#91;")
        if text:
            note = AnswerDelta(step=self._step, content=text, offset=self._offset)
            self._pending, self._offset = "", self._offset + len(text)
            self._sent_at = time.monotonic()
            await self._context.journal.tell(note)


def summary_key(state: RunState, name: str) -> ReplyKey:
    """Name a reply of the summary. After a correction, the answer is written anew."""
    return ReplyKey(Place(step=state.get("heard", 0)), name)


async def write_answer(
    state: RunState, context: RunContext, ending: Ending, problems: list[str], step: int
) -> str:
    system = prompt(
        "summary", language=context.scope.language, instructions=context.instructions("summary")
    )
    messages = [
        Message("system", system),
        await _material(context, ending, problems, _QUOTABLE_ROWS),
    ]
    deltas = _Deltas(context, step)
    question = Question("summary", messages, TEXT, summary_key(state, "answer"), on_text=deltas.add)
    answer = await context.scope.decider.decide(question)
    await deltas.flush()
    return answer


async def write_result(
    state: RunState, context: RunContext, ending: Ending, schema: dict[str, Any]
) -> Any:
    def parse(reply: Any) -> Any:
        if not isinstance(reply, dict) or "result" not in reply:
            raise ValueError('The reply must be {"result": …}.')
        validate_result(reply["result"], schema)
        return reply["result"]

    messages = [
        Message("system", prompt("typed_result")),
        await _material(context, ending, [], 500),
    ]
    shape = Shape("Result", wrapped(schema), parse)
    return await context.scope.decider.decide(
        Question("summary", messages, shape, summary_key(state, "result"))
    )


async def _material(
    context: RunContext, ending: Ending, problems: list[str], most_rows: int
) -> Message:
    """Small datasets are given whole, so that the answer can quote any of their figures."""
    workspace, room = context.scope.workspace, context.scope.decider.room("summary")
    outlines = await workspace.datasets()
    small = [d for d in outlines[-3:] if len(d.sample) < d.row_count <= most_rows]
    whole = [await workspace.dataset(outline.id) for outline in reversed(small)]
    text = prompt(
        "summarise",
        errand=errand(context),
        corrections=await context.corrections(),
        findings=await findings(context, finished_tasks(context.journal), room // 5),
        datasets=describe(outlines, room // 10),
        rows=clip(prompt("rows", datasets=whole), room // 5),
        ending={**ending, "text": clip(ending["text"], room // 12)},
        problems=problems[:20],
        now=context.scope.now(),
    )
    return Message("user", text)
