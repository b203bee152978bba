"""The temporary files to which SQLite spills a large sort. It has no limit of its own for them."""

import os
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 200_000_000
_INTERVAL = 0.02


class Spill:
    """It measures the files that appear after its making. Queries that overlap share the limit."""

    def __init__(self) -> None:
        self._earlier = set(_temporary_files())
        self._next = time.monotonic() + _INTERVAL
        self.exceeded = False

    def check(self) -> bool:
        if time.monotonic() >= self._next:
            sizes = (size for file, size in _temporary_files().items() if file not in self._earlier)
            self.exceeded = sum(sizes) > MOST_BYTES
            self._next = time.monotonic() + _INTERVAL
        return self.exceeded


def _temporary_files() -> dict[int, int]:
    """Return sizes by file number. Outside Windows, SQLite unlinks a file once it has opened it."""
    found = []
    if os.name == "nt":
        for path in Path(tempfile.gettempdir()).glob("etilqs_*"):
            with suppress(OSError):
                found.append(path.stat())
    else:
        for path in Path("/dev/fd").glob("*"):
            with suppress(OSError):
                if not (info := os.fstat(int(path.name))).st_nlink:
                    found.append(info)
    return {info.st_ino: info.st_size for info in found if stat.S_ISREG(info.st_mode)}
