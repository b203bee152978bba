import re
from pathlib import Path

from playwright.async_api import expect

from handiwork.api import ui
from handiwork.domain.catalogue import phrase_table
from handiwork.nodes.traits import built_in_actions
from support.cast import Cast
from support.http import json_response
from support.ui import ask, assert_accessible, chart_errand, ended, press

WEB = Path(ui.__file__).with_name("web")


async def test_a_first_run_tests_and_saves_a_model_and_then_works(serve, model, visit):
    page = await visit(await serve(base_url=None, api_key=None, model=None))
    await page.get_by_label("Another service").check()
    await page.get_by_label("Base URL").fill(model.base_url.removeprefix("http://"))
    await page.get_by_label("Model", exact=True).fill("scripted")
    await page.get_by_label("API key").fill("sk-first-run-1")
    model.script = lambda chat: json_response({"error": {"message": "Bad key"}}, 401)
    await press(page, "Test the connection")
    await expect(page.locator(".notice.bad")).to_contain_text(re.compile("Bad key.*“API key”"))
    await assert_accessible(page)
    model.script = Cast(Check={"ok": True}, summary="Hello there.")
    await press(page, "Test the connection")
    await expect(page.locator(".notice.good")).to_contain_text("It works")
    await page.get_by_label("API key").fill("sk-first-run-2")
    await expect(page.locator(".notice.good")).to_have_count(0)
    await page.get_by_text("Context size and prices").click()
    await page.get_by_label("Price per million in").fill("2")
    await press(page, "Save")
    await expect(page.locator(".notice.bad")).to_contain_text("Give both prices")
    await page.get_by_label("Price per million in").clear()
    await press(page, "Save")
    await ask(page, "Hello")
    await ended(page)
    await expect(page.locator(".answer")).to_have_text("Hello there.")
    assert model.requests[-1].headers["authorization"] == "Bearer sk-first-run-2"


async def test_servers_secrets_and_location_are_managed_in_chinese(app, visit, site):
    page = await visit(app, "#/settings", locale="zh-CN", color_scheme="dark")
    await expect(page.locator(".notice.warn")).to_contain_text("HANDIWORK_BASE_URL")
    await assert_accessible(page)

    async def add(section, fields, listed):
        await page.get_by_role("link", name=section).click()
        await expect(page.locator(".sections [aria-current]")).to_have_text(section)
        for label, value in fields.items():
            await page.get_by_label(label, exact=True).fill(value)
        await press(page, "添加")
        await expect(page.locator(".rows")).to_contain_text(listed)
        await assert_accessible(page)

    async def add_again(fields, kept, replaced):
        for label, value in fields.items():
            await page.get_by_label(label, exact=True).fill(value)
        for answer, listed in (("取消", kept), ("替换", replaced)):
            await press(page, "添加")
            await press(page, answer)
            await expect(page.locator(".rows")).to_contain_text(listed)

    await add(
        "MCP 服务", {"名称": "my maps", "地址": f"{site.url}/mcp?key=abc"}, "my_maps127.0.0.1"
    )
    await add_again({"名称": "my_maps", "地址": "b.example/mcp"}, "127.0.0.1", "b.example")
    await page.get_by_label("名称").fill("地图?")
    await page.get_by_label("地址").fill("b.example")
    await press(page, "添加")
    await expect(page.locator(".notice.bad")).to_contain_text("MCP 服务：最多 64 个字符")
    await add(
        "密码", {"名称": "shop", "仅用于此网站": "a.example", "内容": "hunter-2"}, "{{secret:shop}}"
    )
    again = {"名称": "shop", "仅用于此网站": "b.example", "内容": "hunter-3"}
    await add_again(again, "a.example", "b.example")
    await press(page, "删除“shop”")
    await press(page, "删除")
    await expect(page.locator(".rows")).to_have_count(0)
    await page.get_by_role("link", name="位置").click()
    await page.get_by_label("你所在的城市或地址").fill("杭州")
    async with page.expect_response("**/settings"):
        await press(page, "保存")
    assert app.engine.services.settings.location == "杭州"

    await press(page, "切换浅色或深色")
    await press(page, "English")
    await expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    await expect(page.locator("html")).to_have_attribute("data-theme", "light")


async def test_signing_in_opens_the_ui_and_its_artifacts_and_signing_out_closes_them(
    serve, model, site, visit
):
    app = await serve(token="open-sesame-1")
    app.headers["Authorization"] = "Bearer open-sesame-1"
    model.script = chart_errand(site)
    await app.run("Chart the prices", sessionId="s")
    page = await visit(app, "#/c/s")
    await page.get_by_label("Access token").fill("wrong")
    await press(page, "Sign in")
    await expect(page.get_by_text("That is not this server's token.")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_label("Access token").fill("open-sesame-1")
    await press(page, "Sign in")
    await expect(page.frame_locator("iframe").get_by_role("heading", name="Prices")).to_be_visible()
    assert await page.evaluate("document.cookie + JSON.stringify(localStorage)") == "{}"
    chart = await page.locator("iframe").get_attribute("src")
    other = await page.context.new_page()
    await other.goto("/")
    for window in (page, other):
        await window.get_by_label("Message").fill("a private draft")
    await press(page, "Sign out")
    for window in (page, other):
        await expect(window.get_by_label("Access token")).to_be_visible()
        assert await window.evaluate("sessionStorage.length") == 0
    reopen = "url => fetch(url, {cache: 'force-cache'}).then(reply => reply.status)"
    assert await page.evaluate(reopen, chart) == 401


def test_every_phrase_that_is_used_exists_and_every_other_is_gone():
    words = phrase_table("ui")
    source = "".join(path.read_text(encoding="utf-8") for path in WEB.rglob("*.js"))
    assert set(re.findall(r'\bt\("([^"]+)"', source)) <= words.keys()
    assert [key for key in words if "." not in key and f'"{key}"' not in source] == []


def test_every_built_in_action_has_words():
    names = {*built_in_actions("browser"), *built_in_actions("tools")}
    assert {name for name in names if f"action.{name}" not in phrase_table("ui")} == set()
