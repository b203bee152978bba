"""A lock says who owns a run. The system frees a dead owner's lock, so a death shows at once."""

import asyncio
from pathlib import Path
from typing import Protocol

from filelock import BaseFileLock, FileLock, Timeout

from .failures import disk_failure


class Locks(Protocol):
    async def acquire(self, run_id: str) -> bool:
        """Take the lock, or return False if anyone holds it, this process included."""
        ...

    async def release(self, run_id: str) -> None: ...


class FileLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, BaseFileLock] = {}

    async def acquire(self, run_id: str) -> bool:
        if run_id in self._held:
            return False
        lock = self._held[run_id] = FileLock(self._folder / run_id, thread_local=False)
        try:
            await asyncio.to_thread(lock.acquire, blocking=False)
        except Timeout:
            del self._held[run_id]
            return False
        except OSError as error:
            del self._held[run_id]
            raise disk_failure("a lock file", self._folder, error) from error
        return True

    async def release(self, run_id: str) -> None:
        await asyncio.to_thread(self._held[run_id].release)
        del self._held[run_id]
