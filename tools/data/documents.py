"""A page, PDF or file as text that a model can be shown."""

import asyncio
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Self

from ...domain.datasets import SourceKind
from ...domain.errors import ActionError, NotFound
from ...domain.files import StoredFile
from ...domain.threads import stoppable
from ..scope import Scope
from ..text import decode_file
from .files.formats import format_of
from .files.office import office_kind, office_pages

PAGE_MARK = "[page {}]"
# PDFium must never run in two threads at once.
PDFIUM = threading.Lock()


@dataclass(frozen=True)
class Document:
    """Making one blocks: use `asyncio.to_thread`."""

    kind: SourceKind
    location: str
    title: str
    text: str
    """Plain: a block to a line, with `#` before headings and `|` between table cells."""
    html: str = ""
    markdown: str = ""
    pages: tuple[str, ...] = ()

    @classmethod
    def from_html(cls, html: str, url: str, title: str = "", *, kind: SourceKind = "page") -> Self:
        from .markup import Markup

        page = Markup(html, url)
        return cls(kind, url, title or page.title, page.text(), page.html(), page.markdown())

    @classmethod
    def from_pdf(
        cls, data: bytes, location: str, title: str = "", *, kind: SourceKind = "page"
    ) -> Self:
        pages = _pdf_pages(data)
        if not any(pages):
            raise ActionError("the PDF has no text: it may be a scan, and there is no OCR")
        return cls._paged(pages, location, title, kind)

    @classmethod
    def from_office(
        cls, data: bytes, location: str, title: str = "", *, kind: SourceKind = "page"
    ) -> Self:
        """Read a Word file as one text, and a PowerPoint file with a page for each slide."""
        pages = tuple(office_pages(data))
        if not any(pages):
            raise ActionError("it has no text: it may hold only pictures, and there is no OCR")
        if office_kind(data) == "Word":
            return cls(kind, location, title, pages[0])
        return cls._paged(pages, location, title, kind)

    @classmethod
    def _paged(cls, pages: tuple[str, ...], location: str, title: str, kind: SourceKind) -> Self:
        text = "\n\n".join(f"{PAGE_MARK.format(n)}\n{page}" for n, page in enumerate(pages, 1))
        return cls(kind, location, title, text, pages=pages)

    @classmethod
    def from_text(
        cls, text: str, location: str, title: str = "", *, kind: SourceKind = "page"
    ) -> Self:
        return cls(kind, location, title, text)

    def record(self) -> str:
        """What its snapshot holds: the text, then the addresses that it links to."""
        links = dict.fromkeys(re.findall(r'(?:href|src)="([^"]+)"', self.html))
        return "\n".join([self.text, *(link.replace("&amp;", "&") for link in links)])


def _pdf_pages(data: bytes) -> tuple[str, ...]:
    import pypdfium2

    try:
        with PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            texts = []
            for page in stoppable(pdf):
                with closing(page), closing(page.get_textpage()) as text:
                    texts.append(text.get_text_bounded())
    except pypdfium2.PdfiumError as error:
        cause = "needs a password" if "password" in str(error).lower() else "is damaged"
        raise ActionError(f"the PDF {cause}") from None
    return tuple(re.sub(r"[\x02\ufffe]", "-", "\n".join(t.splitlines())).strip() for t in texts)


@contextmanager
def reading(file: StoredFile) -> Iterator[None]:
    """Puts the file's name before a reader's complaint."""
    try:
        yield
    except (ActionError, NotFound) as error:
        raise ActionError(f"Cannot read {file.name}: {str(error).rstrip('.')}.") from None


async def stored_file(scope: Scope, name: str) -> StoredFile:
    try:
        return await scope.workspace.file(name)
    except NotFound as error:
        raise ActionError(str(error)) from None


async def open_document(scope: Scope, name: str) -> Document:
    """A stored file, by name or id."""
    file = await stored_file(scope, name)
    with reading(file):
        return await asyncio.to_thread(_document, file, await scope.workspace.read(file))


def _document(file: StoredFile, data: bytes) -> Document:
    location = file.origin or file.name
    match format_of(file, data):
        case "pdf":
            return Document.from_pdf(data, location, file.name, kind="file")
        case "html":
            return Document.from_html(decode_file(data).text, location, file.name, kind="file")
        case "office":
            return Document.from_office(data, location, file.name, kind="file")
        case "xlsx":
            from .files.workbook import read_workbook

            text = "\n\n".join(table.text() for table in read_workbook(data, "en"))
        case _:
            text = decode_file(data).text
    return Document.from_text(text, location, file.name, kind="file")
