import json
import re
import signal
import threading
import time

from playwright.async_api import expect

from handiwork.domain.events import ActionEnded, StepDecided, TaskStarted
from handiwork.domain.runs import Outcome, RunRequest
from handiwork.store.journal import Journal
from support.cast import Cast, Gate, chats_of, click, collect, delegate, done, go, step
from support.http import Response, json_response
from support.product import until
from support.shop import orders, shop
from support.ui import ask, assert_accessible, chart_errand, ended, press


async def test_an_errand_is_followed_to_its_chart_through_a_reload(app, model, site, visit):
    gate = Gate(collect("Prices"))
    answer = "**Coffee** costs {{d1[2].Price}}, and it took 2 tries."
    model.script = chart_errand(site, gate, summary=answer)
    page = await visit(app)
    await ask(page, "Chart the prices")
    await expect(page.locator(".action.done")).to_have_count(1)
    await page.get_by_label("Message").fill("half a thought")

    await page.reload()
    await expect(page.locator(".action.done")).to_have_count(1)
    await expect(page.get_by_label("Message")).to_have_value("half a thought")
    await expect(page.locator(".screen img")).to_have_attribute("src", re.compile("^blob:"))
    await expect(page.get_by_label("Address")).to_have_value(f"{site.url}/")
    await expect(page.locator(".status")).to_contain_text(re.compile(r"Working: Browser.*tokens"))
    await assert_accessible(page)
    await page.get_by_role("tab", name="Graph").click()
    await expect(page.locator(".node.lit")).to_have_text(["browser", "think"])

    gate.opened.set()
    await ended(page)
    await expect(page.locator(".task.done:not([open]) .goal")).to_have_text(
        ["Get the prices", "Chart them"]
    )
    await expect(page.locator(".step")).to_have_count(4)
    await expect(page.locator(".action q")).to_have_text("Prices")
    await expect(page.locator(".verdict summary").first).to_contain_text("No model judged")
    await page.locator(".file button").click()
    chart = page.frame_locator("iframe")
    await expect(chart.locator(".mark-rect.role-mark path")).to_have_count(2)
    assert await page.frames[1].evaluate("origin") == "null"

    await expect(page.locator(".answer .figure")).to_have_text(["45", "2"])
    await press(page, "45")
    receipt = page.get_by_role("dialog")
    await expect(receipt.get_by_role("link", name="Tea shop")).to_have_attribute(
        "href", f"{site.url}/"
    )
    await expect(receipt.locator("blockquote")).to_contain_text("Coffee | 45")
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    await page.get_by_role("tab", name="Data").click()
    await page.get_by_role("button", name="Tea", exact=True).press("ArrowRight")
    await assert_accessible(page)
    await page.keyboard.press("Enter")
    await expect(receipt.locator("strong")).to_have_text("38")


async def test_after_a_killed_server_the_open_page_resumes_the_run(spawn, model, site, visit):
    gate = Gate(collect("Prices"))
    model.script = chart_errand(site, gate, planner=[delegate("browser", "Get the prices")])
    server = spawn(token="open-sesame-1")
    page = await visit(await server.start())
    await page.get_by_label("Access token").fill("open-sesame-1")
    await press(page, "Sign in")
    await ask(page, "Get the prices")
    await until(gate.reached.is_set)
    await expect(page.locator(".screen img")).to_have_attribute("src", re.compile("^blob:"))
    sockets = []
    page.on("websocket", lambda socket: sockets.append(time.monotonic()))
    server.stop(signal.SIGKILL)
    await expect(page.get_by_role("alert")).to_contain_text("Reconnecting")
    await until(lambda: len(sockets) >= 3)
    assert sockets[2] - sockets[0] > 2
    gate.opened.set()
    await server.start()
    await press(page, "Resume")
    await ended(page)
    await expect(page.locator(".step .number")).to_have_text(["1", "2", "3"])
    await expect(page.get_by_role("alert")).to_be_hidden()


