"""No replay sends or opens a value that came from the recorded run's data."""

from urllib.parse import parse_qsl

import pytest

from support.cast import Cast, click, collect, delegate, done, fill, go, step
from support.recipes import (
    RECIPES,
    alone,
    last_rows,
    put,
    reason,
    repairer,
    replay,
    save,
    steps_of,
    switch_off,
    upload,
)

FORM = """<form method=post action=/save><input name=code aria-label=Code>
<input name=start aria-label=Starts><label><input type=checkbox name=on>Enabled</label>
<button>Save</button></form>"""
OLD = "Code,Start,Active\nWINTER,2027-01-05,no\n"


class Vouchers:
    def __init__(self, app, model, site):
        self.app, self.model, self.site = app, model, site
        site.pages |= {"/": FORM, "/save": "<p>Saved."}

    async def record(self, start, sheet=OLD, goal="Enter WINTER."):
        entering = [fill("Code", "WINTER"), fill("Starts", start), click("Save")]
        self.model.script = Cast(
            planner=[delegate("browser", goal)], browser=[go(self.site.url), entering]
        )
        files = [await upload(self.app, "old.csv", sheet)]
        saved = await save(self.app, await self.app.run("Enter this voucher.", files=files))
        switch_off(self.model)
        self.site.requests.clear()
        return saved

    async def replay(self, sheet):
        files = [await upload(self.app, "new.csv", sheet)]
        return await self.app.events(f"{RECIPES}/weather/replay", {"files": files})

    @property
    def posts(self):
        return [dict(parse_qsl(request.body.decode())) for request in self.site.hits("/save")]


@pytest.fixture
def vouchers(app, model, site):
    return Vouchers(app, model, site)


async def test_a_files_one_record_is_bound_cell_by_cell(vouchers, model):
    saved = await vouchers.record("5 Jan 2027 00:00")
    assert (saved["needsModel"], "WINTER" in saved["text"]) == ([], False)
    events = await vouchers.replay("Start,Code,Active\n2027-02-12,FLASH,no\n")
    assert (events.status, model.chats) == ("completed", [])
    assert vouchers.posts == [{"code": "FLASH", "start": "12 Feb 2027 00:00"}]

    for sheet, why in (
        ("Code,Start,Active\nA,2027-02-12,yes\n", "d1.Active = no"),
        ("Code,Start,Active\nA,2027-02-12,no\nB,2027-02-13,no\n", "now has 2 rows"),
    ):
        assert why in reason(await vouchers.replay(sheet))
    assert len(vouchers.posts) == 1


async def test_a_repaired_field_stays_bound_to_its_cell(vouchers, app, model, site):
    await vouchers.record("05/01/2027")
    site.pages["/"] = FORM.replace("label=Starts", "label=Begins")
    model.script = repairer(fill("Begins", "12/02/2027"))
    await save(app, await vouchers.replay(OLD.replace("01-05", "02-12")), None)
    switch_off(model)
    await vouchers.replay(OLD.replace("01-05", "03-09"))
    assert [post["start"] for post in vouchers.posts] == ["12/02/2027", "09/03/2027"]


@pytest.mark.parametrize(
    ("start", "sheet"),
    [
        ("Tuesday the fifth", OLD),
        ("01/01/2027", OLD.replace("01-05", "01-01")),
        ("5 Jan 2027", f"{OLD}SUMMER,2027-06-01,no\n"),
    ],
    ids=["reworded", "day or month", "one row of two"],
)
async def test_a_record_with_no_sure_reading_goes_to_the_model_whole(vouchers, model, start, sheet):
    saved = await vouchers.record(start, sheet, f"Enter WINTER, from {start}.")
    assert [each["why"] for each in saved["needsModel"]] == ["to choose"]
    assert not any(old in saved["text"] for old in ("WINTER", start))
    model.script = repairer(fill("Code", "FLASH"), fill("Starts", "2 Feb"), click("Save"))
    events = await vouchers.replay("Code,Start,Active\nFLASH,2027-02-02,no\n")
    assert (events.status, vouchers.posts) == ("completed", [{"code": "FLASH", "start": "2 Feb"}])


