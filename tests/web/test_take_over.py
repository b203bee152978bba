import re

from playwright.async_api import expect

from handiwork.tools.browser.environment import BrowserEnvironment
from support.cast import Cast, Gate, click, collect, done, fill, go
from support.product import until
from support.ui import assert_accessible, ended, members_only, press, readers, touch


async def test_a_person_signs_in_in_the_middle_of_a_collect_and_none_of_it_is_kept(
    app, model, site, visit, settings
):
    members_only(site)
    gather = collect("Members", "Next")
    asking = {"ask_human": {"question": "Please sign in."}}
    model.script = Cast(browser=[go(f"{site.url}/members"), gather, asking, gather, done("All.")])
    run_id = (await app.run("Get the points", "browser", sessionId="s")).run_id
    page = await visit(app, "#/c/s")
    await page.locator(".card").get_by_role("button", name="Take over").click()
    await expect(page.get_by_text("You have the browser")).to_be_visible()
    await assert_accessible(page)

    ime = await page.context.new_cdp_session(page)
    for password in ("wrong", "Hunter-2 xy"):
        await touch(page, 0.1)
        await ime.send(
            "Input.imeSetComposition", {"text": "zs", "selectionStart": 2, "selectionEnd": 2}
        )
        await ime.send("Input.insertText", {"text": "张三"})
        await page.keyboard.press("Tab")
        await page.keyboard.type(password)
        await page.keyboard.press("Backspace")
        posts = len(site.hits("/login"))
        await touch(page, 0.7)
        await until(lambda posts=posts: len(site.hits("/login")) > posts)
        tab = (await app.engine.services.live[run_id].toolkits["browser"].open("t1")).tabs.current
        await until(lambda tab=tab: tab.status == 403 or tab.url.endswith("/members"))
        await tab.page.wait_for_load_state()
    await expect(page.get_by_label("Address")).to_have_value(f"{site.url}/members")
    await press(page, "Hand back and continue")
    await ended(page)  # not "partly done": the failed sign-in was not the agent's

    assert [row[0] for row in (await app.dataset(run_id, "d2"))["rows"]] == [
        "Ann",
        "Bo",
        "Cy",
        "Di",
    ]
    assert "The user has worked in the browser" in model.chats[3].last
    kept = [path.read_bytes() for path in settings.home.rglob("*") if path.is_file()]
    kept += [chat.text.encode() for chat in model.chats]
    assert not any(typed.encode() in each for typed in ("Hunter", "张三") for each in kept)


async def test_past_steps_show_their_targets_and_taking_over_pauses_first(
    app, model, site, visit, monkeypatch
):
    pictures, take = [], BrowserEnvironment.picture

    async def watched(environment):
        pictures.append(await take(environment))
        return pictures[-1]

    monkeypatch.setattr(BrowserEnvironment, "picture", watched)
    site.pages["/"] = """<style>*{position:fixed;top:450px;box-sizing:border-box}</style>
    <input aria-label=City style=left:0;width:320px><button style=left:640px>Go</button>"""
    slow, last = Gate(fill("City", "Oslo")), Gate(click("Go"))
    model.script = Cast(browser=[go(site.url), slow, last])
    await app.begin("Look", "browser", sessionId="s")
    await until(slow.reached.is_set)
    page = await visit(app, "#/c/s")
    await expect(page.locator(".screen img")).to_have_attribute("src", re.compile("^blob:"))
    await until(lambda: any(pictures))
    slow.opened.set()
    await press(page, "Show the page at step 2")
    await expect(page.locator(".screen img")).to_have_attribute("src", re.compile("^content/"))
    await expect(page.locator(".target")).to_have_attribute(
        "style", re.compile("left: 0%; top: 50%; width: 25%")
    )

    await until(last.reached.is_set)
    await press(page, "Take over")
    await expect(page.get_by_text("once this step is over")).to_be_visible()
    await expect(page.locator(".keys")).to_be_hidden()
    last.opened.set()
    await press(page, "Hand back and continue")
    await ended(page)


@readers("english-desktop")
async def test_a_shown_password_is_in_no_picture_and_a_typed_answer_goes_with_handing_back(
    app, model, site, visit, monkeypatch, t
):
    pictures, take = [], BrowserEnvironment.picture

    async def watched(environment):
        pictures.append(await take(environment))
        return pictures[-1]

    monkeypatch.setattr(BrowserEnvironment, "picture", watched)
    site.pages["/"] = """<style>input,button{position:fixed;left:0;width:100%;height:40%}</style>
    <input id=word type=password aria-label=Password style=top:0>
    <button style=top:50% onclick="word.type='text';fetch('/shown')">Show"""
    site.pages["/next"] = "Welcome"
    leaving, ending = Gate(go(f"{site.url}/next")), Gate(done())
    asking = {"ask_human": {"question": "Please sign in."}}
    model.script = Cast(browser=[go(site.url), asking, leaving, ending])
    await app.run("Sign in", "browser", sessionId="s")
    page = await visit(app, "#/c/s", **t.options)
    await page.get_by_label(t("yourAnswer")).fill("Use my own account")
    await page.locator(".card").get_by_role("button", name=t("takeOver")).click()
    await touch(page, 0.2)
    await page.keyboard.type("Hunter-2")
    await touch(page, 0.7)
    await until(lambda: site.hits("/shown"))
    await page.get_by_role("tab", name=t("tab.files")).click()
    await expect(page.get_by_role("dialog")).to_contain_text(t("leaveBrowserAbout"))
    await press(page, t("cancel"))

    pictures.clear()
    await press(page, t("handBackAndGo"))
    for count, gate in enumerate((leaving, ending), 1):
        await until(lambda count=count: len(pictures) == count)
        gate.opened.set()
    assert [picture is not None for picture in pictures] == [False, True]
    assert "Use my own account" in model.chats[2].text
    assert not any("Hunter" in chat.text for chat in model.chats)
