"""Each log line says which run it belongs to."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "run_id": current_run.get(),
            "message": super().format(record),
        }
        return json.dumps(line) if self._as_json else " ".join(filter(None, line.values()))


def set_up_logging(level: str, *, as_json: bool) -> None:
    """Libraries stay at WARNING: below that, some log whole URLs and requests, keys included."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("handiwork").setLevel(level.upper())
