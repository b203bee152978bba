"""These functions make a `Page` of a browser's documents, or of the text that a tool returned."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from ...domain.pages import ADDRESS, TITLE, Box, Page

_MOST_CHARACTERS = 300_000
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_RULE = re.compile(r"[|\s:-]+")
_TERM = re.compile(r"([^:：]{1,60})(?::\s|：)\s*(.+)")


def begin_page(url: str, title: str, status: int = 200) -> Page:
    page = Page(url=url, title=title, status=status)
    add_line(page, url, ADDRESS)
    add_line(page, title, TITLE)
    return page


def add_document(page: Page, text: str, boxes: list[list[Any]], mask: Callable[[str], str]) -> None:
    """Append what `outlinePage` found in a document."""
    if mask(text) != text:
        text, boxes = _masked(text, boxes, mask)
    shift, first = len(page.text), len(page.boxes)
    page.text += f"{text}\n"
    page.boxes += [
        Box(
            start + shift,
            end + shift,
            tag,
            classes,
            parent + first if parent >= 0 else -1,
            label,
            row,
            heading + first if heading >= 0 else -1,
        )
        for start, end, tag, classes, parent, label, row, heading in boxes
    ]


def _masked(
    text: str, boxes: list[list[Any]], mask: Callable[[str], str]
) -> tuple[str, list[list[Any]]]:
    """Mask line by line. An element within a line that has changed takes in all of that line."""
    lines = text.split("\n")
    masked = [mask(line) for line in lines]
    if mask("\n".join(masked)) != "\n".join(masked):  # The secret runs over several lines.
        return mask(text), []
    old, new = ([0, *accumulate(len(line) + 1 for line in each)] for each in (lines, masked))

    def moved(at: int, *, is_end: bool) -> int:
        n = bisect_right(old, at) - 1
        return new[n] + (at - old[n] if lines[n] == masked[n] else len(masked[n]) * is_end)

    return "\n".join(masked), [
        [
            moved(start, is_end=False),
            moved(end, is_end=True),
            *(mask(part) if isinstance(part, str) else part for part in rest),
        ]
        for start, end, *rest in boxes
    ]


def page_of_text(location: str, text: str) -> Page:
    """Read JSON by its keys, and anything else as Markdown."""
    page, text = begin_page(location, ""), text[:_MOST_CHARACTERS]
    opening = re.search(r"^[\[{]", text, re.MULTILINE)
    with suppress(ValueError, RecursionError):
        if opening and isinstance(data := json.loads(text[opening.start() :]), dict | list):
            for path, value in _leaves(data, ""):
                add_line(page, value, "value", path)
            return page
    _add_markdown(page, text)
    return page


def _leaves(data: Any, path: str) -> Iterator[tuple[str, str]]:
    """The items of a list share a path, because a value's position tells nothing."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, f"{path}.{key}".lstrip("."))
    elif isinstance(data, list):
        for item in data:
            yield from _leaves(item, path)
    elif data is not None:
        yield path, data if isinstance(data, str) else json.dumps(data)


def _add_markdown(page: Page, text: str) -> None:
    heading, headers = -1, []
    for raw in text.splitlines():
        line = _LINK.sub(r"\1", raw).replace("**", "").strip()
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if not _RULE.fullmatch(line):
                labels = ["", cells[0]] if len(cells) == 2 else headers
                for cell, label in zip(cells, [*labels, *[""] * len(cells)], strict=False):
                    add_line(page, cell, "cell", label, heading)
                headers = headers or cells
            continue
        headers = []
        if hashes := re.match(r"#{1,6} ", line):
            heading = len(page.boxes)
            add_line(page, line[hashes.end() :], f"h{hashes.end() - 1}")
        elif term := _TERM.fullmatch(line):
            add_line(page, term[1], "term", "", heading)
            add_line(page, term[2], "value", term[1], heading)
        else:
            add_line(page, line, "line", "", heading)


def add_line(page: Page, text: str, tag: str, label: str = "", heading: int = -1) -> None:
    if text := " ".join(text.split()):
        start = len(page.text)
        page.boxes.append(Box(start, start + len(text), tag, label=label, heading=heading))
        page.text += f"{text}\n"
