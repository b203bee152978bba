"""Saving a finished document in the formats that were asked for."""

import asyncio
from collections.abc import Sequence

from ...domain.errors import ActionError, ConfigError
from ...domain.files import StoredFile
from ..scope import Scope
from .engine import has_chinese_font
from .page import save_artifact
from .renderer import Printer
from .typeset import Typeset
from .words import words


async def save_document(
    scope: Scope, printer: Printer, title: str, formats: Sequence[str], document: Typeset
) -> tuple[list[StoredFile], list[str]]:
    """A PDF that cannot be made costs a warning, and the page is saved in its place."""
    say, warnings = words(scope.language), []
    editions = await asyncio.to_thread(_editions, document, formats)
    preview = editions.get("slides.html")
    only_slides = preview is not None and not {"docx", "md"} & editions.keys()
    if "pdf" in formats:
        try:
            editions["pdf"] = await printer(str(preview) if only_slides else document.html)
        except (ActionError, ConfigError) as error:
            warnings.append(say["no_pdf"].format(why=error))
    pictured = document.receipts.charts and {"docx", "md"} & editions.keys()
    drawn_here = "pdf" in editions or pictured
    if drawn_here and document.has_chinese() and not await asyncio.to_thread(has_chinese_font):
        warnings.append(say["no_font"])
    # The preview is the page of a document that is only slides.
    if ("html" in formats and not only_slides) or not editions:
        editions = {"html": document.html, **editions}
    files = [await save_artifact(scope, title, *each) for each in editions.items()]
    return files, warnings


def _editions(document: Typeset, formats: Sequence[str]) -> dict[str, str | bytes]:
    """The Office libraries take a while to import, and most documents need neither."""
    editions: dict[str, str | bytes] = {}
    if "markdown" in formats:
        editions["md"] = document.markdown()
    if "docx" in formats:
        from .office.word import word_file

        editions["docx"] = word_file(document)
    if "pptx" in formats:
        from .office.deck import deck_of
        from .office.preview import deck_page
        from .office.slides import slides_file

        deck = deck_of(document)
        editions["slides.html"] = deck_page(document, deck)
        editions["pptx"] = slides_file(deck, document.receipts.language)
    return editions
