"""The limits on what one run may spend."""

from ..domain.errors import LimitReached
from ..domain.settings import Settings
from ..store.journal import Journal


def reached_limit(journal: Journal, settings: Settings, only: str = "") -> LimitReached | None:
    """Return the error for a limit that the run has reached, or for the one named alone."""
    spent = journal.spent
    used = {
        "max_run_tokens": spent.prompt_tokens + spent.completion_tokens,
        "max_run_cost": spent.cost or 0,
        "max_run_seconds": journal.seconds,
    }
    for name, amount in used.items():
        if only in ("", name) and (limit := getattr(settings, name)) and amount >= limit:
            return limit_error(settings, name)
    return None


def limit_error(settings: Settings, name: str) -> LimitReached:
    value = getattr(settings, name)
    return LimitReached(f"The run reached its limit: HANDIWORK_{name.upper()} is {value:g}.")
