"""These routes show Markdown and PDF files, which not every browser can show by itself."""

import asyncio
import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import nh3
from fastapi import APIRouter, Path, Response
from markdown_it import MarkdownIt
from pydantic import Field

from ..domain.errors import ActionError, NotFound
from ..domain.runs import Wire
from ..tools.data.documents import PDFIUM
from ..tools.text import decode_file
from .deps import AppEngine

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

router = APIRouter(prefix="/api/v1/files", tags=["files"])

_LONGEST_SIDE = 1800
_MOST_MARKDOWN_BYTES = 20 * 2**20


class Preview(Wire):
    html: str | None = Field(default=None, description="A Markdown file, rendered and sanitised.")
    pages: list[tuple[float, float]] = Field(default=[], description="Each PDF page's size.")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """The parser would refuse a chart that is inline SVG. The sanitiser judges each address."""
        return True


@router.get("/{file_id}/preview")
async def preview_file(file_id: str, engine: AppEngine) -> Preview:
    """Both fields are empty for a file that has no preview."""
    file = await engine.files.get(file_id)
    if file.media_type == "application/pdf":
        return Preview(pages=await asyncio.to_thread(_sizes, await engine.files.read(file_id)))
    if file.media_type == "text/markdown" and file.size <= _MOST_MARKDOWN_BYTES:
        return Preview(html=await asyncio.to_thread(_rendered, await engine.files.read(file_id)))
    return Preview()


@router.get("/{file_id}/pages/{number}", response_class=Response)
async def preview_page(
    file_id: str, number: Annotated[int, Path(ge=1)], engine: AppEngine
) -> Response:
    """One page of a PDF, counted from 1, as a JPEG."""
    picture = await asyncio.to_thread(_picture, await engine.files.read(file_id), number)
    return Response(picture, media_type="image/jpeg")


def _rendered(data: bytes) -> str:
    parser = _Markdown("commonmark").enable(["table", "strikethrough"])
    return nh3.clean(
        parser.render(decode_file(data).text),
        attributes={"a": {"href"}, "ol": {"start"}, "img": {"src", "alt"}},
        attribute_filter=_only_inline_pictures,
        url_schemes={"http", "https", "mailto", "data"},
        url_relative="deny",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


def _only_inline_pictures(tag: str, name: str, value: str) -> str | None:
    """A picture from elsewhere would tell its host that the file was opened."""
    if name == "src":
        return value if value.startswith("data:image/") else None
    return value if name != "href" or value.startswith(("http", "mailto:")) else None


@contextmanager
def _opened(data: bytes) -> Iterator["PdfDocument"]:
    import pypdfium2

    try:
        with PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError:
        raise ActionError("This PDF is damaged or needs a password.") from None


def _sizes(data: bytes) -> list[tuple[float, float]]:
    with _opened(data) as pdf:
        return [pdf.get_page_size(index) for index in range(len(pdf))]


def _picture(data: bytes, number: int) -> bytes:
    with _opened(data) as pdf:
        if number > len(pdf):
            raise NotFound(f"The PDF has no page {number}.")
        page, encoded = pdf[number - 1], io.BytesIO()
        drawn = page.render(scale=_LONGEST_SIDE / max(page.get_size()))  # pyright: ignore[reportArgumentType]
        with closing(drawn):
            drawn.to_pil().save(encoded, "JPEG", quality=85)
    return encoded.getvalue()
