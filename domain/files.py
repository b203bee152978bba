"""Files that belong to a session."""

import re
from typing import Literal

from pydantic import BaseModel

FileKind = Literal["artifact", "upload", "download", "work", "result", "screenshot"]
"""`artifact` is a deliverable, `work` an agent's scratch file, `result` a long action result."""

MAX_UPLOAD_BYTES = 50 * 2**20

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class StoredFile(BaseModel):
    """One version of a file. Its bytes never change; saving a name again makes a new version."""

    id: str
    run_id: str | None
    kind: FileKind
    name: str
    media_type: str
    size: int
    title: str = ""
    origin: str = ""
    """The URL that it came from, if any."""
    renderer: str = ""
    """The renderer of this name, such as `chart`, made the file. Other files have none."""


def safe_name(name: str, number: int = 1) -> str:
    """Return one path segment that every file system accepts, with Chinese kept as it is.

    A number above 1 goes before the suffix, as in `Rain (2).html`.
    """
    name = _UNSAFE.sub("_", name).strip(" .") or "file"
    stem, dot, suffix = name.rpartition(".")
    if not dot or len(suffix) > 10:
        stem, dot, suffix = name, "", ""
    mark = f" ({number})" if number > 1 else ""
    stem = stem.encode()[: 150 - len(mark)].decode(errors="ignore") + mark
    return f"{'_' if _DEVICE.match(name) else ''}{stem}{dot}{suffix}"