async def test_an_approval_says_what_will_happen_and_only_its_button_gives_it(
    app, model, site, visit
):
    model.script = Cast(browser=shop(site))
    await app.run("Order tea", "browser", sessionId="s")
    page = await visit(app, "#/c/s", viewport={"width": 390, "height": 844}, color_scheme="dark")
    card = page.get_by_role("region", name="Approve this action?")
    await expect(card).to_contain_text("places an order")
    await expect(card).to_contain_text(f"Place order buttonSite{site.url}The form holdsItemtea")
    await assert_accessible(page)
    assert await page.evaluate("document.querySelector('.scroller').scrollWidth") <= 390
    await card.get_by_role("textbox").press("Enter")
    await ask(page, "yes")
    await expect(page.locator(".said.aside")).to_have_text("yes")
    assert orders(site) == []
    await press(page, "Approve")
    await ended(page)
    assert orders(site) == ["item=tea"]


async def test_a_forms_card_can_allow_it_for_the_rest_of_the_run(app, model, site, visit):
    site.pages["/"] = "<form method=post><button>Send</button></form>"
    model.script = Cast(browser=[go(site.url), click("Send"), click("Send")])
    await app.run("Send twice", "browser", sessionId="s")
    page = await visit(app, "#/c/s")
    await press(page, "Allow this form for the rest of the run")
    await ended(page)
    assert [hit.method for hit in site.hits("/")] == ["GET", "POST", "POST"]


async def test_html_and_script_from_a_page_a_model_or_a_user_stay_text(app, model, site, visit):
    nasty = "<img src=x onerror=window.pwned=1><script>window.pwned=1</script>"
    markdown = f"{nasty} [link](javascript:window.pwned=1) ![picture]({site.url}/pixel)"
    text = nasty.replace("<", "&lt;")
    site.pages["/"] = (
        f"<title>{text}</title><table><caption>Prices {text}</caption><tr><th>Item {text}<th>Price"
        f"<tr><td>{text}<td>38<tr><td>Coffee<td>45</table>"
    )
    cast = Cast(
        # With two addresses in the sub-task, code opens neither.
        planner=[delegate("browser", f"{markdown} {site.url}/")],
        browser=[go(site.url), collect("Prices"), {"ask_human": {"question": markdown}}],
        summary=markdown,
    )

    def script(chat):
        reply = cast(chat)
        return step(*reply["action"], thinking=markdown) if "action" in reply else reply

    model.script = script
    page = await visit(app)
    await ask(page, nasty)
    await expect(page.locator(".card")).to_contain_text(nasty)
    await page.get_by_label("Your answer").fill(nasty)
    await press(page, "Continue")
    await ended(page)
    await page.get_by_role("tab", name="Data").click()
    await page.locator(".grid td button").first.click()
    await expect(page.locator(".receipt blockquote mark")).to_have_text(nasty)
    for part in (".said", ".entry", ".strategy", ".goal", ".thought", ".answer", ".grid th"):
        await expect(page.locator(part).first).to_contain_text(nasty)
    active = "body script, [onerror], .thread img, [href^=javascript i]"
    assert (await page.locator(active).count(), site.hits("/pixel")) == (0, [])
    assert await page.evaluate("window.pwned") is None


async def test_a_run_is_paused_corrected_resumed_and_stopped(app, model, site, visit):
    site.pages["/"] = "<button>More</button>"
    first, second = Gate(go(site.url)), Gate(go(site.url))
    model.script = Cast(browser=[first, second])
    run_id = await app.begin("Look", "browser", sessionId="s")
    page = await visit(app, "#/c/s")
    await until(first.reached.is_set)
    await press(page, "Pause")
    await expect(page.locator(".status")).to_contain_text("Pausing")
    first.opened.set()
    await expect(page.locator(".status")).to_contain_text("Paused")
    await ask(page, "Use the green one")
    await until(second.reached.is_set)
    assert "Use the green one" in model.chats[-1].last
    await expect(page.locator(".step").last).to_have_text("Use the green one")
    await press(page, "Stop")
    await ended(page, "Stopped")
    second.opened.set()
    assert (await app.detail(run_id))["status"] == "cancelled"


