"""A site's answer that it is too busy for now."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ...domain.errors import ActionError

BUSY = (429, 503)


class SiteRefused(ActionError):
    """A site answered with an error."""

    def __init__(self, message: str, status: int, retry_after: float | None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


def seconds_to_wait(retry_after: str) -> float | None:
    """Read a Retry-After header, which holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return None
