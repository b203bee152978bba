"""Real `handiwork` processes that start at once: each is forked with its imports already done."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from .product import ServerProcess, environment, until

_PRELOADED = [
    "handiwork.api.running",
    "handiwork.api.server",
    "handiwork.cli.main",
    "handiwork.llm.connection",
    "handiwork.runs.temporal.worker",
    "handiwork.store.postgres",
    "openai.resources.chat",
    __name__,
]


def _command(env, folder, arguments, outputs):
    from handiwork.cli.main import main

    gc.freeze()  # or each collection would copy the pages that it shares with its parent
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["handiwork", *arguments]
    main()


class Forked:
    """As much of `subprocess.Popen` as the tests need."""

    def __init__(self, env, *arguments, outputs=()):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        self._process = context.Process(target=_command, args=(env, Path.cwd(), arguments, outputs))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, seconds):
        self._process.join(seconds)
        assert self.poll() is not None, "the process did not end"
        return self.poll()

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)


def command(env, *arguments):
    """Like `subprocess.run`, with the output captured."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("out", "err")]
        code = Forked(env, *arguments, outputs=outputs).wait(180)
        texts = (path.read_text(encoding="utf-8") for path in outputs)
        return subprocess.CompletedProcess(arguments, code, *texts)


class ForkedServer(ServerProcess):
    async def start(self):
        self.process = Forked(self.env, "serve", "--port", str(self.port))
        await until(self._is_up)
        return self.client

    async def crash(self):
        """`kill -9`, then start again."""
        self.stop(signal.SIGKILL)
        return await self.start()


@asynccontextmanager
async def forked_server(model, **settings):
    server = ForkedServer(environment(model, **settings))
    try:
        await server.start()
        yield server
    finally:
        await server.client.aclose()
        server.stop()


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found