async def test_format_1_sends_no_constant_that_may_be_of_the_old_file(vouchers, app, model, site):
    typing = (
        "{{do: input_text, with: {{text: {}}}, find: {{element: {{role: textbox, name: {}}}}}}}"
    )
    steps = [
        f"{{do: go_to_url, with: {{url: '{site.url}'}}}}",
        typing.format("5 Jan 2027", "Starts"),
        "{do: click_element, find: {element: {role: button, name: Save}}}",
    ]
    tasks = f"[{{agent: browser, goal: Enter it., steps: [{', '.join(steps)}]}}]"
    attachments = "[{makes: {d1: {columns: {Start: date}}}}]"
    await put(
        app, f"format: 1\nname: weather\nerrand: Go.\nattachments: {attachments}\ntasks: {tasks}"
    )
    model.script = repairer(fill("Starts", "2 Feb 2027"), click("Save"))
    assert (await vouchers.replay(OLD.replace("01-05", "02-02"))).status == "completed"
    assert vouchers.posts == [{"start": "2 Feb 2027"}]


async def test_a_value_that_was_read_off_a_page_is_not_sent_again(vouchers, app, model, site):
    site.pages["/today"] = "<p>The code of the day is KQ-7731."
    steps = [go(f"{site.url}/today"), go(site.url), [fill("Code", "KQ-7731"), click("Save")]]
    saved = await alone(app, model, "Enter the code of the day.", steps)
    assert ("KQ-7731" in saved["text"], len(saved["needsModel"])) == (False, 1)


@pytest.fixture
def teas(site):
    rows = "".join(f"<tr><td>Tea {n}<td>{site.url}/tea/{n}0" for n in range(1, 4))
    links = "".join(f"<p><a href=/tea/{n}0>Leaf {n}</a>" for n in range(1, 4))
    site.pages["/"] = f"<table><caption>Teas</caption><tr><th>Tea<th>Link{rows}</table>{links}"
    for n in range(1, 5):
        table = f"<table><caption>Facts</caption><tr><th>Name<th>Price<tr><td>T{n}<td>{n}</table>"
        site.pages[f"/tea/{n}0"] = table
    return [f"{site.url}/tea/{n}0" for n in range(1, 5)]


async def test_addresses_from_a_list_are_not_stored_one_by_one(app, no_model, model, site, teas):
    def browser(chat):
        goal = chat.text.partition("beyond it: ")[2].split()
        return [go(goal[1]), collect(goal[2])]

    union = " UNION ALL ".join(f"SELECT * FROM d{n}" for n in (2, 3, 4))
    visits = [delegate("browser", f"Open {url} Facts") for url in teas[:3]]
    plan = [delegate("browser", f"Open {site.url} Teas"), *visits, {"query": {"sql": union}}]
    model.script = Cast(planner=plan, browser=browser)
    saved = await save(app, await app.run("Get the price of every tea."))
    assert [each["do"] for each in steps_of(saved)] == ["go_to_url", "collect", "done"]
    assert "/tea/" not in saved["text"]
    assert "needs a model to choose" in reason(await replay(no_model))
    model.script = repairer(go(teas[3]), collect("Facts"))
    events = await replay(app)
    assert (events.status, await last_rows(app, events, ["Price"])) == ("completed", [[4]])


async def test_links_that_were_followed_one_by_one_are_the_models(app, model, site, teas):
    visits = [(click(f"Leaf {n}"), collect("Facts"), {"go_back": {}}) for n in (1, 2, 3)]
    saved = await alone(app, model, "Get every price.", [go(site.url), *sum(visits, ())])
    assert [each["do"] for each in steps_of(saved)] == ["go_to_url", "done"]


async def test_one_pick_from_a_list_is_one_step_for_the_model(app, model, site, teas):
    steps = [go(site.url), collect("Teas"), go(teas[0]), collect("Facts")]
    saved = await alone(app, model, "Get the top tea's price.", steps)
    assert [(each["step"], each["why"]) for each in saved["needsModel"]] == [(3, "to choose")]
    model.script = lambda chat: step(done() if "Facts" in chat.last else go(teas[1]))
    assert await last_rows(app, await replay(app), ["Price"]) == [[2]]
