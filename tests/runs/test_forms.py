"""The approval level `forms`, and allowing one form for the rest of a run."""

from support.cast import Cast, click, fill, go

DESK = """<form method=post action=/people><input name=n aria-label=Name><button>Save</button>
<button name=op value=drop>Delete</button></form>
<form method=post action=/pets><input name=n aria-label=Pet><button>Submit</button></form>
<form method=post action=/><input name=q aria-label=Words><button>Search</button></form>
<a href=/?about>About</a>"""


def enter(name):
    return [fill("Name", name), click("Save")]


def approval(events):
    assert events.status == "waiting"
    return events.of("approval")[-1]["data"]


async def test_only_forms_that_post_data_wait_and_an_allowed_one_waits_once(serve, model, site):
    site.pages |= dict.fromkeys(("/", "/people", "/pets"), DESK)
    app = await serve(approvals="forms", keep_browser_seconds=0)
    reads = [go(site.url), click("About"), [fill("Words", "tea"), click("Search")]]
    records = [enter("Ann"), enter("Bob"), enter("Cy")]
    model.script = Cast(browser=[*reads, *records, click("Submit"), click("Delete")])
    events = await app.run(agent="browser", maxStep=20)
    run = events.run_id

    async def answer(shown, **body):
        asked = approval(events)
        assert shown in asked["text"] and asked["details"]["canAllowForm"]
        return await app.resume(run, answers={asked["id"]: body})

    events = await answer("Ann", approve=True)
    events = await answer("Bob", approve=True, allowForm=True)
    assert "rest of the run" in events.of("answered")[0]["content"]
    events = await answer("Submit", allowForm=True)
    assert (await answer("Delete", approve=False)).status == "completed"
    assert [hit.body for hit in site.hits("/people")] == [b"n=Ann", b"n=Bob", b"n=Cy"]
    assert not site.hits("/pets")

    model.script = Cast(browser=[go(site.url), enter("Di")])
    assert "Di" in approval(await app.run(agent="browser"))["text"]


async def test_by_default_a_plain_form_is_sent_unasked(serve, model, site):
    site.pages |= {"/": DESK, "/people": DESK}
    model.script = Cast(browser=[go(site.url), enter("Ann")])
    assert (await (await serve()).run(agent="browser")).status == "completed"
    assert len(site.hits("/people")) == 1
