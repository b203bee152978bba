"""Marking the flagged figures and links in Markdown, for readers who see nothing but the text."""

import re

from ...domain.figures import Figure
from .check import Checked
from .wording import say


def marked(checked: Checked) -> tuple[str, list[Figure]]:
    """The text with a note after whatever is flagged, and the figures where they then stand."""
    text, language = checked.text, checked.language
    notes = [(f.end, _harmless(f.reason), "") for f in checked.figures if f.state == "flagged"]
    # A bare URL would swallow what follows it without a space.
    gap = " " if language == "zh" else ""
    notes += [(link_end(text, *span), say(language, "link"), gap) for span in checked.links]
    figures = [figure.model_copy() for figure in checked.figures]
    for at, note, before in sorted(notes, reverse=True):
        mark = before + say(language, "mark", note)
        text = text[:at] + mark + text[at:]
        for figure in (figure for figure in figures if figure.start >= at):
            figure.start, figure.end = figure.start + len(mark), figure.end + len(mark)
    return text, figures


def link_end(text: str, start: int, end: int) -> int:
    """Where a link ends, with the bracket or backtick that closes it."""
    closing = {"(": r'(?: +"[^"]*")?\)', "<": ">", "`": "`"}.get(text[start - 1 : start])
    match = re.match(closing, text[end : end + 200]) if closing else None
    return end + (match.end() if match else 0)


def _harmless(reason: str) -> str:
    """A reason may quote a page, whose words must not become markup."""
    return re.sub(r"[\\`*_\[\]<>|{}()（）\n]", " ", reason)
