"""Any stored file as text to look at."""

import asyncio

from ...domain.errors import ActionError
from ...domain.files import StoredFile
from ..data.documents import open_document, reading
from ..scope import Scope
from ..text import decode
from .pictures import read_picture
from .text import is_text


async def view_of(scope: Scope, file: StoredFile) -> str:
    """Text as it is written, so that its lines are those that an edit counts."""
    with reading(file):
        data = await scope.workspace.read(file)
        if is_text(data):
            text = (await asyncio.to_thread(decode, data)).text
        elif file.media_type.startswith("image/"):
            picture = await asyncio.to_thread(read_picture, data)
            return f"A {picture.width}×{picture.height} picture. {file.title} {file.origin}".strip()
        elif not data.startswith((b"%PDF-", b"PK")):
            raise ActionError(f"it is {file.media_type}, not text")
        else:
            text = None
    if text is None:
        text = (await open_document(scope, file.id)).text
    await _count_as_seen(scope, file, text)
    # Before it is cut into pieces, since half a secret would no longer be recognised.
    return await asyncio.to_thread(scope.secrets.mask, text)


async def _count_as_seen(scope: Scope, file: StoredFile, text: str) -> None:
    """Not what the agent wrote itself, which is no evidence for its figures."""
    workspace, key = scope.workspace, f"viewed/{file.id}"
    if file.kind in ("upload", "download") and not await workspace.state.get(key):
        await workspace.snapshot("file", file.origin or file.name, file.name, text)
        await workspace.state.put(key, True)
