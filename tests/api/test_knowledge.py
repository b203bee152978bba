import httpx
import pytest
from fastapi import FastAPI

from handiwork.api import knowledge
from handiwork.api.errors import handle_errors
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
