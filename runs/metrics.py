"""These Prometheus metrics count what this process has done."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

from ..store.journal import Journal

ENDINGS = Counter("handiwork_attempts", "Attempts that ended in this process.", ["status"])
_ACTIVE = Gauge("handiwork_attempts_active", "Runs that this process is working on.")
_SECONDS = Histogram(
    "handiwork_attempt_seconds",
    "How long attempts worked.",
    buckets=(1, 3, 10, 30, 60, 120, 300, 600, 1800),
)
_CALLS = Counter("handiwork_model_calls", "Model calls of attempts that have ended.")
_TOKENS = Counter("handiwork_model_tokens", "Tokens of attempts that have ended.", ["kind"])


@contextmanager
def measured(journal: Journal) -> Iterator[None]:
    before = journal.spent.model_copy()
    try:
        with _ACTIVE.track_inprogress(), _SECONDS.time():
            yield
    finally:
        after = journal.spent
        _CALLS.inc(after.calls - before.calls)
        _TOKENS.labels("prompt").inc(after.prompt_tokens - before.prompt_tokens)
        _TOKENS.labels("completion").inc(after.completion_tokens - before.completion_tokens)
        _TOKENS.labels("cached").inc(after.cached_tokens - before.cached_tokens)
