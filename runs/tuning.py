"""A process that serves many runs needs other limits than Python's and the system's defaults."""

import sys
from contextlib import suppress

_SWITCH_SECONDS = 0.0002
_OPEN_FILES = 10_240  # The most that every macOS allows.


def prepare_for_load() -> None:
    # After each socket or database call, the event loop waits this long for a thread that
    # computes. An event takes hundreds of such calls, and the default is 5 ms for each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    with suppress(ImportError):  # Windows has no such limit.
        import resource

        # Each listener takes an open file, and a process usually starts with 256 or 1,024.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
