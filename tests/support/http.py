"""A small real web server on loopback, for sites and mock services."""

import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes, text, or an iterator of either, which is sent piece by piece."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def json_response(value, status=200, headers=None):
    return Response(
        json.dumps(value), status, {"Content-Type": "application/json", **(headers or {})}
    )


class Site:
    """`pages` maps a path to HTML, a Response, or a function of the Request that returns either."""

    def __init__(self, pages=None, port=0):
        self.pages = dict(pages or {})
        self.requests = []
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def hits(self, path):
        return [request for request in self.requests if request.path == path]

    def respond(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path, Response("Not found", 404))
        page = page(request) if callable(page) else page
        if isinstance(page, str):
            return Response(f"<!doctype html>{page}")
        return page

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def answer(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.site.respond(Request(self.command, url.path, query, headers, body))
        whole = isinstance(reply.body, str | bytes)
        pieces = (
            p.encode() if isinstance(p, str) else p for p in ([reply.body] if whole else reply.body)
        )
        if whole:
            pieces = list(pieces)
        framing = {"Content-Length": len(pieces[0])} if whole else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8",
            **framing,
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in () if self.command == "HEAD" else pieces:
            self.wfile.write(piece)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass
