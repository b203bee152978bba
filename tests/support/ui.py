"""Using the web UI as a person does, and sites for it to work on."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from playwright.async_api import expect

from handiwork.domain.catalogue import phrase_table
from handiwork.domain.runs import Outcome, RunRequest

from .cast import Cast, collect, delegate, done, go
from .http import Response

_AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"

PRICES = """<title>Tea shop</title><table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>38<tr><td>Coffee<td>45</table>"""
CHART = {"dataset": "d1", "title": "Prices", "kind": "bar", "x": "Item", "y": ["Price"]}


class Reader:
    """Someone with a language and a screen. Calling it gives the UI's words for a key."""

    def __init__(self, locale, width, height):
        self.chinese, self.on_phone = locale == "zh-CN", width < 760
        self.options = {"locale": locale, "viewport": {"width": width, "height": height}}

    def __call__(self, key, **values):
        phrase = phrase_table("ui")[key][self.chinese]
        return re.sub(r"\{(\w+)\|\w+\|(\w+)\}", r"\2", phrase).format(**values)

    async def open_menu(self, page):
        if self.on_phone:
            await press(page, self("menu"))


def readers(usual):
    """Run a test as `t`, the usual reader of these four. The others are for a thorough run."""
    everyone = {
        "english-desktop": Reader("en-GB", 1440, 900),
        "english-phone": Reader("en-GB", 390, 844),
        "chinese-desktop": Reader("zh-CN", 1440, 900),
        "chinese-phone": Reader("zh-CN", 390, 844),
    }
    cases = [
        pytest.param(reader, id=name, marks=[] if name == usual else [pytest.mark.thorough])
        for name, reader in everyone.items()
    ]
    return pytest.mark.parametrize("t", cases)


async def finished_run(app, message, session="s", status="completed", **outcome):
    runs = app.engine.store.runs
    run = await runs.create(RunRequest(message=message, session_id=session))
    return await runs.end(run, status, Outcome(**outcome))


def chart_errand(site, gather=None, **parts):
    """A model that collects the shop's prices and charts them."""
    site.pages["/"] = PRICES
    return Cast(
        **{
            "planner": [delegate("browser", "Get the prices"), delegate("chart", "Chart them")],
            "browser": [go(site.url), gather or collect("Prices"), done("Collected.")],
            "ChartSpec": CHART,
            "summary": "**Coffee** costs 45, and it took 2 tries.",
            **parts,
        }
    )


def members_only(site):
    """A table whose second page is behind a login. The form's parts lie at known places."""
    login = """<meta charset=utf-8><title>Sign in</title>
    <style>input,button{position:fixed;left:0;width:100%;height:20%}</style>
    <form method=post action=/login><input name=user aria-label=User style=top:0>
    <input name=password type=password aria-label=Password style=top:30%>
    <button style=top:60%>Sign in</button></form>"""
    head = "<table><caption>Members</caption><tr><th>Name<th>Points"

    def members(request):
        if request.query.get("page") != "2":
            return f"{head}<tr><td>Ann<td>11<tr><td>Bo<td>12</table><a href=?page=2>Next</a>"
        if "member=yes" in request.headers.get("cookie", ""):
            return f"{head}<tr><td>Cy<td>13<tr><td>Di<td>14</table>"
        return Response("", 303, {"Location": "/login"})

    def sign_in(request):
        if request.method == "GET":
            return login
        if dict(parse_qsl(request.body.decode())) != {"user": "张三", "password": "Hunter-2 x"}:
            return Response(login, 403)
        return Response("", 303, {"Location": "/members", "Set-Cookie": "member=yes"})

    site.pages.update({"/members": members, "/login": sign_in})


async def ask(page, message):
    await page.get_by_label("Message").fill(message)
    await page.get_by_label("Message").press("Enter")


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).last.click()


async def touch(page, height):
    """Click the remote page, so far down it."""
    keys = page.locator(".keys")
    box = await keys.bounding_box()
    await keys.click(position={"x": box["width"] / 2, "y": box["height"] * height})


async def ended(page, status="Completed", runs=1):
    await expect(page.locator(".end .badge", has_text=status)).to_have_count(runs)


async def assert_accessible(page):
    """No serious or critical violation, by axe-core. Artifacts have tests of their own."""
    if not _AXE.exists():
        pytest.skip("axe-core is not installed: run `npm install`")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(_AXE.read_text(encoding="utf-8"))
    found = await page.evaluate("axe.run({iframes: false, resultTypes: ['violations']})")
    serious = [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in found["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not serious, serious
    too_wide = "all => all.some(one => one.scrollWidth > one.clientWidth)"
    assert not await page.eval_on_selector_all(".scroller, dialog", too_wide)
