"""Servers that last as long as a `with` block, on ports that the system picks."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx

from .task import EvaluationError

_START_SECONDS = 300
Command = Sequence[str | Path]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="evaluate-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def is_root() -> bool:
    return os.name == "posix" and os.geteuid() == 0


def unprivileged(folder: Path) -> dict[str, Any]:
    """Process options for an application that must not run as root. Root gives it to `nobody`."""
    if not is_root():
        return {"cwd": folder, "env": {**os.environ, "HOME": str(folder)}}
    import pwd

    name, _, user, group, *_ = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, user, group)
    env = {"HOME": str(folder), "USER": name, "PATH": os.environ["PATH"]}
    return {"cwd": folder, "env": env, "user": user, "group": group, "extra_groups": []}


def call(command: Command, **options: Any) -> None:
    ended = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=False, **options
    )
    if ended.returncode:
        raise EvaluationError(f"{command[0]} failed: {(ended.stdout + ended.stderr)[-1000:]}")


@contextmanager
def process(command: Command, url: str, log: Path, **options: Any) -> Iterator[None]:
    """Enters once `url` answers."""
    with log.open("wb") as output:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(url):
            if child.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(encoding="utf-8", errors="replace")[-1000:]
                raise EvaluationError(f"{command[0]} did not start: {said}")
            time.sleep(0.2)
        yield
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(30)
        child.kill()
        child.wait()


def _answers(url: str) -> bool:
    try:
        return not httpx.get(url, trust_env=False, timeout=30).is_error
    except httpx.TransportError:
        return False


class Files(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def send_text(self, body: bytes, media_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers hang up all the time
            super().handle_error(request, client_address)


@contextmanager
def in_thread(handler: Callable[..., Files]) -> Iterator[str]:
    """Gives the server's URL."""
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
