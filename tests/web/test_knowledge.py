from playwright.async_api import expect

from support.cast import Cast, done
from support.ui import assert_accessible, press, readers


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


@readers("chinese-phone")
async def test_a_document_is_added_searched_read_replaced_and_deleted(app, model, visit, t):
    await app.put("/api/v1/agents/own", json={"id": "own", "settings": {"api_key": "sk-own-123"}})
    page = await visit(app, "#/settings/knowledge", **t.options)
    base, picker = page.get_by_label(t("base"), exact=True), page.get_by_label(t("documents"))

    async def add(*files):
        await picker.set_input_files(files)
        await press(page, t("add"))

    await base.fill("tea notes")
    await add(file("bad.pdf", "%PDF-broken"))
    await expect(page.locator(".notice.bad")).to_contain_text("已损坏" if t.chinese else "damaged")
    await expect(base).to_have_value("tea notes")
    lines = [f"Line {n} is about green tea." for n in range(200)]
    await add(file("tea.md", "\n".join([*lines, "Oolong takes five minutes."])))
    await expect(page.locator(".notice.good")).to_contain_text("tea.md")

    await page.get_by_label(t("searchNamed", name="tea notes")).fill("oolong")
    await press(page, t("search"))
    await expect(page.locator("blockquote")).to_contain_text("five minutes")
    await assert_accessible(page)
    await press(page, t("previewNamed", name="tea.md"))
    await expect(page.locator(".reading")).to_have_text(
        " ".join([*lines, "Oolong takes five minutes."])
    )
    await press(page, t("close"))

    model.script = Cast(browser=[{"search_knowledge": {"query": "oolong"}}, done()])
    await app.run("How long for oolong?", "browser")
    assert "five minutes" in model.chats[1].text
    async with page.expect_response(lambda response: response.request.method == "PUT"):
        await page.get_by_label("own", exact=True).check()
    assert (await app.get("/api/v1/agents/own")).json()["knowledge"] == ["tea notes"]

    await add(file("tea.md", "Only one line."))
    await press(page, t("cancel"))
    assert (await app.get("/api/v1/knowledge")).json()[0]["passages"] > 1
    await press(page, t("add"))
    await press(page, t("replace"))
    await expect(page.locator(".rows")).to_contain_text("1 个段落" if t.chinese else "1 passage ")
    await press(page, t("deleteNamed", name="tea.md"))
    await press(page, t("delete"))
    await expect(page.locator(".rows")).to_have_count(0)
    assert not any(agent["knowledge"] for agent in (await app.get("/api/v1/agents")).json())
