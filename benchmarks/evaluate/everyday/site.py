"""A site of a few plain pages, which keeps the forms that are posted to it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from html import escape
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..servers import Files, in_thread

Fields = dict[str, str]


class Site:
    def __init__(self) -> None:
        self.pages: dict[str, str | Callable[[Fields], str]] = {}
        """By path. A function gets the query, or the posted form."""
        self.posted: list[Fields] = []

    def serve(self) -> AbstractContextManager[str]:
        return in_thread(partial(_Handler, self))


def page(title: str, *parts: str) -> str:
    return f"<!doctype html><title>{escape(title)}</title><h1>{escape(title)}</h1>{''.join(parts)}"


def link(path: str, text: str) -> str:
    return f'<p><a href="{escape(path)}">{escape(text)}</a></p>'


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f"<table><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>"


class _Handler(Files):
    def __init__(self, site: Site, *args: Any) -> None:
        self._site = site
        super().__init__(*args)

    def do_GET(self) -> None:
        self._answer(dict(parse_qsl(urlsplit(self.path).query)))

    def do_HEAD(self) -> None:
        self.send_error(405)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(body, keep_blank_values=True))
        self._site.posted.append(fields)
        self._answer(fields)

    def _answer(self, fields: Fields) -> None:
        if (found := self._site.pages.get(urlsplit(self.path).path)) is None:
            self.send_error(404)
        else:
            self.send_text((found(fields) if callable(found) else found).encode(), "text/html")
