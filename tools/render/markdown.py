"""A document's Markdown as HTML, with slots where it refers to data."""

import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from json_repair import repair_json
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from .selection import Library, find_dataset
from .slots import slot

_CITATION = re.compile(r"\{\{\s*(d\d+)\s*\}\}")
_IMAGE = re.compile(r"""(!\[[^\]\n]*\]\()((?:[^<"()\n]|\(\d+\))+)\)""")


def markdown_html(markdown: str, library: Library) -> str:
    markdown = _CITATION.sub(lambda m: slot("cite", find_dataset(library, m[1]).id), markdown)
    # Markdown wants angle brackets around a name with spaces, and models leave them out.
    markdown = _IMAGE.sub(r"\1<\2>)", markdown)
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"])
    parser.add_render_rule("fence", _fence)
    parser.add_render_rule("text", _text)
    return parser.render(markdown)


def _fence(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    kind, _, inline = tokens[index].info.strip().partition(" ")
    body = inline + tokens[index].content
    if kind not in ("table", "chart") or "dataset" not in body:
        return RendererHTML.fence(renderer, tokens, index, *rest)
    return f"<div>{slot(kind, json.loads(repair_json(body) or 'null'))}</div>"


def close_bold(html: str) -> str:
    """CommonMark does not close bold between Chinese punctuation and a character: **注意：**正文"""
    return re.sub(r"\*\*(?=\S)([^*]*[^\x00-\x7f][^*]*?)\*\*", r"<strong>\1</strong>", html)


def _text(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    text = close_bold(escape(tokens[index].content))
    # The only way to break a line within a table's cell.
    return re.sub(r"&lt;br ?/?&gt;", "<br>", text)
