"""Bytes as text, for pages and files alike."""

import re
from functools import partial
from typing import NamedTuple

import chardet
from w3lib.encoding import html_to_unicode

from ..domain.errors import ActionError

_detect = partial(
    chardet.detect,
    encoding_era=chardet.EncodingEra.MODERN_WEB,
    # With these on offer, a short English table's "£3" is read as "Ł3".
    exclude_encodings=("cp1250", "cp1257", "cp1258", "cp874", "tis-620"),
    prefer_superset=True,
    compat_names=False,
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE = 20_000


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def is_ambiguous(self) -> bool:
        """Whether the bytes may have meant other text, in another encoding."""
        certain = self.encoding.startswith("utf") or self.text.isascii()
        return not certain or "\ufffd" in self.text


def decode(data: bytes, content_type: str = "") -> Decoded:
    """Read the bytes as their mark, header or meta tag says, or else as chardet finds."""
    encoding, text = html_to_unicode(
        content_type, data, auto_detect_fun=lambda d: _detect(d, max_bytes=len(d) + 1)["encoding"]
    )
    return Decoded(text, encoding)


def decode_file(data: bytes) -> Decoded:
    """Read a file that must be text. Raises ActionError if it is binary."""
    # Old Windows programs end a file with this mark, and chardet would take it for binary.
    text, encoding = decode(data[:-1] if data.endswith(b"\n\x1a") else data)
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")
    if len(_CONTROL.findall(text[:_SAMPLE])) > len(text[:_SAMPLE]) // 50:
        raise ActionError("it is binary, and neither text nor a format that can be read")
    return Decoded(text, encoding)
