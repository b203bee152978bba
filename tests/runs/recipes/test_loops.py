"""A job for every row is saved as a loop, and replayed on other rows."""

import pytest

from support.cast import Cast, collect, delegate, go, step
from support.recipes import RECIPES, last_rows, put, reason, replay, report, save, switch_off
from support.rows import Catalogue, Club, for_each, key_of


async def replay_with(app, job):
    return await app.events(f"{RECIPES}/weather/replay", {"files": [await job.upload()]})


async def test_a_loop_reads_the_detail_pages_that_the_list_has_today(app, no_model, model, site):
    lamps, listed = Catalogue(site, 9), 7

    def listing(request):
        rows = (f"<tr><td>{row['Key']}<td>{row['Link']}" for row in lamps.rows[:listed])
        return f"<table><caption>Lamps</caption><tr><th>Key<th>Link{''.join(rows)}</table>"

    def browser(chat):
        if "«Lamp" not in chat.text:
            return [go(site.url), collect("Lamps")]
        return step(lamps.turn(chat, lamps.rows[int(key_of(chat).split()[1])]))

    site.pages["/"] = listing
    plan = [delegate("browser", "List them."), for_each("read ${Link}", ["Price", "Shade"])]
    model.script = Cast(planner=plan, browser=browser)
    saved = await save(app, await app.run("Get each lamp's price and shade."))
    assert (saved["recipe"]["format"], saved["needsModel"]) == (2, [])
    assert not any(row["Link"] in saved["text"] for row in lamps.rows)
    await put(app, saved["text"], replace=True)
    switch_off(model)
    listed = 9
    events = await replay(no_model)
    assert events.status == "completed"
    assert await last_rows(app, events, ["Price"]) == [[price] for price in lamps.prices]
    assert [change["added"] for change in report(events)["changes"]] == [2, 2]

    del site.pages["/lamp/3"]
    events = await replay(no_model)
    statuses = await last_rows(app, events, ["Status"])
    assert (events.status, statuses.count(["failed"])) == ("incomplete", 1)


async def test_what_the_model_teaches_a_loop_is_kept_as_a_repair(app, no_model, model, site):
    lamps = Catalogue(site, 7)
    job = lamps.job(app, model)
    await job.run()
    await save(app, job.events)
    page = lamps.page
    lamps.page = lambda n: page(n).replace("<dt>Price", "<dt>Cost", 1)
    events = await replay_with(app, job)
    assert (events.status, report(events)["offersVersion"]) == ("completed", True)
    await save(app, events, None)
    events = await replay_with(no_model, job)
    assert await last_rows(app, events, ["Price"]) == [[price] for price in lamps.prices]


async def test_a_loop_enters_the_new_files_rows_and_none_of_the_old(serve, model, site):
    app, club = await serve(approvals="never"), Club(site, 9)
    everyone, club.rows = club.rows, club.rows[:5]
    job = club.job(app, model)
    await job.run()
    await save(app, job.events)
    switch_off(model)
    job.rows = everyone[5:]
    events = await replay_with(app, job)
    assert (events.status, model.chats) == ("completed", [])
    assert sorted(post["name"] for post in club.posts) == [row["Key"] for row in everyone]


async def test_a_loop_that_was_never_learnt_needs_the_model(app, no_model, model, site):
    job = Catalogue(site, 1).job(app, model)
    await job.run()
    saved = await save(app, job.events)
    assert [each["action"] for each in saved["needsModel"]] == ["for_each"]
    events = await replay_with(no_model, job)
    assert (events.status, "needs a model" in reason(events)) == ("failed", True)
    assert (await app.resume(events.run_id)).status == "completed"


@pytest.mark.parametrize(
    ("errand", "needs_model"),
    [
        ("Enrol them.", False),
        pytest.param("Enrol them. How many?", True, marks=pytest.mark.thorough),
    ],
)
async def test_a_look_at_what_a_loop_entered_is_kept_only_if_the_user_asked(
    serve, model, site, errand, needs_model
):
    app, club = await serve(approvals="never"), Club(site, 3)
    job = club.job(app, model)
    job.plan(job.call, delegate("browser", "Count the members."))
    enrol = model.script.parts["browser"]
    model.script.parts["browser"] = lambda chat: (
        [go(f"{site.url}/find?name=x")] if "Count the members." in chat.text else enrol(chat)
    )
    saved = await save(app, await app.run(errand, files=[await job.upload()]))
    assert bool(saved["needsModel"]) == needs_model
