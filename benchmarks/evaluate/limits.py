"""What one task may spend, and the watch that stops a run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from .task import Ending, Trial

_TICK_SECONDS = 0.1
_HOLD_SECONDS = 2
EPISODE_OVER = "the episode was over"


@dataclass(frozen=True)
class Limits:
    steps: int | None = None
    calls: int | None = None
    minutes: float | None = None
    end_early: bool = False
    """Whether a run is stopped as soon as its episode is over."""
    interrupted: Event = field(default_factory=Event)

    def passed_calls(self, calls: int) -> str | None:
        if self.calls and calls > self.calls:
            return f"it passed the cap of {self.calls} model calls"
        return None

    def watch(
        self, trial: Trial, ended: Callable[[], bool], calls: Callable[[], int]
    ) -> str | None:
        """Wait until the run has ended, or return why it must be stopped."""
        started = time.monotonic()
        over = trial.over if self.end_early else Ending()
        # A cancellation takes a moment, in which the agent would send a slow model another request.
        over.hold_seconds = _HOLD_SECONDS
        while not ended():
            if over.wait(_TICK_SECONDS):
                return EPISODE_OVER
            if self.interrupted.is_set():
                return "the evaluation was interrupted"
            if self.minutes and time.monotonic() - started > 60 * self.minutes:
                return f"it passed the cap of {self.minutes:g} minutes"
            if reason := self.passed_calls(calls()):
                return reason
        return None
