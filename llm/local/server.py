"""This module starts, shares and stops the processes that serve local models."""

import asyncio
import json
import os
import pickle
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from ...domain.errors import ModelError
from .weights import HubModel

# The hub's Xet storage has hosts of its own, which a mirror does not stand in for.
_DEFAULT_VARIABLES = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_QUOTED_LOG_BYTES = 600


@dataclass(frozen=True)
class Launch:
    weights: Path | HubModel
    context_tokens: int

    def __str__(self) -> str:
        return self.weights.repository if isinstance(self.weights, HubModel) else str(self.weights)


@dataclass(frozen=True)
class Status:
    stage: Literal["loading", "downloading", "ready", "failed"]
    done: int = 0
    total: int = 0
    address: str = ""
    error: str = ""


def is_installed() -> bool:
    return all(map(find_spec, ("xllamacpp", "huggingface_hub")))


class LocalServer:
    """An instance stands for one process, from its start to its end."""

    def __init__(self, launch: Launch) -> None:
        self.key = secrets.token_urlsafe()
        self.status = Status("loading")
        self._launch = launch
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (`stop` closes it)
        started: Future[subprocess.Popen[bytes]] = Future()
        self._follower = threading.Thread(target=self._follow, args=(started,), daemon=True)
        self._follower.start()
        self._process = started.result()
        assert self._process.stdin
        with suppress(OSError):  # It has ended already, and `_follow` says why.
            self._process.stdin.write(pickle.dumps((launch, self.key)))

    async def address(self) -> str:
        """Wait until the model answers, for however long its download takes."""
        while self.status.stage in ("loading", "downloading"):  # noqa: ASYNC110 (set by a thread)
            await asyncio.sleep(0.05)
        if self.status.stage == "failed":
            raise ModelError(self.status.error)
        return self.status.address

    def stop(self) -> None:
        assert self._process.stdin
        with self._log, self._process:
            # On Windows the process is a launcher, and only the pipe reaches the server behind it.
            self._process.stdin.close()
            self._process.kill()
            self._follower.join()

    def _follow(self, started: Future[subprocess.Popen[bytes]]) -> None:
        """This thread starts the process, because Linux kills it when its parent thread ends."""
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=_DEFAULT_VARIABLES | dict(os.environ),
                bufsize=0,
            )
        except Exception as error:
            return started.set_exception(error)
        started.set_result(process)
        try:
            self._show(Status(**json.loads(line)) for line in process.stdout or ())
        finally:
            if self.status.stage != "failed":
                self.status = Status("failed", error=str(self._ending(process.wait())))

    def _show(self, statuses: Iterable[Status]) -> None:
        """Keep `status` current, and draw a download's progress on standard error."""
        from tqdm import tqdm

        with ExitStack() as drawing:
            bar = None
            for status in statuses:
                if status.stage != "downloading":
                    drawing.close()
                elif bar is None:
                    size = tqdm.format_sizeof(status.total, "B")
                    print(f"Downloading {self._launch} ({size}), once.", file=sys.stderr)
                    pause = 0.1 if sys.stderr.isatty() else 10
                    bar = tqdm(total=status.total, unit="B", unit_scale=True, mininterval=pause)
                    drawing.enter_context(bar)
                else:
                    bar.update(status.done - bar.n)
                self.status = status

    def _ending(self, code: int) -> ModelError:
        self._log.seek(0)
        log = self._log.read(_QUOTED_LOG_BYTES).decode(errors="replace")
        cause = " ".join(log.split()) or f"exit status {code}"
        return ModelError(
            f"llama.cpp could not run {self._launch} ({cause}). "
            "The file may be damaged, or too large for this computer's memory."
        )


_servers: dict[Launch, LocalServer] = {}
_users: dict[Launch, set[object]] = {}
_changing = threading.Lock()


def acquire(launch: Launch, user: object) -> LocalServer:
    """Return the one server that all users of a model share. One that has ended is replaced."""
    with _changing:
        _users.setdefault(launch, set()).add(user)
        if launch in _servers and _servers[launch].status.stage == "failed":
            _servers.pop(launch).stop()
        if launch not in _servers:
            _servers[launch] = LocalServer(launch)
        return _servers[launch]


def release(launch: Launch, user: object) -> None:
    """The server stops when its last user has gone."""
    with _changing:
        users = _users.get(launch, set())
        users.discard(user)
        if not users and launch in _servers:
            _servers.pop(launch).stop()


def status_of(launch: Launch) -> Status | None:
    server = _servers.get(launch)
    return server.status if server else None
