"""Events' Markdown as HTML that a page can insert as it is."""

import asyncio
import json
import re
import time
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from ..domain.events import Logged
from ..tools.render.markdown import close_bold

_PLAIN = re.compile(r"[^\W\d_](?:[^\W_]|[ ,.:;?%/'\"()，。：；、？！（）“”…-])*")
_ESCAPED = re.compile(r"&#(60|91|93);")
_URL = re.compile(r"""https?://[!#-&*-;=?-Z\\^-~]*[\w/=#&%+~-]""", re.ASCII)
_PLACE = re.compile("\ufdd2(\\d+)\ufdd3([^\ufdd2]*?)\ufdd4")
_NO_PLACES = str.maketrans("\ufdd2\ufdd3\ufdd4", "   ")
_MAY_HOLD_MESSAGES = (None, "warning", "execution_quality", "issues")
_LONG = 2000
_DRAFT_SECONDS = 0.2


def _text(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    text = escape(tokens[index].content, quote=False)
    if not tokens[index].level:  # so not within a link already
        pieces = re.split("(&[lg]t;)", text)
        text = "".join(_URL.sub(r'<a href="\g<0>">\g<0></a>', piece) for piece in pieces)
    return close_bold(text)


def _code(renderer: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """Making an event inert escapes these in code too, where Markdown would not read them back."""
    code = escape(_ESCAPED.sub(lambda match: chr(int(match[1])), tokens[index].content))
    inline = tokens[index].type == "code_inline"
    return f"<code>{code}</code>" if inline else f"<pre><code>{code}</code></pre>"


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"]).disable(["image", "reference"])
_parser.add_render_rule("text", _text)
for _rule in ("code_inline", "code_block", "fence"):
    _parser.add_render_rule(_rule, _code)


def to_html(markdown: str) -> str:
    if _PLAIN.fullmatch(markdown) and "//" not in markdown:
        return f"<p>{escape(markdown, quote=False)}</p>"
    return nh3.clean(
        _parser.render(markdown),
        tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
        attributes={"a": {"href"}, "ol": {"start"}},
        url_schemes={"http", "https", "mailto", "amapuri"},
        url_relative="deny",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    ).strip()


def _with_places(markdown: str, figures: list[dict[str, Any]]) -> str:
    """Put each of an answer's figures between characters that pass through Markdown unchanged."""
    markdown = markdown.translate(_NO_PLACES)
    for number, figure in reversed(list(enumerate(figures))):
        start, end = figure["start"], figure["end"]
        placed = f"\ufdd2{number}\ufdd3{markdown[start:end]}\ufdd4"
        markdown = markdown[:start] + placed + markdown[end:]
    return markdown


def _with_spans(html: str) -> str:
    """Turn those places into elements. Within a tag, they are only removed."""
    parts = re.split("(<[^>]*>)", html)
    parts[::2] = (_PLACE.sub(r'<span data-figure="\1">\2</span>', text) for text in parts[::2])
    return re.sub("\ufdd2\\d+\ufdd3|\ufdd4", "", "".join(parts))


class Marker:
    """Adds `html` to one stream's events."""

    def __init__(self, worded: Callable[[str], str] = str) -> None:
        self._worded = worded
        self._draft = ""
        self._drafted_at = 0.0

    async def mark(self, logged: Logged) -> str:
        event = json.loads(logged.json)
        text = event["content"]
        if event["subType"] == "answer_delta":
            text = self._so_far(text, event["data"]["offset"])
        elif event["subType"] in _MAY_HOLD_MESSAGES or event["data"].get("error"):
            text = self._worded(text)
        if not text:
            return logged.json
        await asyncio.sleep(0)  # a replay of thousands must not keep others waiting
        text = _with_places(text, event["data"].get("figures", []))
        html = await asyncio.to_thread(to_html, text) if len(text) > _LONG else to_html(text)
        return json.dumps({**event, "html": _with_spans(html)})

    def _so_far(self, fragment: str, offset: int) -> str:
        """The whole draft; or nothing, if its start was missed or it was rendered just now."""
        if offset > len(self._draft):
            return ""
        self._draft = self._draft[:offset] + fragment
        if time.monotonic() - self._drafted_at < _DRAFT_SECONDS:
            return ""
        self._drafted_at = time.monotonic()
        return self._draft
