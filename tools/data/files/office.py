"""Word and PowerPoint files: their text, and their tables."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any, Literal

from ....domain.errors import ActionError
from ....domain.language import Language
from ....domain.threads import Abandoned, stoppable
from ..notes import say
from .grid import Table, check_size, tables_in
from .layout import Cells
from .merges import spread

OfficeKind = Literal["Word", "PowerPoint"]

_MOST_XML = 60_000_000
"""Parsed, XML takes some ten times its size in memory."""
_MOST_UNZIPPED = 500_000_000
_FOLDERS: dict[str, OfficeKind] = {"word/": "Word", "ppt/": "PowerPoint"}


Page = list[str | Cells]


def office_kind(data: bytes) -> OfficeKind | None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return None
    return next((k for f, k in _FOLDERS.items() if any(n.startswith(f) for n in names)), None)


def office_pages(data: bytes) -> list[str]:
    """Return the text of each slide, or all of a Word file's as one page."""

    def lines(block: str | Cells) -> Iterator[str]:
        if isinstance(block, str):
            yield block
        else:
            yield from (f"| {' | '.join(row)} |".replace("\n", " ") for row in block.rows)

    return ["\n".join(filter(None, (t for b in page for t in lines(b)))) for page in _read(data)]


def office_tables(data: bytes, language: Language) -> list[Table]:
    """A table of one row or one column only arranges text, and is left out."""
    tables: list[Table] = []
    for page in _read(data):
        above = ""
        for block in page:
            if isinstance(block, str):
                above = block.lstrip("# ") or above
                continue
            width = max(map(len, block.rows), default=0)
            check_size(len(block.rows), width)
            grid = [row + [""] * (width - len(row)) if any(row) else [] for row in block.rows]
            if width < 2 or sum(map(bool, grid)) < 2:
                continue
            notes = [say(language, "merged")] if spread(grid, block.merged) else []
            caption, above = above if len(above) <= 80 and above[:2] != "- " else "", ""
            for table in tables_in(grid, language):
                table.name, table.title = block.name, table.title or caption
                table.remarks = "\n".join(filter(None, [caption, table.remarks]))
                table.notes += notes
                tables.append(table)
    return tables


def _read(data: bytes) -> list[Page]:
    from .slides import read_slides
    from .word import read_word

    kind = office_kind(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        xml = sum(size for name, size in sizes.items() if name.endswith((".xml", ".rels")))
        if xml > _MOST_XML or sum(sizes.values()) > _MOST_UNZIPPED:
            raise ActionError(
                f"it unpacks to more than {_MOST_XML // 10**6} MB of text, "
                f"or {_MOST_UNZIPPED // 10**6} MB in all"
            )
        pages: Any = [read_word(data)] if kind == "Word" else read_slides(data)
        return [list(stoppable(page)) for page in pages]
    except (ActionError, Abandoned):
        raise
    except Exception as error:  # Both libraries let through whatever their parsers raise.
        raise ActionError(f"it is a damaged or unusual {kind} file ({error})") from None
