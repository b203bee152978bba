"""What a second Temporal worker adds, with every process of the cluster on this machine."""

import asyncio
import shutil
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import Any

import httpx

from tests.support.cast import Cast, click
from tests.support.http import Site, free_port
from tests.support.model import ScriptedModel
from tests.support.postgres import postgres_programs, postgres_server
from tests.support.product import COMMAND, ServerProcess, environment, until

from .bench import PAGE, SETTINGS, Bench

_CLICKS = 3
_THINKING_SECONDS = (0, 1)


def _start(stack: AsyncExitStack, *command: str, env: dict[str, str] | None = None) -> None:
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    stack.callback(process.wait, 60)
    stack.callback(process.terminate)


async def _answers(port: int) -> None:
    async def is_up() -> bool:
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            try:
                return (await client.get(f"http://127.0.0.1:{port}/healthz")).is_success
            except httpx.TransportError:
                return False

    await until(is_up)


async def _batch(bench: Bench, runs: int, thinking: float, clicks: int = _CLICKS) -> float:
    """Start the runs at once, and return the seconds until the last has completed."""
    cast = Cast(browser=bench.script(*[click("Count")] * clicks))

    def reply(chat: Any) -> Any:
        time.sleep(thinking)
        return cast(chat)

    bench.model.script, began = reply, time.monotonic()
    await asyncio.gather(*(bench.run() for _ in range(runs)))
    return time.monotonic() - began


async def workers(slots: int) -> bool:
    """Each worker takes `slots` runs at a time, and a batch has twice as many."""
    temporal, postgres = shutil.which("temporal"), postgres_programs()
    if not (temporal and postgres):
        print("workers: this needs PostgreSQL's programs, and `temporal` on PATH")
        return False
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(closing(ScriptedModel()))
        site = stack.enter_context(closing(Site({"/": PAGE})))
        address = ["--ip", "127.0.0.1", "--port", str(port := free_port())]
        _start(stack, temporal, "server", "start-dev", "--headless", "--log-level=never", *address)
        shared = {
            "temporal_address": f"127.0.0.1:{port}",
            "database_url": stack.enter_context(postgres_server(postgres)),
            "file_storage": "database",
            "secret_key": "shared",
            "max_concurrent_runs": slots,
            **SETTINGS,
        }
        check = [temporal, "workflow", "count", "--address", shared["temporal_address"]]
        await until(lambda: subprocess.run(check, capture_output=True).returncode == 0)
        server = ServerProcess(environment(model, home=home / "server", **shared))
        stack.callback(server.stop)
        stack.push_async_callback(server.client.aclose)
        await server.start()
        bench, seconds = Bench(server, model, site, home), []
        for count in (1, 2):
            env, port = environment(model, home=home / str(count), **shared), free_port()
            _start(stack, COMMAND, "worker", "--port", str(port), env=env)
            await _answers(port)
            await _batch(bench, count * slots, 1, clicks=0)  # Each worker starts its browser.
            seconds.append([await _batch(bench, 2 * slots, each) for each in _THINKING_SECONDS])
    print(f"workers: {2 * slots} browser runs of {_CLICKS + 2} steps, {slots} at a time in each")
    for thinking, one, two in zip(_THINKING_SECONDS, *seconds, strict=True):
        print(
            f"  a model that takes {thinking} s: {one:.1f} s with one worker, "
            f"{two:.1f} s with two, so ×{one / two:.2f} the runs a minute"
        )
    return True
