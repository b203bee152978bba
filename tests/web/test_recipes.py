from playwright.async_api import expect

from support.cast import Cast, click, collect, delegate, done, fill, go, step
from support.ui import CHART, assert_accessible, ended, press, readers


async def test_the_first_run_screen_leads_to_the_demos_chart_with_no_model(serve, visit):
    page = await visit(await serve(base_url=None, api_key=None, model=None, allow_hosts=[]))
    await press(page, "Run the demo")
    await ended(page)
    await expect(page.locator(".end")).to_contain_text("no model calls")
    await expect(page.frame_locator("iframe").locator(".role-mark path").first).to_be_attached()
    await expect(page.locator(".answer")).not_to_contain_text(".env")
    source = page.frame_locator("iframe").locator("a[href^=http]").first
    assert "Beijing" in await (await page.request.get(await source.get_attribute("href"))).text()
    await page.get_by_role("link", name="Connect a model").click()
    await expect(page.get_by_text("No model is connected yet.")).to_be_visible()


async def test_a_run_is_saved_replayed_repaired_and_scheduled(app, model, site, visit):
    form = "<form action=/prices><input name=city aria-label=City><button>{}</button></form>"
    prices = {"Oslo": 38, "Lima": 12}
    site.pages["/"] = form.format("Search")
    site.pages["/prices"] = lambda request: (
        "<table><caption>Prices</caption><tr><th>Item<th>Price"
        f"<tr><td>Tea<td>{prices[request.query['city']]}<tr><td>Coffee<td>45</table>"
    )
    model.script = Cast(
        planner=[delegate("browser", "Get the prices"), delegate("chart", "Chart them")],
        browser=[go(site.url), [fill("City", "Oslo"), click("Search")], collect("Prices"), done()],
        ChartSpec=CHART,
    )
    await app.run("Chart the prices in Oslo", sessionId="s")
    page = await visit(app, "#/c/s")
    await press(page, "Save as recipe")
    await page.get_by_label("Name", exact=True).fill("prices")
    await press(page, "Name a parameter")
    await page.get_by_label("Parameter", exact=True).fill("town")
    await page.get_by_label("Its value in your message").fill("Oslo")
    await assert_accessible(page)
    await press(page, "Save")

    async def replay(town):
        await page.get_by_role("link", name="Recipes").click()
        await press(page, "Replay")
        await page.get_by_label("town").fill(town)
        await press(page, "Replay")
        await ended(page)

    prices["Oslo"], calls = 41, len(model.chats)
    await replay("Oslo")
    await expect(page.locator(".answer")).to_contain_text("38 → 41")
    assert len(model.chats) == calls

    site.pages["/"] = form.format("Look up")
    model.script = Cast(
        browser=lambda chat: step(click("Look up")(chat) if "Look up" in chat.last else done())
    )
    await replay("Lima")
    await press(page, "Keep the repair")
    await expect(page.get_by_text("Saved as prices, version 2.")).to_be_visible()
    await page.reload()
    await expect(page.get_by_text("Saved as prices, version 2.")).to_be_visible()

    await page.get_by_role("link", name="Recipes").click()
    await press(page, "Schedule prices")
    await page.get_by_label("Repeat").select_option("weekly")
    await page.get_by_label("Time zone").fill("asia/shanghai")
    await assert_accessible(page)
    await press(page, "Save")
    await expect(page.locator(".rows")).to_contain_text("Every Monday 09:00 (Asia/Shanghai)")
    await press(page, "Pause “prices”")
    await expect(page.locator(".rows")).to_contain_text("Paused")
    await assert_accessible(page)
    [saved] = (await app.get("/api/v1/schedules")).json()
    assert (saved["cron"], saved["parameters"]) == ("0 9 * * MON", {"town": "Oslo"})
    await press(page, "Run now")
    await ended(page)


RECIPE = """format: 1
name: 茶价
errand: 查询今天绿茶的价格，并且整理成一张表格。
tasks:
- agent: browser
  goal: 打开商店的网页，找到绿茶的价格。
  steps:
  - {do: go_to_url, with: {url: "SITE"}}
  - {do: click_element, find: {element: {role: button, name: 价格}}}
"""


@readers("chinese-phone")
async def test_a_recipe_is_imported_mended_in_the_editor_and_tried_again(serve, site, visit, t):
    app = await serve(base_url=None, api_key=None, model=None)
    site.pages["/"] = "<button onclick=fetch('/pressed')>Look up</button>"
    content = RECIPE.replace("SITE", site.url).encode("gbk")
    page = await visit(app, "#/recipes", **t.options)
    file = {"name": "tea.yaml", "mimeType": "text/yaml", "buffer": content}
    await page.locator("input[type=file]").set_input_files(file)
    await expect(page.locator(".rows")).to_contain_text("查询今天绿茶的价格")
    await page.locator("input[type=file]").set_input_files(file)
    await page.get_by_label(t("newName")).fill("my prices")
    await press(page, t("importRenamed"))
    await expect(page.locator(".rows > li").first).to_contain_text("my-prices")

    await press(page, t("viewNamed", name="茶价"))
    await expect(page.locator(".recipe-steps")).to_contain_text(f"{t('role.button')} 价格")
    await press(page, t("editFile"))
    await page.get_by_label(t("recipeFile")).fill(RECIPE.replace("SITE", "${nothing}"))
    await press(page, t("save"))
    cause = "不是参数" if t.chinese else "is no parameter"
    await expect(page.get_by_role("dialog").locator(".notice.bad")).to_contain_text(cause)
    await press(page, t("close"))

    await press(page, t("replay"))
    await press(page, t("replay"))
    await expect(page.locator(".card.failure")).to_contain_text("找不到")
    await press(page, t("editRecipe"))
    await page.get_by_label(t("targetLabel")).fill("Look up")
    await assert_accessible(page)
    await press(page, t("save"))
    await expect(page.get_by_text(t("recipeSaved", name="茶价", version=2))).to_be_visible()
    await press(page, t("retry"))
    await ended(page, t("status.completed"))
    assert len(site.hits("/pressed")) == 1
