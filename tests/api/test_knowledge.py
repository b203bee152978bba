import httpx
import pytest
from fastapi import FastAPI

from handiwork.api import knowledge
from handiwork.api.errors import handle_errors
from handiwork.domain.profiles import Profile
from handiwork.runs.home import Home


@pytest.fixture
async def client(store, settings):
    app = FastAPI()
    app.state.engine = Home(settings, store)
    app.include_router(knowledge.router)
    handle_errors(app)
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost/api/v1") as client:
        yield client


async def test_a_document_is_added_listed_found_and_removed(client):
    file = {"file": ("C:\\文档\\休假.md", "年假有十五天。".encode())}
    added = await client.post("/knowledge/人事/documents", files=file)
    document = added.json()["document"]
    assert (added.status_code, document["name"]) == (201, "休假.md")
    assert (await client.get("/knowledge/人事/documents")).json() == [document]
    bases = (await client.get("/knowledge")).json()
    assert bases == [{"name": "人事", "documents": 1, "passages": 1}]

    found = await client.get("/knowledge/人事/search", params={"query": "年假"})
    assert found.json()["passages"][0]["text"] == "年假有十五天。"

    assert (await client.delete("/knowledge/人事/documents/休假.md")).status_code == 204
    assert (await client.get("/knowledge/人事/search?query=x")).status_code == 404


async def test_bad_input_names_its_field(client):
    for base, data, field in (("hr", b"%PDF-broken", "file"), ("h*r", b"text", "base")):
        refused = await client.post(f"/knowledge/{base}/documents", files={"file": ("a", data)})
        assert (refused.status_code, refused.json()["field"]) == (422, field)
    assert (await client.delete("/knowledge/hr/documents/a")).status_code == 404


async def test_a_base_is_shared_when_it_is_made_and_forgotten_with_its_last_document(
    client, store, settings
):
    agents = Home(settings, store).agents
    own = Profile(id="own", settings={"api_key": "sk-its-own-1"}, knowledge=["kept"])
    await agents.put(own, settings, from_file=False)

    async def add(base, **params):
        file = {"file": ("a.md", b"Tea is hot.")}
        return await client.post(f"/knowledge/{base}/documents", files=file, params=params)

    async def bases():
        return {name: agent.knowledge for name, agent in (await agents.all()).items()}

    await add("hr"), await add("kept"), await add("apart", share=False)
    await client.delete("/knowledge/hr/agents/tools")
    await client.put("/knowledge/hr/agents/own")
    assert [(await add("hr", replace=each)).status_code for each in (False, True)] == [409, 201]
    assert await bases() == {"auto": ["hr"], "browser": ["hr"], "tools": [], "own": ["kept", "hr"]}
    await client.delete("/knowledge/hr/documents/a.md")
    assert await bases() == {"auto": [], "browser": [], "tools": [], "own": ["kept"]}
    assert await agents.get("own") == own
