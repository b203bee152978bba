import shutil
import signal
import subprocess
import uuid

import httpx
import pytest
from sqlalchemy import text

from support.forked import Forked
from support.http import free_port
from support.postgres import new_database
from support.product import environment, until

TABLES = [
    "checkpoints",
    "checkpoint_writes",
    "journal_entries",
    "events",
    "usage",
    "snapshots",
    "datasets",
    "files",
    "vault",
]


@pytest.fixture(scope="session")
async def temporal():
    """A client of a real Temporal server."""
    if not (program := shutil.which("temporal")):
        pytest.skip("Temporal's `temporal` program is not on PATH (conda-forge: temporalio-cli)")
    from temporalio.client import Client

    port = free_port()
    options = f"--headless --ip 127.0.0.1 --port {port} --log-level never".split()
    server = subprocess.Popen([program, "server", "start-dev", *options], stdout=subprocess.DEVNULL)

    async def ready():
        assert server.poll() is None, "Temporal ended"
        try:
            client = await Client.connect(f"127.0.0.1:{port}")
            await client.count_workflows()
        except Exception:
            return None
        return client

    try:
        yield await until(ready)
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def cluster(temporal, postgres, clean_environment, monkeypatch):
    """Points this process and its children at one database and one task queue."""
    for name, value in {
        "TEMPORAL_ADDRESS": temporal.service_client.config.target_host,
        "TEMPORAL_TASK_QUEUE": uuid.uuid4().hex,
        "DATABASE_URL": new_database(postgres),
        "FILE_STORAGE": "database",
        "SECRET_KEY": "shared",
    }.items():
        monkeypatch.setenv(f"HANDIWORK_{name}", value)


@pytest.fixture
def contents():
    """`await contents(app)` gives every row that a run can write."""
    return lambda app: app.engine.store.database.read(
        lambda c: {t: sorted(c.scalars(text(f"SELECT t::text FROM {t} t"))) for t in TABLES}
    )


class Worker(Forked):
    async def metric(self, name):
        """None until it is up."""
        assert self.poll() is None, "the worker ended"
        async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
            try:
                text = (await client.get(f"http://127.0.0.1:{self.port}/metrics")).text
            except httpx.TransportError:
                return None
        found = dict(line.rsplit(" ", 1) for line in text.splitlines())
        return float(found.get(name, 0))

    async def is_up(self):
        return await self.metric("handiwork_runs_held") is not None

    async def reaches(self, name, value):
        async def reached():
            return await self.metric(name) == value

        await until(reached)


@pytest.fixture
def workers(cluster, model, tmp_path):
    """`await workers(n, **settings)` starts processes, each with a home of its own."""
    started = []

    async def start(count, **settings):
        for _ in range(count):
            env = environment(model, home=tmp_path / f"worker-{len(started)}", **settings)
            port = free_port()
            started.append(Worker(env, "worker", "--port", str(port)))
            started[-1].port = port
        for worker in started[-count:]:
            await until(worker.is_up)
        return started[-count:]

    yield start
    for worker in started:
        worker.send_signal(signal.SIGKILL)
        worker.wait(60)