async def test_a_conversation_takes_options_files_and_follow_ups_and_can_be_deleted(
    app, model, visit
):
    model.script = lambda chat: json_response({"error": {"message": "No credit"}}, 401)
    page = await visit(app)
    await page.get_by_role("button", name="Chart a forecast").click()
    box = page.get_by_label("Message")
    await expect(box).to_have_value(re.compile("forecast"))
    await assert_accessible(page)
    await page.get_by_label("Agent").select_option("tools")
    await page.get_by_label("Step limit").fill("7")
    file = {"name": "价格.csv", "mimeType": "text/csv", "buffer": b"Item,Price\nTea,38\n"}
    await page.locator("input[type=file]").set_input_files(file)
    await box.fill("ni hao")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        await box.dispatch_event("keydown", {"key": "Enter", **composing})
    await ask(page, "你好")
    await expect(page.get_by_role("region", name="The run failed")).to_contain_text("No credit")
    await assert_accessible(page)

    model.script = Cast(worker=[done("Tea is 38.")])
    await press(page, "Try again")
    await ended(page)
    assert all(t in chats_of(model, "worker")[-1].text for t in ("Step 1 of 7", "价格.csv"))
    await ask(page, "And again?")
    await ended(page, runs=2)
    await expect(page.locator(".said")).to_have_text(["你好", "And again?"])
    assert "Tea is 38." in chats_of(model, "worker")[-1].text
    await page.locator(".entry").hover()
    await press(page, "Delete “你好”")
    await press(page, "Delete")
    await expect(page.locator(".entry")).to_have_count(0)
    assert (await app.get("/api/v1/runs")).json() == []


async def test_the_answer_shows_while_it_is_still_being_written(app, model, visit):
    seen = threading.Event()

    def pieces():
        for text, reason in (
            ("**Tea** is a drink that many people like, ", None),
            ("hot.", "stop"),
        ):
            choice = {"index": 0, "delta": {"content": text}, "finish_reason": reason}
            yield f"data: {json.dumps({'choices': [choice]})}\n\n"
            seen.wait(120)

    model.script = Cast(summary=Response(pieces(), headers={"Content-Type": "text/event-stream"}))
    await app.begin("What is tea?", sessionId="s")
    page = await visit(app, "#/c/s")
    await expect(page.locator(".answer strong")).to_have_text("Tea")
    await expect(page.locator(".status")).to_contain_text("Writing the answer")
    seen.set()
    await expect(page.locator(".answer")).to_have_text("Tea is a drink that many people like, hot.")


async def test_of_two_thousand_events_only_those_in_view_are_laid_out(app, visit):
    store = app.engine.store
    run = await store.runs.create(RunRequest(message="Long", session_id="s"))
    run, journal = await store.runs.begin(run.id), Journal(store, run.id)
    await journal.load(run.attempt)
    notes = [TaskStarted(step=1, content="Go on", task="t1", agent="tools", max_step=1000)]
    for n in range(1, 1001):
        about = {"step": 1, "task": "t1", "task_step": n}
        notes += [
            StepDecided(content=f"**{n}**", actions=[{"name": "wait", "arguments": "{}"}], **about),
            ActionEnded(content=f"Result {n}", position=0, action="wait", error=False, **about),
        ]
    await journal.tell(*notes)
    await store.runs.end(run, "cancelled", Outcome())
    page = await visit(app, "#/c/s")
    await expect(page.get_by_text("1000", exact=True).last).to_be_in_viewport()
    await expect(page.get_by_text("Result 1000")).to_be_hidden()
    rendered = await page.eval_on_selector_all(
        ".action", "all => all.map(one => one.checkVisibility({contentVisibilityAuto: true}))"
    )
    assert (len(rendered), sum(rendered) < 200) == (1000, True)
