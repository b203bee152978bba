"""Handiwork as its users meet it: a command, a server process, or the same app in this process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import uvicorn

from handiwork.api.app import close_protocols, create_app
from handiwork.runs.opening import open_engine

from .http import free_port
from .shell import HEADLESS_SHELL

COMMAND = str(Path(sys.executable).with_name("handiwork"))
START = "/api/v1/agent/auto_agent"


def environment(model, /, **settings):
    """For a child process. HANDIWORK_HOME is the test's own already."""
    given = {
        "base_url": model.base_url,
        "api_key": "test",
        "model": "scripted",
        "allow_hosts": "127.0.0.1",
        "search_engines": "searxng",
        "browser_path": HEADLESS_SHELL or "",
        **settings,
    }
    return {**os.environ, **{f"HANDIWORK_{k.upper()}": str(v) for k, v in given.items()}}


async def until(condition, seconds=120):
    """Wait for a plain or async function to return something true."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "what the test waited for never happened"
        await asyncio.sleep(0.02)


class Events(list):
    @property
    def run_id(self):
        return self[0]["runId"]

    @property
    def status(self):
        return self[-1]["data"]["status"]

    @property
    def answer(self):
        return self.of("summary_overview")[-1]["content"]

    def of(self, sub_type):
        return [event for event in self if event["subType"] == sub_type]


class Client(httpx.AsyncClient):
    def __init__(self, port):
        # It speaks plain HTTP, and loading certificates is slow.
        url = f"http://127.0.0.1:{port}"
        super().__init__(base_url=url, timeout=120, trust_env=False, verify=False)

    async def events(self, path, body=None, headers=None, into=None):
        """`into` receives the events as they arrive."""
        events = Events() if into is None else into
        async with self.stream(
            "GET" if body is None else "POST", path, json=body, headers=headers
        ) as response:
            assert response.status_code == 200, await response.aread()
            async for line in response.aiter_lines():
                if line.startswith("data: "):
                    events.append(json.loads(line[6:]))
        return events

    async def run(self, message="Do the errand.", agent="auto", into=None, **fields):
        return await self.events(
            START, {"message": message, "aiAgentId": agent, **fields}, into=into
        )

    async def begin(self, message="Do the errand.", agent="auto", **fields):
        """Start a run and hang up. Returns its id."""
        body = {"message": message, "aiAgentId": agent, **fields}
        async with self.stream("POST", START, json=body) as response:
            assert response.status_code == 200, await response.aread()
            return response.headers["X-Run-Id"]

    async def follow(self, run_id, after=0):
        return await self.events(
            f"/api/v1/runs/{run_id}/events", headers={"Last-Event-ID": str(after)}
        )

    async def resume(self, run_id, **body):
        return await self.events(f"/api/v1/runs/{run_id}/resume", body)

    async def detail(self, run_id):
        return (await self.get(f"/api/v1/runs/{run_id}")).raise_for_status().json()

    async def dataset(self, run_id, dataset_id):
        return (
            (await self.get(f"/api/v1/runs/{run_id}/datasets/{dataset_id}"))
            .raise_for_status()
            .json()
        )


class ServerProcess:
    """`handiwork serve`, which can be killed and started again on the same home and port."""

    def __init__(self, env):
        self.env, self.port, self.process = env, free_port(), None
        self.client = Client(self.port)

    async def start(self):
        arguments = [COMMAND, "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(arguments, env=self.env, start_new_session=True)
        await until(self._is_up)
        return self.client

    @property
    def pid(self):
        assert self.process, "it has not been started"
        return self.process.pid

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(60)

    async def _is_up(self):
        assert self.process.poll() is None, "the server ended"
        try:
            return (await self.client.get("/healthz")).is_success
        except httpx.TransportError:
            return False


@asynccontextmanager
async def serving(settings, chromium):
    """The real app on a real socket, without the cost of a new process and a new browser."""
    settings = settings.model_copy(update={"port": free_port()})
    async with open_engine(settings) as engine, Client(settings.port) as client:
        own, engine.services.chromium = engine.services.chromium, chromium
        config = uvicorn.Config(
            create_app(engine),
            port=settings.port,
            log_config=None,
            lifespan="off",
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(config)
        # `serve` would take over this process's signals.
        task = asyncio.create_task(server._serve())
        await until(lambda: server.started)
        client.engine, client.asgi = engine, config.app
        try:
            yield client
        finally:
            await engine.stop()
            await close_protocols(config.app)
            server.should_exit = True
            await task
            engine.services.chromium = own
