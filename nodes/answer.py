"""Having the model write the final answer, and the caller's typed result."""

import time
from typing import Any, NamedTuple

from ..domain.events import AnswerDelta
from ..domain.jobs import JobEnded
from ..domain.journal import Place, ReplyKey
from ..domain.state import Ending, RunState
from ..llm.question import TEXT, Message, Question, Shape
from ..prompts import prompt
from ..tools.figures.check import print_references
from ..tools.figures.excerpts import passages_behind
from ..tools.figures.references import settled
from ..tools.figures.sources import Sources
from .agents import RENDERERS
from .briefing import describe, errand, findings
from .budget import clip
from .context import RunContext
from .echoes import Notes
from .records import finished_tasks
from .result_schema import validate_result, wrapped

_DELTA_SECONDS = 0.3
_QUOTABLE_ROWS = 31


class Returned(NamedTuple):
    """An answer that goes back to its writer."""

    draft: str
    objections: list[str]


class _Deltas:
    """This coalesces a streaming answer into a few events a second, with its references printed."""

    def __init__(self, context: RunContext, step: int, notes: Notes) -> None:
        self._context, self._step, self._notes = context, step, notes
        self._sources = Sources(context.scope.goal, context.scope.language)
        self._draft, self._offset, self._sent_at = "", 0, 0.0

    async def add(self, text: str) -> None:
        self._draft += text
        if time.monotonic() - self._sent_at >= _DELTA_SECONDS:
            await self._send(settled(self._notes.removed_from_draft(self._draft)))

    async def flush(self) -> None:
        await self._send(self._notes.removed_from(self._draft))

    async def _send(self, draft: str) -> None:
        printed, _ = await print_references(self._context.scope, draft, self._sources)
        # A fragment cannot be parsed, so whatever could open a tag or an image is escaped.
        if text := printed.replace("<", "&#60;").replace("[", "&#91;")[self._offset :]:
            note = AnswerDelta(step=self._step, content=text, offset=self._offset)
            self._offset += len(text)
            self._sent_at = time.monotonic()
            await self._context.journal.tell(note)


def summary_key(state: RunState, name: str) -> ReplyKey:
    """Name a reply of the summary. After a correction, the answer is written anew."""
    return ReplyKey(Place(step=state.get("heard", 0)), name)


async def write_answer(
    state: RunState,
    context: RunContext,
    ending: Ending,
    problems: list[str],
    step: int,
    returned: Returned | None = None,
) -> str:
    """Return the answer with its references. Only its first draft is streamed."""
    system = prompt(
        "summary",
        language=context.scope.language,
        instructions=context.instructions("summary"),
        has_rows=bool(context.journal.all(JobEnded)),
    )
    material, quotable = await _material(context, ending, problems, _QUOTABLE_ROWS)
    messages = [Message("system", system), material]
    if returned:
        told = prompt("objections", objections=returned.objections, again="Reply again")
        messages += [Message("assistant", returned.draft), Message("user", told)]
    ours = "\n".join(message.text for message in messages if message.role != "assistant")
    notes = Notes(ours, [*quotable, context.instructions("summary")])
    if returned:
        question = Question("summary", messages, TEXT, summary_key(state, "answer again"))
        return notes.removed_from(await context.scope.decider.decide(question)).strip()
    deltas = _Deltas(context, step, notes)
    question = Question("summary", messages, TEXT, summary_key(state, "answer"), on_text=deltas.add)
    answer = await context.scope.decider.decide(question)
    await deltas.flush()
    return notes.removed_from(answer).strip()


def agents_words(context: RunContext) -> list[str]:
    """Return the reports that agents wrote. Those of renderers and jobs are code's own notes."""
    return [
        report.text
        for task, report in finished_tasks(context.journal)
        if task["agent"] not in RENDERERS and not task.get("loop")
    ]


async def write_result(
    state: RunState, context: RunContext, ending: Ending, schema: dict[str, Any]
) -> Any:
    def parse(reply: Any) -> Any:
        if not isinstance(reply, dict) or "result" not in reply:
            raise ValueError('The reply must be {"result": …}.')
        validate_result(reply["result"], schema)
        return reply["result"]

    material, _ = await _material(context, ending, [], 500)
    messages = [Message("system", prompt("typed_result")), material]
    shape = Shape("Result", wrapped(schema), parse)
    return await context.scope.decider.decide(
        Question("summary", messages, shape, summary_key(state, "result"))
    )


async def _material(
    context: RunContext, ending: Ending, problems: list[str], most_rows: int
) -> tuple[Message, list[str]]:
    """Return what the writer is told, and the parts of it that an answer may repeat as they are.

    Small datasets are given whole, so that the answer can quote any of their figures.
    """
    workspace, room = context.scope.workspace, context.scope.decider.room("summary")
    outlines = await workspace.datasets()
    small = [d for d in outlines[-3:] if len(d.sample) < d.row_count <= most_rows]
    whole = [await workspace.dataset(outline.id) for outline in reversed(small)]
    finished = finished_tasks(context.journal)
    reported = "\n".join([*(each.report.text for each in finished), ending["text"]])
    passages = await passages_behind(context.scope, reported, room // 10)
    corrections = await context.corrections()
    text = prompt(
        "summarise",
        errand=errand(context),
        corrections=corrections,
        findings=await findings(context, finished, room // 5),
        passages=passages,
        datasets=describe(outlines, room // 10),
        rows=clip(prompt("rows", datasets=whole), room // 5),
        ending={**ending, "text": clip(ending["text"], room // 12)},
        problems=problems[:20],
        now=context.scope.now(),
    )
    # The conversation stands before the user's message, and our own notes after it.
    earlier = errand(context).rpartition(context.scope.goal[:200] or "\n")[0]
    said = [context.scope.goal, earlier, *corrections, *agents_words(context), ending["text"]]
    return Message("user", text), [*said, *passages, *problems]
