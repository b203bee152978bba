"""Check a round's work: by code, and by the model where code's evidence does not settle it."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from ..domain.events import Note, Review, ReviewOutcome, ReviewScore
from ..domain.journal import PLANNER, Performed, Place, ReplyKey, Report, Verdict
from ..domain.state import Ending, RunState
from ..llm.question import Message, Question, shape_of
from ..prompts import prompt
from .briefing import describe, errand, findings
from .budget import clip
from .context import RunContext
from .evidence import accepted_writes, dataset_doubts, failed_writes, is_settled
from .markdown import bullets, excerpt
from .perform import SETBACKS
from .records import FinishedTask


class Opinion(BaseModel):
    assessment: str
    issues: list[str]
    suggestions: list[str]
    score: int = Field(ge=0, le=100)
    passed: bool


async def supervisor(state: RunState, context: RunContext) -> dict[str, Any]:
    journal = context.journal
    batch = [
        FinishedTask(t, journal.require(Report, Place(t["id"]))) for t in state.get("batch", [])
    ]
    first = batch[0]
    if (verdict := journal.get(Verdict, Place(first.task["id"]))) is None:
        verdict = await _judge(state, context, batch)
        step = first.task["round"] or max(first.report.steps, 1)
        notes = _notes(context, verdict, step, [each.task["id"] for each in batch])
        await journal.record(Place(first.task["id"]), verdict, *notes)
    if context.profile.solo:
        return {"batch": [], "ending": Ending(success=first.report.success, text=first.report.text)}
    if first.task.get("recorded"):  # The recipe reports to the planner once, at its end.
        return {"batch": []}
    share = context.scope.decider.room("planner") // 4 // len(batch)
    for task, report in batch:  # each report becomes the result of the planner's `generate_next`
        shown = prompt(
            "report",
            task=task,
            report=report,
            text=clip(report.text, share),
            verdict=verdict if task is batch[-1].task else None,
        )
        result = Performed(text=report.text[:300], shown=shown, error=not report.success)
        await journal.record(Place(PLANNER, task["round"], task["position"]), result)
    return {"batch": []}


async def _judge(state: RunState, context: RunContext, batch: list[FinishedTask]) -> Verdict:
    made = {dataset for each in batch for dataset in each.report.datasets}
    named = {name for task, _ in batch for name in re.findall(r"\bd\d+", task["goal"], re.ASCII)}
    # The model is shown these datasets and no others, so that it and the evidence cannot disagree.
    datasets = [d for d in await context.scope.workspace.datasets() if d.id in made | named]
    faults = [fault for task, _ in batch for fault in failed_writes(context, task["id"])]
    evidence = faults + dataset_doubts(context, datasets)
    sound = not faults and all(each.report.success for each in batch)
    assessment = context.say("examined", count=len(evidence))
    if sound:
        assessment += " " + context.say("unreviewed")
    by_code = Verdict(
        assessment=assessment if sound or evidence else context.say("gave_up"),
        issues=evidence,
        suggestions=[],
        score=100 if sound else 0,
        passed=sound,
    )
    if context.profile.solo or state.get("is_replay") or state.get("ending"):
        return by_code  # no planner is there to act on an opinion
    if all(is_settled(context, each, datasets) for each in batch):
        return by_code
    room = context.scope.decider.room("supervisor")
    work = prompt(
        "supervise",
        errand=errand(context),
        findings=await findings(context, batch, room // 4),
        datasets=describe(datasets, room // 5, every=True),
        evidence=evidence[:20],
        sent=[what for task, _ in batch for what in accepted_writes(context, task["id"])][:10],
        now=context.scope.now(),
    )
    system = prompt("supervisor", instructions=context.instructions("supervisor"))
    messages = [Message("system", system), Message("user", work)]
    shape, key = replace(shape_of(Opinion), name="Verdict"), Place(batch[0].task["id"])
    question = Question("supervisor", messages, shape, ReplyKey(key, "opinion"))
    try:
        opinion = await context.scope.decider.decide(question)
    except SETBACKS:
        return by_code
    issues = list(dict.fromkeys(evidence + opinion.issues))
    return Verdict(**dict(opinion) | {"issues": issues, "passed": opinion.passed and sound})


def _notes(context: RunContext, verdict: Verdict, step: int, tasks: list[str]) -> list[Note]:
    issues, suggestions = (
        excerpt(bullets(lines)) or context.say("none")
        for lines in (verdict.issues, verdict.suggestions)
    )
    outcome = "PASS" if verdict.passed else "FAIL"
    return [
        Review(sub_type="assessment", step=step, content=excerpt(verdict.assessment), tasks=tasks),
        Review(sub_type="issues", step=step, content=issues, tasks=tasks),
        Review(sub_type="suggestions", step=step, content=suggestions, tasks=tasks),
        ReviewScore(step=step, content=str(verdict.score), tasks=tasks, score=verdict.score),
        ReviewOutcome(step=step, content=outcome, tasks=tasks, passed=verdict.passed),
    ]
