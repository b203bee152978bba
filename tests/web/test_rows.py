import threading

from playwright.async_api import expect

from support.rows import Club
from support.ui import assert_accessible, ended, press


async def test_a_job_is_approved_watched_and_retried(app, model, site, visit, monkeypatch):
    monkeypatch.setattr("handiwork.nodes.rows.approving._MOST_ROWS_SHOWN", 3)
    club, gate = Club(site, 5), threading.Event()
    club.refused = {"Guest 004"}
    club.on_post = lambda: len(club.posts) == 4 and gate.wait(120)
    job = club.job(app, model)
    await job.run()
    await job.answer(approve=True)
    page = await visit(app, "#/c/s")
    await expect(page.locator(".card.asking")).to_contain_text("Phone → Phone")
    await expect(page.locator(".rows-to-approve tbody tr")).to_have_count(3)
    await expect(page.locator(".card.asking")).to_contain_text("Your approval covers all 4.")
    assert "all 4 rows, also those not listed" in (await job.questions())[0]["text"]
    await assert_accessible(page)
    await press(page, "Open the whole table")
    await expect(page.locator(".grid tbody tr")).to_have_count(5)

    await press(page, "Approve")
    await press(page, "See the rows")
    await expect(page.locator(".rows-progress")).to_contain_text("of 5 rows done")
    # Progress is coalesced, so any of the three rows before the held one may be the last shown.
    await expect(page.locator(".grid tbody tr").nth(3)).to_have_count(0)
    await expect(page.locator(".grid tbody tr").first).to_contain_text("done", ignore_case=True)
    gate.set()
    await ended(page, "Partly done")
    await expect(page.locator(".rows-progress")).to_contain_text("4 of 5 rows done, 1 failed")
    await expect(page.locator(".grid tbody tr")).to_have_count(5)

    club.refused.clear()
    await press(page, "Retry the failed rows")
    await press(page, "Approve")
    await ended(page)
    assert [post["name"] for post in club.posts[5:]] == ["Guest 004"]
