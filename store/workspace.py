"""A run's tools see the store as a workspace: their session's datasets, snapshots and files."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from sqlalchemy import Connection

from ..domain.datasets import (
    Column,
    Dataset,
    DatasetOutline,
    Receipt,
    Snapshot,
    Source,
    SourceKind,
    Value,
)
from ..domain.errors import NotFound, Superseded
from ..domain.files import FileKind, StoredFile, safe_name
from ..domain.threads import batches, in_thread
from .store import Store


class Workspace:
    """Text that goes in passes through `mask`, so no secret is stored with it."""

    def __init__(
        self, store: Store, session_id: str, run_id: str, mask: Callable[[str], str]
    ) -> None:
        self.store = store
        self.session_id = session_id
        self.run_id = run_id
        self.state = store.state_of(run_id)
        """These encrypted values outlive the process and are deleted when the run ends."""
        self.may_save_logins: Callable[[Connection], bool] = lambda _: True
        """A browser that was taken over must not put its older cookies into the profile."""
        self._mask = mask
        self._naming = asyncio.Lock()

    async def add_dataset(self, dataset: Dataset) -> Dataset:
        """Store the dataset, and return it with its id."""
        rows, receipts = await in_thread(self._masked_rows, dataset)
        masked = dataset.model_copy(
            update={
                "title": self._mask(dataset.title),
                "columns": [
                    Column(**{name: self._masked(value) for name, value in column})
                    for column in dataset.columns
                ],
                "rows": rows,
                "receipts": receipts,
                "notes": [self._mask(note) for note in dataset.notes],
            }
        )
        return await self.store.datasets.add(self.session_id, self.run_id, masked, self._fence)

    async def dataset(self, dataset_id: str) -> Dataset:
        return await self.store.datasets.get(self.session_id, dataset_id)

    async def datasets(self) -> list[DatasetOutline]:
        return await self.store.datasets.of_session(self.session_id)

    async def cite(self, ids: Iterable[str]) -> None:
        """Keep these datasets and snapshots even if the earlier run that made them is deleted."""
        await self.store.datasets.cite(self.run_id, ids, self._fence)

    async def snapshot(self, kind: SourceKind, location: str, title: str, text: str) -> Source:
        """Keep text that the run has read. Figures and URLs in answers are checked against it."""
        location, title = self._mask(location), self._mask(title)
        stored = await self.store.snapshots.add(
            self.run_id, location, title, self._mask(text), self._fence
        )
        return Source(kind=kind, location=location, title=title, snapshot=stored)

    async def snapshots(self) -> list[Snapshot]:
        return await self.store.snapshots.of_session(self.session_id)

    async def save_file(
        self,
        name: str,
        data: bytes,
        kind: FileKind,
        *,
        media_type: str | None = None,
        title: str = "",
        origin: str = "",
    ) -> StoredFile:
        return await self.store.files.save(
            self.run_id,
            self._mask(name),
            data,
            kind,
            media_type=media_type,
            title=self._mask(title),
            origin=self._mask(origin),
            fence=self._fence,
        )

    async def save_rendered(
        self, renderer: str, title: str, suffix: str, data: bytes
    ) -> StoredFile:
        """Save an artifact under its title, with a number if another file has that name.

        What the same renderer saves under the same title again is a new version of its file.
        """
        title, files = self._mask(title), self.store.files
        wanted = f"{title.strip() or 'untitled'}.{suffix}"
        async with self._naming:  # renderers work in parallel
            first_versions = {f.name: f for f in reversed(await files.of_session(self.session_id))}
            taken = {
                name
                for name, first in first_versions.items()
                if (first.renderer, first.title) != (renderer, title)
            }
            names = (safe_name(wanted, number) for number in count(1))
            name = next(name for name in names if name not in taken)
            return await files.save(
                self.run_id,
                name,
                data,
                "artifact",
                title=title,
                renderer=renderer,
                fence=self._fence,
            )

    async def files(self) -> list[StoredFile]:
        """Return the newest version of each name."""
        versions = await self.store.files.of_session(self.session_id)
        return list({file.name: file for file in versions}.values())

    async def versions(self, name: str) -> list[StoredFile]:
        """Return the versions of a name, oldest first."""
        return [f for f in await self.store.files.of_session(self.session_id) if f.name == name]

    async def file(self, name_or_id: str) -> StoredFile:
        versions = await self.store.files.of_session(self.session_id)
        for file in reversed(versions):
            if name_or_id in (file.name, file.id):
                return file
        names = ", ".join(list(dict.fromkeys(file.name for file in versions))[-20:]) or "none"
        raise NotFound(f"No file is named {name_or_id!r}. The files are: {names}.")

    async def read(self, file: StoredFile) -> bytes:
        return await self.store.files.read(file)

    def _fence(self, connection: Connection) -> None:
        """Whoever may no longer write the run's state may add nothing to its session either."""
        if not self.state.writable(connection):
            raise Superseded(f"Run {self.run_id} has been taken over, ended or deleted.")

    def _masked_rows(self, dataset: Dataset) -> tuple[list[list[Value]], list[list[Receipt]]]:
        """Look at a batch of rows as one text, and at its cells only if that holds a secret."""
        rows, receipts = [], []
        for batch in batches(zip(dataset.rows, dataset.receipts, strict=True)):
            texts = [receipt[1] for _, row in batch for receipt in row]
            texts += [value for row, _ in batch for value in row if type(value) is str]
            clean = self._mask(whole := "\n".join(texts)) == whole
            for values, origins in batch:
                cells = () if clean else list(map(self._masked_cell, values, origins))
                rows.append(values if clean else [value for value, _ in cells])
                receipts.append(origins if clean else [receipt for _, receipt in cells])
        return rows, receipts

    def _masked_cell(self, value: Value, receipt: Receipt) -> tuple[Value, Receipt]:
        if (text := self._mask(receipt.text)) == receipt.text:
            return self._masked(value), receipt
        # A secret of digits may have been typed as a number, which no mask would find.
        return self._masked(value) if isinstance(value, str) else None, receipt._replace(text=text)

    def _masked(self, value: Any) -> Any:
        return self._mask(value) if isinstance(value, str) else value
