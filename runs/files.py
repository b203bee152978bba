"""Callers upload files, and read the files of runs, through this class."""

import asyncio
from pathlib import Path

from ..domain.errors import InvalidInput
from ..domain.files import MAX_UPLOAD_BYTES, StoredFile, safe_name
from ..store.store import Store


class FileAccess:
    def __init__(self, store: Store) -> None:
        self._files = store.files

    async def upload(self, name: str, data: bytes) -> StoredFile:
        """Store a file for a run to attach. It is removed after a day if none does."""
        return await self._files.save(None, safe_name(name), data, "upload")

    async def upload_path(self, path: Path) -> StoredFile:
        """Upload a file of this machine. Only callers that run on it may be offered this."""
        return await self.upload(path.name, await asyncio.to_thread(_read, path))

    async def get(self, file_id: str) -> StoredFile:
        return await self._files.get(file_id)

    async def read(self, file_id: str) -> bytes:
        return await self._files.read(await self.get(file_id))

    async def path(self, file_id: str) -> Path:
        """Return the file's path on this machine, after copying it here if it is kept elsewhere."""
        return await asyncio.to_thread(self._files.path, await self.get(file_id))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise InvalidInput("files", f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_UPLOAD_BYTES:
        raise InvalidInput("files", f"{path} is over {MAX_UPLOAD_BYTES // 2**20} MB")
    return data
