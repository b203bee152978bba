"""A finished page as plain blocks, from which Word files and slides are made."""

import base64
import io
import re
from dataclasses import dataclass, field, replace
from typing import Literal

from bs4.element import NavigableString, PageElement, Tag
from PIL import Image, ImageOps

from ..charts.drawing import Chart
from ..grid import Grid
from ..measure import without_controls
from ..receipts import PageReceipts, spans
from ..typeset import Typeset

Style = Literal["heading", "body", "bullet", "number", "quote", "code", "note"]

_INLINE = frozenset(
    [
        "a",
        "abbr",
        "b",
        "br",
        "cite",
        "code",
        "data",
        "del",
        "em",
        "i",
        "img",
        "ins",
        "kbd",
        "mark",
        "q",
        "s",
        "samp",
        "small",
        "span",
        "strike",
        "strong",
        "sub",
        "sup",
        "time",
        "u",
        "var",
    ]
)
_LOOKS = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "code": "code"}
_LOOKS |= {"s": "struck", "del": "struck", "sup": "raised"}


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    struck: bool = False
    raised: bool = False
    doubted: bool = False
    unchecked: bool = False
    link: str = ""
    cites: tuple[int, ...] = ()


@dataclass(frozen=True)
class Paragraph:
    spans: list[Span]
    style: Style = "body"
    level: int = 0
    """A heading's level counts from 1, and a list item's depth from 0."""
    number: int = 0

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Table:
    rows: list[list[Paragraph]]
    """The first row is the header."""
    numeric: list[bool]
    caption: Paragraph | None = None
    notes: list[str] = field(default_factory=list)
    fills: dict[tuple[int, int], str] = field(default_factory=dict)
    """These are colours by row and column."""


@dataclass(frozen=True)
class Picture:
    data: bytes
    description: str


@dataclass(frozen=True)
class Tiles:
    """Headline figures, each with its label."""

    tiles: list[tuple[Paragraph, Paragraph]]


Block = Paragraph | Table | Picture | Tiles | Chart


def plain(text: str, style: Style = "body", **look: bool) -> Paragraph:
    return Paragraph([Span(without_controls(text), **look)], style)  # pyright: ignore[reportArgumentType]


def cited(title: str, numbers: list[int]) -> Paragraph:
    return Paragraph([Span(without_controls(title), bold=True), *_citation(numbers)])


def blocks_of(document: Typeset, most_rows: int) -> list[Block]:
    """A table shows its first `most_rows` rows, and says so if it has more."""
    reader = _Reader(document, most_rows)
    reader.container(document.draft.soup, Paragraph([]))
    return reader.blocks


def closing_notes(document: Typeset) -> list[str]:
    say = document.receipts.words
    keys = [f"{say[mark]}: {say[f'explain_{mark}']}" for mark in document.receipts.marks()]
    if document.draft.soup.select_one('[data-state="unchecked"]'):
        keys.append(say["dotted"])
    return [*document.notes, *keys]


def _citation(numbers: list[int]) -> list[Span]:
    return [Span(f"[{spans(numbers)}]", raised=True, cites=tuple(numbers))] if numbers else []


