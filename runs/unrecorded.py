"""A follower gets these events when the storage has failed, so that the log cannot say why."""

from ..domain.events import AttemptEnded, Failure, Logged
from ..domain.runs import Run
from ..store.events import numbered


def ending_events(run: Run, cause: str) -> list[Logged]:
    """Return the `error` and `complete` that the log will get once it can be written again."""
    notes = Failure(step=1, content=cause), AttemptEnded(step=1, content="failed", status="failed")
    return [
        numbered(note, run.id, run.request.session_id, seq)
        for seq, note in enumerate(notes, run.last_seq + 1)
    ]


def outage_event(run_id: str, session_id: str, last_seq: int, cause: str) -> Logged:
    """Return an `error` for a log that cannot be read, while the run may well go on.

    It repeats the last `seq`, so that a client that comes back misses nothing.
    """
    return numbered(Failure(step=1, content=cause), run_id, session_id, last_seq)
