"""Reading a whole document for a purpose, and writing one."""

from collections.abc import Sequence

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ..action import Action, action
from ..data.documents import open_document
from ..data.extract import extract
from ..environment import Environment
from ..files.names import find_file
from ..render.document import Format, publish_document
from ..render.renderer import Printer
from .web import read_page


@action(reads_only=True, needs_model="to read", among={"file": "file"})
async def extract_content(
    environment: Environment, goal: str, url: str = "", file: str = ""
) -> ActionResult:
    """Read all of a page or file, however long, for `goal`. Rows become a dataset."""
    scope = environment.scope
    if bool(url) == bool(file):
        raise ActionError("Give either `url` or `file`.")
    if url:
        document = await read_page(scope, url)
    else:
        document = await open_document(scope, (await find_file(scope.workspace, file)).id)
    return await extract(scope, document, goal)


def document_writer(printer: Printer) -> Action:
    @action(effect="edits", needs_model="to write")
    async def write_document(
        environment: Environment,
        title: str,
        markdown: str,
        formats: Sequence[Format] = ("markdown",),
        original: bool = False,
    ) -> ActionResult:
        """Deliver a document. Embeds ![caption](file name), a cell {{d1[3].Price}}, a ```table
        block of {"dataset":"d1"}, a ```chart block that adds "kind", "x" and "y":[…], and a QR code
        [text](URL "qr"). original: it states no fetched facts."""
        scope = environment.scope
        return await publish_document(scope, printer, title, markdown, formats, original=original)

    return write_document
