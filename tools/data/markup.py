"""HTML without its noise, in three forms of falling size."""

import re
from collections import Counter
from functools import cached_property
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString
from markdownify import MarkdownConverter

from ...domain.errors import ActionError
from ...domain.threads import stop_if_abandoned, stoppable
from .files.grid import MOST_CELLS

_NOISE = frozenset({
    "script", "style", "noscript", "template", "svg", "canvas", "head", "link", "meta", "object",
})  # fmt: skip
_BLOCKS = frozenset({
    "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "br", "hr", "table", "caption", "section",
    "article", "main", "nav", "aside", "header", "footer", "blockquote", "pre", "figure",
    "figcaption", "form", "option", "summary", "h1", "h2", "h3", "h4", "h5", "h6", "tr", "td", "th",
})  # fmt: skip
_KEPT = {"a": ("href",), "img": ("src", "alt"), "td": ("colspan", "rowspan")}
_KEPT["th"] = _KEPT["td"]
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_STRUCK = ("s", "del", "strike")
_WIDEST_SPAN = 100
# An element takes about 1 KB in memory. A table of 50,000 rows and nine columns fits.
_MOST_ELEMENTS = 600_000
_MOST_TABLE_CHARACTERS = 50_000_000


class Markup:
    def __init__(self, html: str, url: str) -> None:
        if html.count("<") - html.count("</") > _MOST_ELEMENTS:
            raise ActionError(f"The page is over the limit of {_MOST_ELEMENTS:,} elements.")
        self._soup = BeautifulSoup(html.encode(errors="replace"), "lxml", from_encoding="utf-8")
        self.title = self._soup.title.get_text(strip=True) if self._soup.title else ""
        base = self._soup.find("base", href=True)
        url = _absolute(url, str(base["href"])) if base else url
        # bs4's `decomposed` searches a tag's content, and `extract` its siblings: both are slow.
        stack: list[Tag] = [self._soup]
        while stack:
            stop_if_abandoned()
            tag = stack.pop()
            kept = [node for node in tag.contents if not _is_noise(node)]
            if len(kept) < len(tag.contents):
                tag.clear()
                tag.extend(kept)
            _clean(tag, url)
            stack += [node for node in kept if isinstance(node, Tag)]

    def html(self) -> str:
        html = re.sub(r"</?(?:html|body|span|font)>", "", self._soup.decode())
        # In preformatted text, such as code, indentation has meaning.
        html = re.sub(r"(<pre>.*?</pre>)|\s*\n\s*", lambda m: m[1] or "\n", html, flags=re.DOTALL)
        return re.sub(r"(</?div>)(?:\s*\1)+", r"\1", html).strip()

    def markdown(self) -> str:
        converter = _Converter(
            heading_style="atx",
            escape_asterisks=False,
            escape_underscores=False,
            table_infer_header=True,
        )
        try:
            return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(self._soup)).strip()
        except RecursionError:
            return ""

    def text(self) -> str:
        lines = (" ".join(line.split()) for line in _text(self._soup).split("\n"))
        return "\n".join(filter(None, lines))


class _Converter(MarkdownConverter):
    @cached_property
    def _numbers(self) -> Counter[int]:
        return Counter()

    def process_element(self, node: PageElement, parent_tags: set[str] | None = None) -> str:
        stop_if_abandoned()
        return super().process_element(node, parent_tags)  # pyright: ignore[reportAttributeAccessIssue]

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """markdownify counts all earlier items again for each one of a numbered list."""
        if el.parent is None or el.parent.name != "ol":
            return super().convert_li(el, text, parent_tags)  # pyright: ignore[reportAttributeAccessIssue]
        self._numbers[id(el.parent)] += 1
        number = f"{self._numbers[id(el.parent)]}. "
        item = re.sub(r"\n(?=.)", "\n" + " " * len(number), text.strip())
        return f"{number}{item}\n" if item else "\n"


def _is_noise(node: object) -> bool:
    if not isinstance(node, Tag):
        return isinstance(node, PreformattedString)
    hidden = node.has_attr("hidden") or _HIDDEN.search(str(node.get("style", "")))
    return node.name in _NOISE or bool(hidden)


def _clean(tag: Tag, url: str) -> None:
    if tag.name == "input" and tag.get("type") not in ("password", "hidden") and tag.get("value"):
        tag.name, tag.string = "span", f" {tag['value']} "
    tag.attrs = {name: tag[name] for name in _KEPT.get(tag.name, ()) if tag.get(name)}
    for name in ("href", "src"):
        if name in tag.attrs:
            address = str(tag.attrs.pop(name)).strip()
            if not address.lower().startswith(("data:", "javascript:", "blob:", "#")):
                tag[name] = _absolute(url, address)


def _absolute(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address


def _text(root: Tag) -> str:
    """Without recursion, since pages nest deeper than Python does."""
    parts: list[str] = []
    stack: list[object] = list(reversed(root.contents))
    while stack:
        stop_if_abandoned()
        node = stack.pop()
        if isinstance(node, NavigableString):
            keeps_lines = node.parent is not None and node.parent.name in ("pre", "code")
            parts.append(node if keeps_lines else node.replace("\n", " "))
        elif isinstance(node, str):
            parts.append(node)
        elif isinstance(node, Tag) and node.name == "table" and _is_data(node):
            parts.append(f"\n{_table(node)}\n")
        elif isinstance(node, Tag):
            before, after = _marks(node.name)
            stack += [after, *reversed(node.contents), before]
    return "".join(parts)


def _marks(name: str) -> tuple[str, str]:
    if name in _BLOCKS:
        return ("\n# " if re.fullmatch(r"h\d", name) else "\n"), "\n"
    if name in _STRUCK:
        return " ~~", "~~ "
    # 12<sup>3</sup> is not 123, and two links in a row are not one word.
    return {"sup": (" ", " "), "a": ("", " "), "button": (" ", " ")}.get(name, ("", ""))


def _is_data(table: Tag) -> bool:
    return not table.find(["table", "h1", "h2"])


def _table(table: Tag) -> str:
    """A line to a row. A cell that spans is repeated, so that every row has its label."""
    lines = [table.caption.get_text(" ")] if table.caption else []
    above: dict[int, tuple[str, int]] = {}
    count = characters = 0
    for row in stoppable(table.find_all("tr")):
        cells = {place: text for place, (text, _) in above.items()}
        above = {place: (text, left - 1) for place, (text, left) in above.items() if left > 1}
        place = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            text = " ".join(_text(cell).replace("|", "¦").split())
            for _ in range(min(_span(cell, "colspan"), _WIDEST_SPAN)):
                while place in cells:
                    place += 1
                cells[place] = text
                if (down := _span(cell, "rowspan")) > 1:
                    above[place] = (text, down - 1)
            _check_table(count + len(cells), characters)
        count += len(cells)
        _check_table(count, characters := characters + sum(map(len, cells.values())))
        if len(set(cells.values())) == 1:
            cells = {0: next(iter(cells.values()))}
        if cells:
            lines.append(f"| {' | '.join(cells[place] for place in sorted(cells))} |")
    return "\n".join(lines)


def _check_table(cells: int, characters: int) -> None:
    if cells > MOST_CELLS or characters > _MOST_TABLE_CHARACTERS:
        raise ActionError(
            f"With its spans filled in, a table is over the limit of {MOST_CELLS:,} cells "
            f"or {_MOST_TABLE_CHARACTERS:,} characters."
        )


def _span(cell: Tag, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,5})", str(cell.get(name, "")))
    return max(1, int(digits[1])) if digits else 1
