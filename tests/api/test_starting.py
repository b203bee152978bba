import asyncio
import subprocess
import sys

import httpx
import pytest
from starlette.responses import PlainTextResponse

from handiwork.api.starting import Starting
from handiwork.domain.errors import StorageError
from handiwork.runs.home import Home


@pytest.fixture
async def door_and_client():
    door = Starting()
    transport = httpx.ASGITransport(door)
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8091") as client:
        yield door, client


async def test_only_a_plain_health_check_is_answered_before_the_application(
    door_and_client, settings, store
):
    door, client = door_and_client
    async with door.checking(Home(settings, store)):
        held = asyncio.gather(
            client.get("/api/v1/runs"),
            client.get("/healthz", headers={"Host": "evil.example"}),
            client.get("/healthz", headers={"Origin": "https://other.example"}),
        )
        assert (await client.get("/healthz")).json() == {"status": "ok"}
    door.open(PlainTextResponse("the application"))
    assert {response.text for response in await held} == {"the application"}


async def test_failing_storage_is_never_called_healthy(door_and_client, settings, store):
    door, client = door_and_client

    class Full(Home):
        async def check_storage(self):
            door.give_up()
            raise StorageError("The disk is full.")

    async with door.checking(Full(settings, store)):
        assert (await client.get("/healthz")).status_code == 503


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("cli.main", {"pydantic", "sqlalchemy"}),
        ("api.server", {"langgraph", "playwright", "fastapi"}),
    ],
)
def test_slow_imports_wait(module, slow):
    code = f"import sys, handiwork.{module}; print({slow} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"
