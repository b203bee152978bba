"""The web addresses that a person's text names."""

import re

_ADDRESS = re.compile(r"https?://[^\s<>\"`\\，。；：！？、（）【】《》「」“”‘’]+", re.IGNORECASE)
ASCII_ADDRESS = re.compile(r"https?://[!-~]+")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def only_address(text: str) -> str | None:
    """Return the address if the text names exactly one, and its end is certain.

    Chinese runs on without a space, so letters beyond ASCII may be part of an address or the next
    word. Where that is in doubt, a model has to read it.
    """
    found = {_trimmed(match) for match in _ADDRESS.findall(text)}
    address = found.pop() if len(found) == 1 else ""
    return address if address and address.isascii() and "{" not in address else None


def names_an_address(text: str) -> bool:
    return _ADDRESS.search(text) is not None


def without_addresses(text: str) -> str:
    """Remove only an address's ASCII, since Chinese words may follow it without a space."""
    return ASCII_ADDRESS.sub(" ", text)


def _trimmed(address: str) -> str:
    """Drop the sentence's punctuation, and a bracket that the address did not open."""
    while True:
        last = address[-1]
        stray = last in _CLOSERS and address.count(last) > address.count(_CLOSERS[last])
        if not (stray or last in ".,;:!?'*"):
            return address
        address = address[:-1]
