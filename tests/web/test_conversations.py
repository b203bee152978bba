import re

from playwright.async_api import expect

from support.cast import Cast, Gate, delegate, done
from support.http import json_response
from support.product import until
from support.ui import assert_accessible, ended, finished_run, press, readers


@readers("chinese-phone")
async def test_conversations_are_dated_searched_and_renamed_however_long(app, visit, t):
    await finished_run(app, "Coffee", "other")
    for n in range(25):
        await finished_run(app, f"Tea {n}", answer="Oolong." if n == 3 else "Green.")
    page = await visit(app, "#/c/s", **t.options)
    await expect(page.locator("h1")).to_have_text("Tea 0")
    await expect(page.locator("time").last).to_have_text(re.compile(r"20\d\d.*(UTC|GMT)"))
    await press(page, t("earlierRuns"))
    await expect(page.locator(".said")).to_have_text([f"Tea {n}" for n in range(25)])
    await press(page, t("rename"))
    await page.get_by_label(t("name"), exact=True).fill("Drinks")
    await press(page, t("save"))
    await expect(page.locator("h1")).to_have_text("Drinks")

    await t.open_menu(page)
    await expect(page.locator(".conversations h2")).to_have_text(t("today"))
    await page.get_by_role("link", name="Coffee").focus()
    await finished_run(app, "Milk", "third")
    await expect(page.locator(".entry")).to_have_text(["Milk", "Drinks", "Coffee"])
    await expect(page.get_by_role("link", name="Coffee")).to_be_focused()
    await page.get_by_label(t("searchConversations")).fill("oolong")
    await expect(page.locator(".entry")).to_have_text(["Drinks"])
    await assert_accessible(page)
    await page.set_viewport_size({"width": 844, "height": 390})
    await press(page, t("rename"))
    await expect(page.get_by_role("dialog")).to_be_visible()


@readers("chinese-desktop")
async def test_an_earlier_run_is_steered_when_tried_again_and_nothing_typed_is_lost(
    app, model, visit, t
):
    model.script = lambda chat: json_response({"error": {"message": "Bad key"}}, 401)
    await app.run("First", sessionId="s")
    await finished_run(app, "Second")
    page = await visit(app, "#/c/s", **t.options)
    cause = "不接受此密钥" if t.chinese else "did not accept the key"
    await expect(page.locator(".card.failure")).to_contain_text(cause)

    asking = Gate({"ask_human": {"question": "Which one?"}})
    both = [delegate("tools", "Find tea"), delegate("browser", "Find coffee")]
    model.script = Cast(planner=[both], worker=[asking, done()], browser=[asking, done()])
    await press(page, t("retry"))
    await expect(page.locator(".status").get_by_role("button", name=t("stop"))).to_be_visible()
    await until(asking.reached.is_set)
    asking.opened.set()
    boxes = page.get_by_label(t("yourAnswer"))
    await expect(boxes).to_have_count(2)
    await boxes.last.fill("The black one")
    await boxes.first.fill("The green one")
    await boxes.first.press("Enter")
    await expect(boxes).to_have_count(1)
    await expect(boxes).to_have_value("The black one")
    await boxes.press("Enter")
    await ended(page, t("status.completed"), runs=2)
    await expect(page.get_by_label(t("message"), exact=True)).to_be_focused()
    assert all(any(f"The {x} one" in chat.text for chat in model.chats) for x in ("black", "green"))

    await page.route("**/files", lambda route: route.abort())
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Item,Price\nTea,38\n"}
    await page.locator("input[type=file]").set_input_files(file)
    await page.get_by_label(t("message"), exact=True).fill("Third")
    await press(page, t("send"))
    await expect(page.get_by_text(t("heldBack"))).to_be_visible()
    await assert_accessible(page)
    assert len((await app.get("/api/v1/runs")).json()) == 2
    await page.unroute("**/files")
    await press(page, t("uploadAgain", name="a.csv"))
    await press(page, t("send"))
    await expect(page.locator(".request .chip")).to_have_text("a.csv")
