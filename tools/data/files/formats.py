"""Telling what a file is, from its bytes before its name."""

from pathlib import PurePath
from typing import Literal

from ....domain.errors import ActionError
from ....domain.files import StoredFile
from .office import office_kind

Format = Literal["pdf", "office", "xlsx", "delimited", "json", "html", "text"]

MOST_BYTES = 100_000_000
_BY_SUFFIX: dict[str, Format] = {
    ".csv": "delimited", ".tsv": "delimited", ".tab": "delimited",
    ".json": "json", ".jsonl": "json", ".ndjson": "json", ".geojson": "json",
    ".html": "html", ".htm": "html",
}  # fmt: skip
_BY_TYPE: dict[str, Format] = {
    "text/csv": "delimited",
    "text/tab-separated-values": "delimited",
    "application/json": "json",
    "text/html": "html",
}


def format_of(file: StoredFile, data: bytes) -> Format:
    suffix = PurePath(file.name).suffix.lower()
    if not data.strip():
        raise ActionError("it is empty")
    if len(data) > MOST_BYTES:
        raise ActionError(f"it is larger than {MOST_BYTES // 10**6} MB")
    if data.lstrip()[:5] == b"%PDF-" or suffix == ".pdf":
        return "pdf"
    if data.startswith(b"PK") and office_kind(data):
        return "office"
    if suffix in (".doc", ".docx", ".ppt", ".pptx") and data.startswith((b"PK", b"\xd0\xcf")):
        raise ActionError(
            "it is an old, damaged or password-protected Office file; save it as plain DOCX or PPTX"
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "xlsx"  # Any workbook: its reader tells XLSX, XLS and ODS apart.
    if file.media_type.startswith(("image/", "audio/", "video/")):
        raise ActionError(
            f"it is {file.media_type}, and none of CSV, TSV, XLSX, JSON, PDF, DOCX, PPTX, "
            "Markdown or text"
        )
    found = _BY_SUFFIX.get(suffix) or _BY_TYPE.get(file.media_type.partition(";")[0], "text")
    if found == "delimited" or suffix in (".xls", ".xlsx"):
        # Many sites' "Excel" exports are HTML or tab-separated text under another name.
        markup = (
            data.lstrip(b"\xef\xbb\xbf \r\n\t").lower().startswith((b"<!doc", b"<html", b"<table"))
        )
        return "html" if markup else "delimited"
    return found
