"""Waiting out failures that pass."""

import random
import time
from asyncio import sleep

from .faults import Fault, Kind

_FIRST_WAIT = 1.0
_LONGEST_WAIT = 30.0
_DEADLINE = 300.0

MINUTE_LIMIT = 70.0
"""Seconds after which a limit per minute has surely been renewed."""
# A refused connection rarely mends itself, and each silence has already cost a whole time-out.
_MOST_RETRIES = {Kind.PASSING: 20, Kind.LIMITED: 30, Kind.UNREACHABLE: 2, Kind.SILENT: 1}


class Backoff:
    """The retries of one question. A rate limit is retried until `patience` seconds have gone."""

    def __init__(self, retries: int, patience: float = 0) -> None:
        self._patience = patience if retries else 0
        self._retries = retries
        self._waited: list[Kind] = []
        self._deadline = time.monotonic() + _DEADLINE

    async def wait(self, fault: Fault) -> None:
        """Returns when it is time to try again. Raises the fault if that is pointless."""
        tried = len(self._waited)
        extra = tried >= self._retries
        if extra and not (fault.kind is Kind.LIMITED and self._patience > 0):
            raise fault
        if self._waited.count(fault.kind) >= _MOST_RETRIES.get(fault.kind, 0):
            raise fault
        seconds = min(_FIRST_WAIT * 2**tried, _LONGEST_WAIT) * random.uniform(0.5, 1)
        if fault.retry_after is not None:
            seconds = max(fault.retry_after, seconds if extra else 0)
        if time.monotonic() + seconds > self._deadline:
            asked = f"; it asks for a wait of {seconds:.0f} s" if fault.retry_after else ""
            raise Fault(fault.kind, fault.words + asked)
        self._waited.append(fault.kind)
        self._patience -= seconds
        await sleep(seconds)
