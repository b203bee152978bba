"""A file is a row in the database, and bytes wherever the settings say."""

import asyncio
import mimetypes
import uuid
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from ..domain.errors import NotFound, StorageError, Superseded
from ..domain.files import FileKind, StoredFile, safe_name
from .bodies import Bodies, InFolder
from .database import Database, Fence, now_ms, unfenced
from .tables import files, runs

_UNCLAIMED = files.c.run_id.is_(None) & files.c.schedule_id.is_(None)

# A table of our own: the module-level one follows the Windows registry, which is often wrong.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("text/markdown", ".md")
_TYPES.add_type("image/webp", ".webp")
_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES.add_type(f"{_OFFICE}.spreadsheetml.sheet", ".xlsx")
_TYPES.add_type(f"{_OFFICE}.wordprocessingml.document", ".docx")
_TYPES.add_type(f"{_OFFICE}.presentationml.presentation", ".pptx")


class Files:
    def __init__(self, database: Database, bodies: Bodies, copies: Path) -> None:
        self._database = database
        self._bodies = bodies
        self._copies = InFolder(copies)

    def path(self, file: StoredFile) -> Path:
        """Return the file's path here. This blocks while a file kept elsewhere is copied."""
        if isinstance(self._bodies, InFolder):
            return self._bodies.path(file)
        if not self._copies.path(file).exists():
            self._copies.put(file, self._body(file))
        return self._copies.path(file)

    async def remove_copies(self, before_ms: int) -> None:
        await asyncio.to_thread(self._copies.remove_older, before_ms)

    async def save(
        self,
        run_id: str | None,
        name: str,
        data: bytes,
        kind: FileKind,
        *,
        media_type: str | None = None,
        title: str = "",
        origin: str = "",
        renderer: str = "",
        fence: Fence = unfenced,
    ) -> StoredFile:
        guessed = _TYPES.guess_type(safe_name(name))[0] or "application/octet-stream"
        file = StoredFile(
            id=str(uuid.uuid4()),
            run_id=run_id,
            kind=kind,
            name=name,
            media_type=media_type or guessed,
            size=len(data),
            title=title,
            origin=origin,
            renderer=renderer,
        )

        def work(connection: Connection) -> None:
            fence(connection)
            connection.execute(insert(files), {**file.model_dump(), "created_ms": now_ms()})

        await asyncio.to_thread(self._bodies.put, file, data)
        try:
            await self._database.write(work)
        except (StorageError, Superseded):
            await asyncio.to_thread(self._bodies.remove, file)
            raise
        return file

    async def read(self, file: StoredFile) -> bytes:
        return await asyncio.to_thread(self._body, file)

    async def get(self, file_id: str) -> StoredFile:
        if found := await self._where(files.c.id == file_id):
            return found[0]
        raise NotFound(f"No file has the id {file_id}.")

    async def of_run(self, run_id: str) -> list[StoredFile]:
        return await self._where(files.c.run_id == run_id)

    async def unclaimed(self, before_ms: int) -> list[StoredFile]:
        """Return the uploads that no run or schedule was ever given."""
        return await self._where(_UNCLAIMED & (files.c.created_ms < before_ms))

    async def of_schedule(self, schedule_id: str) -> list[StoredFile]:
        return await self._where(files.c.schedule_id == schedule_id)

    async def of_session(self, session_id: str) -> list[StoredFile]:
        session = select(runs.c.id).where(runs.c.session_id == session_id)
        return await self._where(files.c.run_id.in_(session) & (files.c.kind != "screenshot"))

    async def attach(self, file: StoredFile, run_id: str) -> None:
        """Give an upload to a run. One that already has a run or a schedule is copied."""
        claim = update(files).where(files.c.id == file.id, _UNCLAIMED)
        if not await self._database.write(lambda c: c.execute(claim, {"run_id": run_id}).rowcount):
            data = await self.read(file)
            await self.save(run_id, file.name, data, "upload", media_type=file.media_type)

    async def keep(self, file: StoredFile, schedule_id: str) -> StoredFile:
        """Return a copy that belongs to the schedule, and so outlives any run."""
        data = await self.read(file)
        copy = await self.save(None, file.name, data, "upload", media_type=file.media_type)
        claim = update(files).filter_by(id=copy.id).values(schedule_id=schedule_id)
        await self._database.write(lambda c: c.execute(claim))
        return copy

    async def remove(self, file: StoredFile) -> None:
        """The bytes go first: if that fails, the row is still there for another try."""
        for place in (self._bodies, self._copies):
            await asyncio.to_thread(place.remove, file)
        await self._database.write(lambda c: c.execute(delete(files).where(files.c.id == file.id)))

    def _body(self, file: StoredFile) -> bytes:
        if (data := self._bodies.get(file)) is None:
            raise NotFound(f"The file {file.name} is gone from storage (HANDIWORK_FILE_STORAGE).")
        return data

    async def _where(self, condition: ColumnElement[Any]) -> list[StoredFile]:
        query = select(files).where(condition).order_by(files.c.number)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [StoredFile.model_validate(dict(row)) for row in rows]
