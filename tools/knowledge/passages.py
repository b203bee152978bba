"""From a file's bytes to passages."""

from pathlib import PurePath

from ...domain.errors import ActionError
from ...llm.tokens import split_by_tokens
from ...store.knowledge import NewPassage
from ..data.documents import Document
from ..data.files.office import office_kind
from ..text import decode_file
from .terms import index_terms

# A passage is three pieces, and shares one with the next, so a cut never hides a statement.
_PIECE_TOKENS = 110
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")


def passages_of(name: str, data: bytes) -> list[NewPassage]:
    """Blocks. Raises an ActionError that says what is wrong with the file."""
    document = _read(name, data)
    pages = enumerate(document.pages, 1) if document.pages else [(None, document.text)]
    title = index_terms(f"{PurePath(name).stem} {document.title}")
    passages = [
        NewPassage(page, text, " ".join(terms + title))
        for page, whole in pages
        for text in _windows(whole.replace("\r\n", "\n").replace("\x00", ""))
        if (terms := index_terms(text))
    ]
    if not passages:
        raise ActionError("it holds no text")
    return passages


def _read(name: str, data: bytes) -> Document:
    suffix = PurePath(name).suffix.lower()
    if data and (suffix == ".pdf" or data.lstrip().startswith(b"%PDF-")):
        return Document.from_pdf(data, name)
    if data.startswith(b"PK") and office_kind(data):
        return Document.from_office(data, name)
    if data.startswith(_BINARY):
        raise ActionError("it is none of PDF, DOCX, PPTX, Markdown, text or HTML")
    text = decode_file(data).text
    if suffix in (".html", ".htm") or text.lstrip().lower().startswith(("<!doctype html", "<html")):
        return Document.from_html(text, name)
    return Document.from_text(text, name)


def _windows(text: str) -> list[str]:
    pieces = split_by_tokens(text, _PIECE_TOKENS)
    return ["".join(pieces[at : at + 3]).strip() for at in range(0, max(len(pieces) - 1, 1), 2)]
