"""browser-use, in a process of its own that stays warm between errands."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol

from ..evaluate.servers import scratch
from ..evaluate.task import EvaluationError
from .installed import peer_python

OFFLINE = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_LOGGING_LEVEL": "result",
    "NO_PROXY": "127.0.0.1",
}


class Errand(Protocol):
    task: str
    max_steps: int


@asynccontextmanager
async def open_peer(model: str, browser: str) -> AsyncIterator[Callable[[Errand], Awaitable[str]]]:
    """Gives a function that runs an errand and returns the answer."""
    with scratch() as folder, (folder / "log").open("wb") as log:
        child = await asyncio.create_subprocess_exec(
            peer_python(),
            "-P",  # this folder's modules must not shadow the peer's
            Path(__file__).with_name("inside_peer.py"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            cwd=folder,
            env={**os.environ, **OFFLINE, "BROWSER_USE_CONFIG_DIR": str(folder)},
        )
        assert child.stdin and child.stdout
        jobs, answers = child.stdin, child.stdout

        async def run(errand: Errand) -> str:
            # With spare steps, it is not told that its budget is running out.
            job = {"task": errand.task, "max_steps": 2 * errand.max_steps}
            jobs.write(json.dumps({**job, "model": model, "browser": browser}).encode() + b"\n")
            if not (line := await answers.readline()):
                said = (folder / "log").read_text(encoding="utf-8", errors="replace")
                raise EvaluationError(f"browser-use failed: {said[-2000:]}")
            return json.loads(line)

        try:
            yield run
        finally:
            jobs.close()
            try:
                await asyncio.wait_for(child.wait(), 30)
            except TimeoutError:
                child.kill()
