from playwright.async_api import expect

from support.ui import assert_accessible, press, readers

RECIPE = """format: 1
name: prices
errand: Get the prices
tasks:
- agent: browser
  goal: Get the prices
  steps:
  - {do: go_to_url, with: {url: "SITE"}}
  - do: collect
    find: {element: {role: table, name: Prices}}
    makes: {d1: {columns: {Item: text, Price: number}}}
"""


@readers("chinese-phone")
async def test_a_schedule_is_edited_followed_and_warned_of_when_its_recipe_goes(
    app, site, visit, t
):
    def prices(base):
        rows = "".join(f"<tr><td>Tea {name}<td>{base + n}" for n, name in enumerate("ABCDEFGH"))
        site.pages["/"] = f"<table><caption>Prices</caption><tr><th>Item<th>Price{rows}</table>"

    await app.post("/api/v1/recipes/import", json={"text": RECIPE.replace("SITE", site.url)})
    hook = {"url": f"{site.url}/hook?key=kept"}
    terms = {"recipe": "prices", "cron": "30 8 * * 1-5", "timeZone": "UTC", "webhook": hook}
    made = (await app.post("/api/v1/schedules", json={**terms, "name": "Daily"})).json()
    route = f"/api/v1/schedules/{made['id']}"
    page = await visit(app, "#/schedules", **t.options)
    await expect(page.locator(".rows")).to_contain_text(t("times.weekdays", time="08:30"))
    await press(page, t("editNamed", name="Daily"))
    await page.get_by_label(t("repeat"), exact=True).select_option("monthly")
    await page.get_by_label(t("dayOfMonth")).fill("15")
    await page.get_by_label(t("timeZone")).fill("asia/shanghai")
    await page.get_by_label(t("notify.change")).check()
    await assert_accessible(page)
    await press(page, t("save"))
    await expect(page.locator(".rows")).to_contain_text("(Asia/Shanghai) 30 8 15 * *")
    await expect(page.locator(".rows")).to_contain_text("GMT+8")

    await page.get_by_role("link", name=t("historyOf", name="Daily")).click()
    await expect(page.locator(".rows").last).to_contain_text(t("edited.timeZone"))
    for count, base in enumerate((10, 20), 1):
        prices(base)
        await app.follow((await app.post(f"{route}/run")).json()["id"])
        await app.engine.call_webhooks()
        await expect(page.locator(".rows").last.locator(".completed")).to_have_count(count)
    await expect(page.locator(".changes").first).to_contain_text("10 → 20")
    await expect(page.locator(".changes").first).to_contain_text(t("andMore", count=3))
    await expect(page.locator(".trend img")).not_to_have_js_property("naturalWidth", 0)
    await assert_accessible(page)

    await page.goto("/#/recipes")
    await press(page, t("deleteNamed", name="prices"))
    await expect(page.get_by_role("dialog")).to_contain_text(t("usedBySchedules", names="“Daily”"))
    await press(page, t("delete"))
    await expect(page.locator(".rows")).to_have_count(0)
    await page.goto("/#/schedules")
    await expect(page.locator(".notice.bad")).to_have_text(t("recipeGone", name="prices"))
    assert {hit.query["key"] for hit in site.hits("/hook")} == {"kept"}
