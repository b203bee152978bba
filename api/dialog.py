"""Runs for clients that know only lines of text: no run ids, and no separate way to answer."""

from ..domain.events import Event
from ..domain.runs import ResumeRequest, Run, RunRequest
from ..runs.answers import typed_answer
from ..runs.engine import Engine

_PROGRESS = (
    "analysis_strategy",
    "execution_target",
    "execution_process",
    "execution_result",
    "warning",
)


async def converse(engine: Engine, request: RunRequest) -> Run:
    """The message answers the session's waiting run, if it has one. Otherwise it starts a run."""
    latest = await engine.reader.latest(request.session_id)
    if not (latest and latest.outcome.questions):
        return await engine.start(request)
    question, answer = latest.outcome.questions[0], typed_answer(request.message)
    return await engine.resume(latest.id, ResumeRequest(answers={question.id: answer}))


def is_progress(event: Event) -> bool:
    return event.sub_type in _PROGRESS and bool(event.content)


def is_outcome(event: Event) -> bool:
    return event.type == "error" or event.sub_type in ("summary_overview", "question", "approval")
