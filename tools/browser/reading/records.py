"""The records behind a page become a sheet. They are data as they stand, so none is set aside."""

from ....domain.datasets import Receipt
from ....domain.language import Language
from .overlap import Entry, Kept
from .readings import Reading
from .sheet import Sheet
from .wording import say

Record = dict[str, str]


class Records:
    def __init__(self, language: Language, title: str) -> None:
        self.title = title
        self._language: Language = language

    def entries(self, reading: Reading) -> list[Entry[Record]]:
        records = (dict(zip(reading.fields, each, strict=True)) for each in reading.records)
        return [Entry(each, tuple(each.values()), each.get("id", "")) for each in records]

    def snapshot(self, entries: list[Entry[Record]]) -> str:
        """Write the field names, then a record to a line."""
        names = _names([entry.content for entry in entries])
        lines = ([entry.content.get(name, "") for name in names] for entry in entries)
        return "\n".join(" | ".join(line) for line in [names, *lines])

    def select(self, kept: list[Kept[Record]]) -> tuple[list[Kept[Record]], list[str]]:
        return kept, []

    async def sheet(self, kept: list[Kept[Record]]) -> Sheet:
        names = _names([item.entry.content for item in kept])
        rows = [
            [Receipt(item.source, item.entry.content.get(name, "")) for name in names]
            for item in kept
        ]
        return Sheet(names, rows, {}, [say(self._language, "from_behind")], marks=(".",))


def _names(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))
