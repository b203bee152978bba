"""An attempt ends with a status, an outcome and its last events."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..domain.errors import HandiworkError, StorageError
from ..domain.events import Failure, Note, PersonAsked
from ..domain.runs import RESUMABLE, Outcome, Prompt, Run, Status
from ..nodes.markdown import excerpt
from ..store.store import Store

log = logging.getLogger(__name__)


class End(NamedTuple):
    status: Status
    outcome: Outcome = Outcome()


class EndNotRecorded(StorageError):
    """Nobody is working on the run, but that cannot be written down."""

    def __init__(self, run: Run, cause: str) -> None:
        super().__init__(cause)
        self.run = run


def answered(state: Mapping[str, Any]) -> End:
    return End(state["status"], Outcome(answer=state["answer"], result=state["result"]))


def failed(error: Exception, mask: Callable[[str], str] = str) -> End:
    message = str(error)
    if not isinstance(error, HandiworkError):
        log.error("The run failed", exc_info=error)
        message = f"Unexpected {type(error).__name__}: {message}"
    return End("failed", Outcome(error=mask(message)))


async def record_end(store: Store, run: Run, end: End) -> Run:
    """Record the end, or raise Conflict if the run is no longer as `run` shows it."""
    notes = [_asking(question) for question in end.outcome.questions]
    if end.outcome.error:
        notes.append(Failure(content=excerpt(end.outcome.error, 2000)))
    ended = await store.runs.end(run, end.status, end.outcome, notes)
    if end.status not in RESUMABLE:  # its tabs and cookies are of no more use
        await store.state_of(run.id).clear()
    return ended


def _asking(question: Prompt) -> Note:
    text = excerpt(question.text, 4000)
    return PersonAsked(sub_type=question.kind, content=text, **dict(question))
