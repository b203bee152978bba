"""A document's sanitised HTML, before any data is put into its slots."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from .designed import run_template, scoped_css
from .markdown import markdown_html
from .sanitise import fragment, is_app_link, sanitised
from .selection import Library, SpecError
from .slots import SLOT

_BARE_LINK = re.compile(r"""\b[a-z][a-z0-9.+-]*://[^\s<>"\ufdd0，。；！？、（）“”]+""", re.ASCII)
_TRAILING = ".,;:!?'*"


@dataclass(frozen=True)
class Draft:
    soup: BeautifulSoup
    css: str | None = None
    """A designed page's styles; None for Markdown."""


def markdown_draft(title: str, markdown: str, library: Library) -> Draft:
    soup = sanitised(markdown_html(markdown, library))
    first = soup.find(True)
    # The page prints the title itself.
    if first and first.name in ("h1", "h2") and not SLOT.search(heading := first.get_text()):
        only_h1 = first.name == "h1" and len(soup.find_all("h1")) == 1
        if only_h1 or heading.strip() == title.strip():
            first.decompose()
    for table in soup.find_all("table"):
        table.wrap(soup.new_tag("div", attrs={"class": "hw-scroll"}))
    rewrite_text(soup, _BARE_LINK, _as_link, skip=("a", "code"))
    return Draft(soup)


def designed_draft(template: str, library: Library) -> Draft:
    raw = fragment(run_template(template, library))

    def plain(text: str) -> str:
        return SLOT.sub(lambda match: plain_value(match[1], library), text)

    css = "\n".join(plain(style.string or "") for style in raw.find_all("style"))
    for tag in raw.find_all(True):
        tag.attrs = {name: plain(" ".join(tag.get_attribute_list(name))) for name in tag.attrs}
    if body := raw.find("body"):
        body.name = "div"  # The sanitiser would drop its class and style.
    return Draft(sanitised(str(raw)), scoped_css(css))


def read_slot(code: str) -> tuple[str, list[Any]]:
    try:
        kind, *arguments = json.loads(bytes.fromhex(code))
    except (ValueError, TypeError):
        raise SpecError("A cell was altered on its way. Print cells as they are.") from None
    return kind, arguments


def rewrite_text(
    soup: Tag,
    pattern: re.Pattern[str],
    replace: Callable[[re.Match[str]], list[Tag | str]],
    skip: tuple[str, ...] = (),
) -> None:
    """Replace each match within the text. Strings that `replace` returns stay text."""
    for node in soup.find_all(string=pattern):
        if skip and node.find_parent(skip):
            continue
        text, end, pieces = str(node), 0, []
        for match in pattern.finditer(text):
            pieces += [text[end : match.start()], *replace(match)]
            end = match.end()
        pieces.append(text[end:])
        node.replace_with(*(NavigableString(p) if isinstance(p, str) else p for p in pieces))


def _as_link(match: re.Match[str]) -> list[Tag | str]:
    url = match[0].rstrip(_TRAILING if "(" in match[0] else f"{_TRAILING})")
    if not (url.startswith(("http://", "https://")) or is_app_link(url)):
        return [match[0]]
    link = fragment("").new_tag("a", href=url, string=url)
    return [link, match[0][len(url) :]]


def plain_value(code: str, library: Library) -> str:
    kind, arguments = read_slot(code)
    try:
        value = library[arguments[0]].rows[arguments[1]][arguments[2]] if kind == "cell" else None
    except (LookupError, TypeError):
        value = None
    return "" if value is None else str(value)