class _Reader:
    def __init__(self, document: Typeset, most_rows: int) -> None:
        self.blocks: list[Block] = []
        self._receipts: PageReceipts = document.receipts
        self._figures = {id(tag): item for tag, item in document.figures}
        self._most_rows = most_rows
        self._pictures: list[Block] = []

    def container(self, parent: Tag, like: Paragraph) -> None:
        """Each run of inline children becomes a paragraph of the kind of `like`."""
        run: list[PageElement] = []
        for child in [*parent.children, None]:
            if child is not None and not (isinstance(child, Tag) and child.name not in _INLINE):
                run.append(child)
                continue
            before = len(self.blocks)
            if found := self._spans(run):
                self.blocks.append(replace(like, spans=found))
            self.blocks += self._pictures
            run, self._pictures = [], []
            if isinstance(child, Tag):
                self._block(child, like if len(self.blocks) == before else _continued(like))
            like = like if len(self.blocks) == before else _continued(like)

    def _block(self, tag: Tag, like: Paragraph) -> None:
        if figure := self._figures.get(id(tag)):
            self.blocks.append(self._grid(figure) if isinstance(figure, Grid) else figure)
        elif re.fullmatch(r"h[1-6]", tag.name):
            self.container(tag, Paragraph([], "heading", max(1, int(tag.name[1]) - 1)))
        elif tag.name in ("ul", "ol"):
            self._list(tag)
        elif tag.name == "table":
            self._table(tag)
        elif tag.name == "pre":
            self.blocks.append(plain(tag.get_text().rstrip(), "code", code=True))
        elif tag.name != "svg":
            self.container(tag, Paragraph([], "quote") if tag.name == "blockquote" else like)

    def _list(self, tag: Tag) -> None:
        items = tag.find_all("li", recursive=False)
        if "hw-tiles" in tag.get_attribute_list("class"):
            values = [item.find_all("strong")[0] for item in items]
            pairs = [(self._spans([v]), self._spans(list(v.next_siblings))) for v in values]
            # The number of a figure's source goes after its label, where it is small.
            tiles = [
                (
                    Paragraph([s for s in value if not s.cites]),
                    Paragraph(label + [s for s in value if s.cites]),
                )
                for value, label in pairs
            ]
            self.blocks.append(Tiles(tiles))
            return
        start, depth = str(tag.get("start", "1")), min(2, len(tag.find_parents("li")))
        style = "number" if tag.name == "ol" else "bullet"
        for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
            self.container(item, Paragraph([], style, depth, number))

    def _table(self, tag: Tag) -> None:
        cells = [row.find_all(["td", "th"], recursive=False) for row in tag.find_all("tr")]
        if not (width := max(map(len, cells), default=0)):
            return
        rows = [[Paragraph(self._spans([cell])) for cell in row] for row in cells]
        rows = [row + [Paragraph([])] * (width - len(row)) for row in rows]
        right = ["right" in str(cell.get("style")) for cell in cells[0]]
        self.blocks += [Table(rows, right + [False] * (width - len(right))), *self._pictures]
        self._pictures = []

    def _grid(self, grid: Grid) -> Table:
        say, notes = self._receipts.words, list(grid.notes)
        cells = [row for group in grid.groups().values() for row in group][: self._most_rows]
        if len(cells) < len(grid.rows):
            notes.append(
                say["rows_in_page"].format(n=f"{len(cells):,}", total=f"{len(grid.rows):,}")
            )
        header = [
            plain(
                c["heading"]
                + (f" ({say[c['origin']]})" if c["origin"] in ("model", "user") else "")
            )
            for c in grid.columns
        ]
        body = [
            [
                plain(c.shown, doubted=c.mark == "unverified", unchecked=c.mark == "model")
                for c in row
            ]
            for row in cells
        ]
        numeric = [column["type"] == "number" for column in grid.columns]
        return Table([header, *body], numeric, cited(grid.title, grid.cites), notes)

    def _spans(self, nodes: list[PageElement]) -> list[Span]:
        """Figures in a row that share a source get its number once, after the last of them."""
        found = [span for node in nodes for span in self._inline(node, Span(""))]
        kept: list[Span] = []
        following: tuple[int, ...] = ()
        for span in reversed(found):
            if not span.cites or span.cites != following:
                kept.append(span)
            following = span.cites or following
        kept.reverse()
        for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
            while kept and not strip(kept[end].text):
                kept.pop(end)
            if kept:
                kept[end] = replace(kept[end], text=strip(kept[end].text))
        return kept

    def _inline(self, node: PageElement, look: Span) -> list[Span]:
        if isinstance(node, NavigableString):
            text = re.sub(r"[ \t\r\n]+", " ", without_controls(node))
            after_break = (
                isinstance(node.previous_sibling, Tag) and node.previous_sibling.name == "br"
            )
            return [replace(look, text=text.lstrip() if after_break else text)]
        if not isinstance(node, Tag) or node.name == "svg":
            return []
        classes, say = node.get_attribute_list("class"), self._receipts.words
        if node.name == "br":
            return [Span("\n")]
        if node.name == "img":
            self._picture(node)
            return []
        if "hw-cite" in classes:
            runs = re.findall(r"(\d+)(?:–(\d+))?", node.get_text())
            return _citation([n for a, b in runs for n in range(int(a), int(b or a) + 1)])
        mark = str(node.get("data-mark", ""))
        flagged = "hw-flag" in classes
        look = replace(look, **{_LOOKS[node.name]: True}) if node.name in _LOOKS else look  # pyright: ignore[reportArgumentType]
        look = replace(look, link=str(node.get("href", ""))) if node.name == "a" else look
        look = replace(look, doubted=True) if flagged or mark == "unverified" else look
        look = replace(look, unchecked=True) if node.get("data-state") == "unchecked" else look
        found = [span for child in node.children for span in self._inline(child, look)]
        if why := (f"⚠ {node.get('title', '')}".strip() if flagged else mark and say[mark]):
            found.append(Span(f" ({without_controls(why)})", doubted=look.doubted))
        if (cell := node.get("data-cell")) and not flagged:
            found += _citation([self._receipts.cells[int(str(cell))].source])
        return found

    def _picture(self, image: Tag) -> None:
        kind, _, encoded = str(image.get("src", "")).partition(";base64,")
        if not encoded:
            return
        data = base64.b64decode(encoded)
        description = without_controls(str(image.get("alt", "")))
        # Drawing an SVG from the web here would let it include this machine's files.
        if "svg" in kind:
            self._pictures.append(plain(f"[{self._receipts.words['image']}] {description}", "note"))
        else:
            self._pictures.append(Picture(_for_office(data), description))


def _for_office(data: bytes) -> bytes:
    """The Office libraries know only some kinds of picture, and not every JPEG's header."""
    with Image.open(io.BytesIO(data)) as image:
        if image.format == "PNG":
            return data
        clear = image.has_transparency_data
        upright = ImageOps.exif_transpose(image).convert("RGBA" if clear else "RGB")
    upright.save(out := io.BytesIO(), "PNG" if clear else "JPEG", quality=90)
    return out.getvalue()


def _continued(like: Paragraph) -> Paragraph:
    """A list item's later paragraphs get no bullet of their own."""
    return Paragraph([]) if like.style in ("bullet", "number") else like
