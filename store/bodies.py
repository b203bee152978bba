"""These classes keep the bytes of files. Every method blocks, so callers use a thread."""

import os
import shutil
import uuid
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from sqlalchemy import delete, insert, select

from ..domain.errors import ConfigError
from ..domain.files import StoredFile, safe_name
from ..domain.settings import Settings
from .database import Database
from .failures import disk_failure
from .tables import file_bodies


class Bodies(Protocol):
    def put(self, file: StoredFile, data: bytes) -> None: ...

    def get(self, file: StoredFile) -> bytes | None: ...

    def remove(self, file: StoredFile) -> None: ...


class InFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, file: StoredFile) -> Path:
        # UTF-8 on disk whatever the locale, which may be ASCII, or differ at the next start.
        return self._folder / file.id / os.fsdecode(safe_name(file.name).encode())

    def put(self, file: StoredFile, data: bytes) -> None:
        path = self.path(file)
        draft = path.with_name(uuid.uuid4().hex)  # so that nobody reads half of it
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise disk_failure(f"the file {file.name}", self._folder, error) from error

    def get(self, file: StoredFile) -> bytes | None:
        try:
            return self.path(file).read_bytes()
        except FileNotFoundError:
            return None

    def remove(self, file: StoredFile) -> None:
        shutil.rmtree(self._folder / file.id, ignore_errors=True)

    def remove_older(self, before_ms: int) -> None:
        for folder in self._folder.glob("*"):
            if folder.stat().st_mtime * 1000 < before_ms:
                shutil.rmtree(folder, ignore_errors=True)


class InDatabase:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, file: StoredFile, data: bytes) -> None:
        row = {"id": file.id, "body": data}
        self._database.start_write(lambda c: c.execute(insert(file_bodies), row)).result()

    def get(self, file: StoredFile) -> bytes | None:
        query = select(file_bodies.c.body).filter_by(id=file.id)
        return self._database.start_read(lambda c: c.scalar(query)).result()

    def remove(self, file: StoredFile) -> None:
        query = delete(file_bodies).filter_by(id=file.id)
        self._database.start_write(lambda c: c.execute(query)).result()


def bodies_for(settings: Settings, database: Database) -> Bodies:
    if settings.file_storage == "home":
        return InFolder(settings.home / "files")
    if settings.file_storage == "database":
        return InDatabase(database)
    if find_spec("boto3") is None:
        raise ConfigError("S3 storage needs an extra. In the checkout: pip install '.[s3]'")
    from .s3 import InBucket

    return InBucket(settings)
