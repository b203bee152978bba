"""The demo's site has a search, a table on three pages and a page for each month, of samples."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jinja2 import Environment, StrictUndefined, Template

from ...domain.errors import ConfigError

_FOLDER = Path(__file__).parent
_ROWS_A_PAGE = 4
LASTING_PATH = "/ui/demo"
"""The server shows the same pages here, for links that outlast the run's own port."""


@asynccontextmanager
async def serve_site(port: int) -> AsyncIterator[int]:
    """Serve the site on loopback, and yield its port. Port 0 stands for any free one."""
    try:
        server = _Server(("127.0.0.1", port), _Handler)
    except OSError as error:
        raise ConfigError(f"The demo's site cannot listen on port {port}: {error}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            await asyncio.to_thread(server.shutdown)


class _Server(ThreadingHTTPServer):
    block_on_close = False

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own asks DNS for this machine's name.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        html = page_at(self.path)
        body = (html or "").encode()
        self.send_response(200 if html else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def page_at(address: str) -> str | None:
    """Return the HTML of the page with that path and query, if the site has one."""
    template, samples = _material()
    parts = urlsplit(address)
    language, _, view = parts.path.strip("/").partition("/")
    query = dict(parse_qsl(parts.query))
    if language not in samples["words"] or view not in ("", "search", "city", "month"):
        return None
    asked, cities = query.get("q", "").strip(), samples["cities"]
    found = [city for city in cities if asked.casefold() in city[language].casefold()]
    city = next((city for city in cities if city[language].casefold() == asked.casefold()), None)
    words = samples["words"][language]
    rows = (
        list(zip(words["months"], city["high"], city["low"], city["rain"], strict=True))
        if city
        else []
    )
    pages = [rows[start : start + _ROWS_A_PAGE] for start in range(0, len(rows), _ROWS_A_PAGE)]
    number = {str(n): n for n in range(1, len(pages) + 1)}.get(query.get("page", "1"))
    if view == "city" and number is None:
        return None
    details = zip(words["months"], city["sun"], city["wet"], strict=True) if city else ()
    month = next((each for each in details if each[0] == query.get("month")), None)
    if view == "month" and month is None:
        return None
    return template.render(
        language=language,
        words=words,
        view=view,
        asked=asked,
        found=found,
        pages=pages,
        number=number,
        month=month,
    )


@cache
def _material() -> tuple[Template, dict[str, Any]]:
    templates = Environment(autoescape=True, undefined=StrictUndefined)
    template = templates.from_string((_FOLDER / "site.html").read_text(encoding="utf-8"))
    return template, json.loads((_FOLDER / "samples.json").read_bytes())
