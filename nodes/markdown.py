"""Keeps text from models and pages harmless in clients that render an event's Markdown."""

import re
from bisect import bisect_left
from collections.abc import Callable

from markdown_it import MarkdownIt

from ..tools.figures.references import without_references

_ACTIVE = {"html_block", "html_inline", "image"}
_PLAIN_LINK = re.compile(r"https?://|mailto:|amapuri://|#", re.IGNORECASE)
_OPENERS = re.compile(r"\\.|<|(?<=!)\[|\](?=[(:](?!https?://))", re.DOTALL)


class _Lenient(MarkdownIt):
    """Reads every link as a link, as the least careful client would."""

    def validateLink(self, url: str) -> bool:
        return True


_parser = _Lenient("commonmark")


def inert(markdown: str) -> str:
    """Markdown with no raw HTML, no image that loads by itself and no script link."""
    if not re.search(r"<|!\[|\][(:]", markdown) or not _is_active(markdown):
        return markdown
    return _OPENERS.sub(lambda m: m[0] if len(m[0]) == 2 else f"&#{ord(m[0])};", markdown)


def inert_offsets(markdown: str) -> Callable[[int], int]:
    """Return a function from an offset in the Markdown to that in its inert form."""
    escaped = _OPENERS.finditer(markdown) if inert(markdown) != markdown else ()
    starts = [match.start() for match in escaped if len(match[0]) == 1]
    return lambda at: at + bisect_left(starts, at) * (len("&#60;") - 1)


def excerpt(text: str, characters: int = 600) -> str:
    """For an event, which stays small and shows no reference's syntax."""
    text = without_references(text[: characters * 4])
    return inert(text if len(text) <= characters else f"{text[:characters]}…")


def link_to(label: str, url: str) -> str:
    return "[{}]({})".format(re.sub(r"([\\\[\]<`*])", r"\\\1", " ".join(label.split())), url)


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _is_active(markdown: str) -> bool:
    blocks = _parser.parse(markdown)
    return any(
        token.type in _ACTIVE
        or (token.type == "link_open" and not _PLAIN_LINK.match(str(token.attrs["href"])))
        for block in blocks
        for token in (block, *(block.children or ()))
    )
