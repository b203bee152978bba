"""A run's figures, and a replay's report, are kept only in the event that holds its answer."""

from ..domain.events import FinalAnswer
from ..domain.runs import Run
from ..store.store import Store

# The answer is among a run's last few events.
_LAST_EVENTS = 50


async def final_answer(store: Store, run: Run) -> FinalAnswer | None:
    if run.outcome.answer is None:
        return None
    tail = await store.events.after(run.id, max(0, run.last_seq - _LAST_EVENTS))
    for event in (logged.parse() for logged in reversed(tail.events)):
        if event.sub_type == "summary_overview":
            # Release 0.1.0 listed no figures.
            given = {"status": run.status, "flagged": [], "result": None, **event.data}
            return FinalAnswer.model_validate(given | {"content": event.content})
    return None
