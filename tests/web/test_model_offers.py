import threading

import pytest
from playwright.async_api import expect

from support.gguf import publish, tiny_model
from support.ui import assert_accessible, press

UNSET = {"base_url": None, "api_key": None, "model": None}


@pytest.mark.thorough
async def test_the_first_page_offers_a_key_that_the_server_has(serve, visit):
    page = await visit(await serve(**UNSET, deepseek_api_key="sk-found"))
    await expect(page.get_by_text("found it in DEEPSEEK_API_KEY")).to_be_visible()
    await assert_accessible(page)
    await press(page, "Use DeepSeek")
    await expect(page.locator(".composer")).to_be_visible()


async def test_the_first_page_downloads_a_local_model_and_shows_how_far_it_is(serve, visit, site):
    repository, name = "unsloth/Qwen3-4B-Instruct-2507-GGUF", "m-Q4_K_M.gguf"
    publish(site, repository, {name: tiny_model()})
    path, seen = f"/{repository}/resolve/main/{name}", threading.Event()
    file = site.pages[path]
    site.pages[path] = lambda request: (request.method == "HEAD" or seen.wait()) and file
    app = await serve(**UNSET, hf_endpoint=site.url)
    page = await visit(app)
    try:
        await press(page, "Download and use")
        await expect(page.get_by_role("progressbar")).to_be_visible()
    finally:
        seen.set()
    await expect(page.locator(".home .notice")).to_have_count(0)
    assert (await app.get("/api/v1/settings")).json()["local"]["stage"] == "ready"
