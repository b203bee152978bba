"""Text files, which keep their encoding and their line endings through an edit."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from w3lib.encoding import read_bom

from ...domain.errors import ActionError
from ..text import decode


@dataclass(frozen=True)
class Text:
    content: str
    """With `\\n` for a newline, if the file uses one kind throughout."""
    encoding: str
    newline: str
    mark: bytes
    """The file's byte-order mark, if it has one."""

    def fitted(self, text: str) -> str:
        """Text from the model, with newlines as `content` has them."""
        return text.replace(self.newline, "\n")

    def encode(self, content: str) -> bytes:
        """Other content, written the way that this file is."""
        content = content.replace("\n", self.newline)
        try:
            return self.mark + content.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise ActionError(
                f"The encoding {self.encoding} cannot hold {content[error.start]!r}."
            ) from None


def is_text(data: bytes) -> bool:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    return b"\0" not in data and not data.startswith(b"%PDF-")


def editable(name: str, data: bytes) -> Text:
    """Raises ActionError unless the text can be written back as the very same bytes."""
    if is_text(data):
        content, encoding = decode(data)
        newline = "\r\n" if 0 < content.count("\r\n") == content.count("\n") else "\n"
        # Plain ASCII says nothing of its encoding, and UTF-8 can hold whatever is added to it.
        encoding = "utf-8" if data.isascii() and content.isascii() else encoding
        with suppress(UnicodeEncodeError):
            mark = read_bom(data)[1] or b""
            if mark + content.encode(encoding) == data:
                return Text(content.replace(newline, "\n"), encoding, newline, mark)
    raise ActionError(
        f"{name} is not plain text in a known encoding, so an edit would damage it. "
        "Write a new file with create_file."
    )


def masked(data: bytes, mask: Callable[[str], str]) -> bytes:
    """A file's bytes with secrets hidden, if it is UTF-8 text."""
    try:
        return mask(data.decode("utf-8")).encode("utf-8")
    except UnicodeDecodeError:
        return data
