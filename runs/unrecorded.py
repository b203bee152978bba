"""A follower gets these events when the storage has failed, so that the log cannot say why."""

from typing import Any

from ..domain.events import Event, Logged
from ..domain.runs import Run
from ..store.database import now_ms


def ending_events(run: Run, cause: str) -> list[Logged]:
    """Return the `error` and `complete` that the log will get once it can be written again."""
    ids = {"run_id": run.id, "session_id": run.request.session_id}
    status = {"status": "failed"}
    return [
        _logged(run.last_seq + 1, type="error", content=cause, data={}, **ids),
        _logged(run.last_seq + 2, type="complete", content="failed", data=status, **ids),
    ]


def outage_event(run_id: str, session_id: str, last_seq: int, cause: str) -> Logged:
    """Return an `error` for a log that cannot be read, while the run may well go on.

    It repeats the last `seq`, so that a client that comes back misses nothing.
    """
    ids = {"run_id": run_id, "session_id": session_id}
    return _logged(last_seq, type="error", content=cause, data={}, **ids)


def _logged(seq: int, **fields: Any) -> Logged:
    event = Event(sub_type=None, step=1, completed=True, timestamp=now_ms(), seq=seq, **fields)
    return Logged(seq, event.model_dump_json(by_alias=True))
