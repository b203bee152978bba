"""The last node: the answer, checked by code, and the run's status."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..domain.events import FinalAnswer, Note, SummaryPart
from ..domain.journal import RUN, Closed, Decision, Summary, Warned
from ..domain.state import Ending, RunState
from ..prompts import compact_json
from ..tools.figures.check import Checked, check
from ..tools.figures.marks import marked
from .answer import Returned, agents_words, write_answer, write_result
from .briefing import task_lines
from .context import RunContext
from .evidence import dataset_doubts, failed_writes, undelivered
from .markdown import bullets, excerpt, inert, inert_offsets
from .perform import SETBACKS
from .records import finished_tasks
from .replay.answer import replay_answer
from .replay.for_planner import recipes_used


async def summary(state: RunState, context: RunContext) -> dict[str, Any]:
    if known := context.journal.get(Summary):
        return dict(known)
    ending = state.get("ending") or Ending(success=False, text="")
    finished = finished_tasks(context.journal)
    step = state.get("round") or max([1, *(each.report.steps for each in finished)])
    problems = failed_writes(context) + await undelivered(context)
    checked = await _answer(state, context, ending, problems, step)
    result = await _result(state, context, ending, problems, step)
    if not ending["success"] and not problems:
        problems.append(context.say("gave_up"))

    if checked.nothing_read:
        await context.warn(context.say("nothing_read"), step)
    if await _must_plan_again(state, context):
        return {"ending": None}
    await _close_inbox(context, step)
    await context.scope.workspace.cite(checked.cited)
    text, figures = marked(checked)
    store = context.scope.workspace.store
    datasets = await store.datasets.of_run(context.run.id)
    warnings = sorted(warning.text for warning in context.journal.all(Warned))
    warnings += dataset_doubts(context, [dataset for dataset in datasets if dataset.row_count])
    delivered = [
        f for f in await store.files.of_run(context.run.id) if f.kind in ("artifact", "download")
    ]
    sections = {
        "unfinished": problems,
        "notes": [warning for warning in warnings if warning not in text],
        "files": [context.cite(file) for file in {f.name: f for f in delivered}.values()],
    }
    afterword = await context.afterword(not problems) if context.afterword else None
    parts = [text, afterword and afterword.text, *recipes_used(context)]
    parts += [
        f"**{context.say(name)}**\n\n{bullets(lines)}" for name, lines in sections.items() if lines
    ]
    whole = "\n\n".join(filter(None, parts)).rstrip()
    answer, moved = inert(whole), inert_offsets(whole)
    for figure in figures:
        figure.start, figure.end = moved(figure.start), moved(figure.end)

    status = "incomplete" if problems else "completed"
    work = bullets(task_lines(context, finished[-20:])) or context.say("none")
    notes: list[Note] = [SummaryPart(sub_type="completed_work", step=step, content=work)]
    if problems:
        reasons = inert(bullets(problems))
        notes.append(SummaryPart(sub_type="incomplete_reasons", step=step, content=reasons))
    notes.append(SummaryPart(sub_type="evaluation", step=step, content=inert(checked.count())))
    final = FinalAnswer(
        step=step,
        content=answer,
        status=status,
        figures=figures,
        flagged=checked.flagged,
        result=result,
    )
    if afterword:
        final.replay = afterword.replay
    outcome = Summary(status=status, answer=answer, result=result)
    await context.journal.record(RUN, outcome, *notes, final)
    return dict(outcome)


async def _must_plan_again(state: RunState, context: RunContext) -> bool:
    """Say whether the user has spoken since the planner finished, and it can still act on that."""
    if context.profile.solo or context.scope.replay or context.journal.has(Closed):
        return False
    has_rounds = state.get("round", 0) < context.max_step
    return has_rounds and state.get("heard", 0) < await context.inputs_so_far()


async def _close_inbox(context: RunContext, step: int) -> None:
    """Refuse further corrections, and tell the user of each one that no agent has seen."""
    await context.journal.record(RUN, Closed())
    heard = max((decision.heard for decision in context.journal.all(Decision)), default=0)
    for late in (await context.journal.inputs())[heard:]:
        if late.message:
            await context.warn(context.say("too_late", message=excerpt(late.message, 200)), step)


async def _answer(
    state: RunState, context: RunContext, ending: Ending, problems: list[str], step: int
) -> Checked:
    """Have the answer written, unless an agent that worked alone has written it already.

    If code objects to it, it goes back to its writer once.
    """
    if context.scope.replay:
        text, own_words = await replay_answer(context) if ending["success"] else ("", [])
        return await _checked(context, text, own_words)
    if context.profile.solo:
        return await _checked(context, ending["text"])
    try:
        draft = await write_answer(state, context, ending, problems, step)
    except SETBACKS as error:
        await context.warn(str(error), step)
        draft = ""
    if not draft:
        texts = agents_words(context)[-3:] or [ending["text"]]
        return await _checked(context, "\n\n".join(dict.fromkeys(texts)))
    checked = await _checked(context, draft)
    if checked.objections:
        with suppress(*SETBACKS):
            returned = Returned(draft, checked.objections)
            if again := await write_answer(state, context, ending, problems, step, returned):
                return await _checked(context, again)
    return checked


async def _checked(context: RunContext, text: str, own_words: Sequence[str] = ()) -> Checked:
    warnings = [warning.text for warning in context.journal.all(Warned)]
    return await check(
        context.scope, context.clean(text).strip(), own_words=[*warnings, *own_words]
    )


async def _result(
    state: RunState, context: RunContext, ending: Ending, problems: list[str], step: int
) -> Any:
    """Return the caller's typed result, or add to `problems` if none fits."""
    if (schema := context.run.request.result_schema) is None:
        return None
    try:
        result = await write_result(state, context, ending, schema)
    except SETBACKS as error:
        problems.append(context.say("no_result", cause=error))
        return None
    checked = await check(context.scope, compact_json(result).replace(",", ", "), asks_model=False)
    if values := ", ".join(checked.flagged[:20]):
        await context.warn(context.say("unsourced", values=values), step)
    return result
