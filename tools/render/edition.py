"""A finished document as Markdown. It is made from the sanitised page, so the two agree."""

import re
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from .charts.drawing import WIDTH, Chart, drawing
from .engine import chart_png
from .grid import Grid
from .pictures import data_uri
from .receipts import Entry, PageReceipts, ShownCell, spans

_MARKS = ("unverified", "model", "user")
_SPECIAL = re.compile(r"([\\`*_\[\]<>|~]|&(?=#?\w+;)|^#+ |^[-+] )")


def markdown_edition(
    title: str,
    soup: BeautifulSoup,
    figures: list[tuple[Tag, Grid | Chart]],
    notes: list[str],
    receipts: PageReceipts,
) -> str:
    converter = _Converter(heading_style="ATX", bullets="-")
    converter.receipts = receipts
    converter.figures = {id(tag): item for tag, item in figures}
    blocks = [] if soup.find("h1") else [f"# {_text(title)}"]
    blocks += [converter.convert_soup(soup).strip(), *(f"> {_text(note)}" for note in notes)]
    if receipts.sources:
        blocks.append(f"## {receipts.words['sources']}")
        blocks.append("\n".join(_source(receipts, entry) for entry in receipts.sources))
    return "\n\n".join(blocks) + "\n"


class _Converter(MarkdownConverter):
    receipts: PageReceipts
    figures: dict[int, Grid | Chart]

    def escape(self, text: str, parent_tags: Any) -> str:
        return _SPECIAL.sub(r"\\\1", text)

    def convert_figure(self, el: Tag, text: str, parent_tags: Any) -> str:
        if not (item := self.figures.get(id(el))):
            return f"\n\n{text}\n\n"
        if isinstance(item, Grid):
            body = _table(self.receipts, item)
        else:
            png = chart_png(drawing(item.plot, WIDTH))
            body = f"![{_text(item.title)}]({data_uri(png, 'image/png')})"
        heading = f"**{_text(item.title)}** \\[{spans(item.cites)}\\]"
        return "\n\n".join(["", heading, body, *(f"> {_text(note)}" for note in item.notes), ""])

    def convert_strong(self, el: Tag, text: str, parent_tags: Any) -> str:
        if not (bold := text.strip()):
            return text
        # Between punctuation and a letter, CommonMark takes asterisks for text.
        before, after = ("" if end.isalnum() else " " for end in (text[0], text[-1]))
        return f"{before}**{bold}**{after}"

    def convert_span(self, el: Tag, text: str, parent_tags: Any) -> str:
        mark = el.get("data-mark")
        return f"{text} ({self.receipts.words[str(mark)]})" if mark else text

    def convert_mark(self, el: Tag, text: str, parent_tags: Any) -> str:
        flagged = "hw-flag" in el.get_attribute_list("class")
        return f"{text} (⚠ {_text(str(el['title']))})" if flagged else text

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        href = str(el.get("href", "#"))
        return text if href.startswith("#") or not text else f"[{text}]({_url(href)})"

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        gap = " " if "_inline" in parent_tags else "  \n"
        return f"{gap}![{_text(str(el.get('alt', '')))}]({el['src']}){gap}"

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        # Longer than any run within, or the code could end its own block.
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
        return f"\n\n{fence}{_language(el)}\n{text.rstrip()}\n{fence}\n\n"


def _language(pre: Tag) -> str:
    match = re.search(r'<code class="language-([\w+-]+)"', str(pre))
    return match[1] if match else ""


def _table(receipts: PageReceipts, grid: Grid) -> str:
    def marked(text: str, mark: str) -> str:
        return _text(text) + (f" ({receipts.words[mark]})" if mark in _MARKS else "")

    def written(cell: ShownCell) -> str:
        in_heading = cell.mark == receipts.columns[cell.column]["origin"]
        return marked(cell.shown, "" if in_heading else cell.mark)

    lines = [
        [marked(column["heading"], column["origin"]) for column in grid.columns],
        ["---:" if column["type"] == "number" else "---" for column in grid.columns],
        *([written(cell) for cell in row] for rows in grid.groups().values() for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _source(receipts: PageReceipts, entry: Entry) -> str:
    if entry.link:
        parts = [f"[{_text(entry.title or entry.link)}]({_url(entry.link)})"]
    else:
        named = dict.fromkeys(filter(None, [entry.title, entry.location]))
        parts = [receipts.words[entry.kind], *map(_text, named)]
    parts += [
        f"{receipts.words['inputs']}: {_text(i['title'])} \\[{spans(i['cites'])}\\]"
        for i in entry.inputs
    ]
    if entry.time:
        parts.append(f"{entry.time[:16].replace('T', ' ')} UTC")
    return f"{entry.number}. {' · '.join(parts)}"


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\1", " ".join(text.split()))


def _url(url: str) -> str:
    return quote(url, safe="%/:?#&=+,;@!$~*")
