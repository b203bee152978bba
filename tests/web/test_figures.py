from playwright.async_api import expect

from handiwork.domain.events import AnswerDelta
from handiwork.domain.runs import Outcome, RunRequest
from handiwork.store.journal import Journal
from support.cast import Cast, collect, delegate, done, go
from support.ui import ask, assert_accessible, ended, press

PAGE = """<title>League</title><p>😀 The season drew 1,340 fans.<table><caption>Table</caption>
<tr><th>Team<th>Goals<th>Points<tr><td>City<td>91<td>91<tr><td>Arsenal<td>89<td>82</table>"""
ANSWER = """😀 City has **{{d1[1].Points}}** points, {{d1[1].Points - d1[2].Points}} ahead, before
{{'drew [1,340] fans'}} fans. Arsenal scored about 90 goals, and tickets cost $777."""


async def test_each_figure_shows_its_state_and_opens_its_own_receipt(app, model, site, visit):
    site.pages["/"] = PAGE
    browser = [go(site.url), collect("Table"), done()]
    model.script = Cast(planner=[delegate("browser", "Read")], browser=browser)
    page = await visit(app)
    await ask(page, "Read the table")
    await ended(page)
    model.script = Cast(summary=ANSWER)
    await ask(page, "Who leads?")
    await expect(page.locator(".figure[data-state=confirmed]")).to_have_text(["91", "9", "1,340"])
    await expect(page.locator(".figure[data-state=unchecked]")).to_have_text(["90"])
    await expect(page.locator(".figure[data-state=flagged]")).to_have_text(["$777"])
    await expect(page.locator(".tally")).to_have_text("3 figures confirmed1 flagged1 not checked")
    await assert_accessible(page)

    receipt = page.get_by_role("dialog")
    await press(page, "91")
    await expect(receipt.locator("blockquote mark")).to_be_visible()
    before = await receipt.locator("blockquote mark").evaluate("m => m.previousSibling.data")
    assert before.endswith("City | 91 | ")
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    await press(page, "9")
    await expect(receipt).to_contain_text("City · Points − Arsenal · Points")
    await expect(receipt.locator("table mark")).to_have_text(["91", "82"])
    await page.keyboard.press("Escape")
    await press(page, "1,340")
    await expect(receipt.locator("blockquote mark")).to_have_text("1,340")


async def test_a_stopped_runs_draft_is_labelled(app, visit):
    store = app.engine.store
    run = await store.runs.create(RunRequest(message="Long", session_id="s"))
    run, journal = await store.runs.begin(run.id), Journal(store, run.id)
    await journal.load(run.attempt)
    await journal.tell(AnswerDelta(step=1, content="Tea costs 38 and", offset=0))
    await store.runs.end(run, "cancelled", Outcome())
    page = await visit(app, "#/c/s")
    await expect(page.locator(".answer")).to_contain_text("Draft: the run stopped")
    await expect(page.locator(".answer .draft")).to_have_text("Tea costs 38 and")
