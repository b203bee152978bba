"""The URLs in running text."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_URL = re.compile(
    r"(?<![a-z])[a-z]{3,10}://[^\s<>\"`|\\\[\]\u3000-\u303f\uff00-\uffef“”‘’]+", re.IGNORECASE
)


def urls_in(text: str) -> Iterator[tuple[int, str]]:
    """Each with its start, without the punctuation that follows it."""
    for match in _URL.finditer(text):
        url, depth = match[0], 0
        for at, character in enumerate(url):
            depth += {"(": 1, ")": -1}.get(character, 0)
            if depth < 0:
                url = url[:at]
                break
        yield match.start(), url.rstrip(".,;:!?*_'")


def before_prose(url: str) -> str:
    """Chinese needs no space after a URL, so where it ends is a guess."""
    return re.split(r"(?<![/=])[^\x00-\x7f]", url)[0].rstrip(".,;:!?")


def identity(url: str) -> str:
    """Equal for spellings of one address."""
    rest = unquote(url.partition("://")[2])
    host, *path = re.split(r"(?=[/?])", re.sub(r"#(?![/!]).*", "", rest), maxsplit=1)
    return host.lower().removeprefix("www.") + "".join(path).rstrip("/")
