import re
from datetime import date, timedelta

import pytest

from support.cast import chats_of, click, done, fill, go
from support.http import Response
from support.rows import Club, choose, for_each, is_at, key_of

thorough = pytest.mark.thorough


@pytest.fixture
async def app(serve):
    return await serve(approvals="never")


async def test_each_row_is_sent_once_a_refusal_is_a_failure_and_a_retry_sends_only_those(
    app, model, site
):
    club = Club(site, 14)
    club.refused = {"Guest 005", "Guest 007", "Guest 011"}
    job = club.job(app, model)
    assert await job.run() == "incomplete"
    assert club.has_each_once()
    assert await job.column("Status") == [
        "failed" if n in (5, 7, 11) else "done" for n in range(14)
    ]
    assert "Guest 011" not in job.by_model
    assert "Guest 011 was turned down." in (await job.column("Note"))[11]

    club.refused.clear()
    reworded = for_each("try ${Phone} and ${Sport} again")
    assert await job.again(reworded, job.call) == "completed"
    assert "Set retry to true" in chats_of(model, "planner")[-2].last
    assert [post["name"] for post in club.posts[14:]] == ["Guest 005", "Guest 007", "Guest 011"]
    assert await job.column("Status") == ["done"] * 14


async def test_a_date_a_tick_an_empty_cell_and_a_default_are_each_learnt(app, model, site):
    club = Club(site, 16)
    more = """<label>Since <input name=since></label>
    <label><input type=checkbox name=news>Letter</label>"""
    club.FORM = club.FORM.replace("<button>", f"{more}<button>")
    days = [date(2026, 12, 25) + timedelta(5 * n) for n in range(16)]
    for n, row in enumerate(club.rows):
        row.update(Since=days[n].isoformat(), Wants="no" if n % 2 else "yes")
        row["Phone"] *= n not in (6, 12)

    def entries(row):
        day = date.fromisoformat(row["Since"])
        return [
            fill("Name", row["Key"]),
            *[fill("Phone", row["Phone"])] * bool(row["Phone"]),
            *[choose("Sport", row["Sport"])] * (row["Sport"] != "Golf"),
            fill("Since", f"{day.day} {day:%b %Y} 00:00"),
            *[click("Letter")] * (row["Wants"] == "yes"),
        ]

    club.entries = entries
    job = club.job(app, model, ", ${Since} and ${Wants}")
    assert await job.run() == "completed"
    assert club.has_each_once()
    posts = sorted(club.posts, key=lambda post: post["name"])
    assert [post["since"] for post in posts] == [f"{d.day} {d:%b %Y} 00:00" for d in days]
    assert ["news" in post for post in posts] == [True, False] * 8
    assert len(job.by_model) <= 7
    assert job.by_model[2] in ("Guest 006", "Guest 012")
    told = [chat.text for chat in chats_of(model, "browser") if key_of(chat) == job.by_model[2]]
    assert 'no value for ["Phone"]' in told[0]


async def test_a_field_that_does_not_hold_the_rows_value_is_not_sent(app, model, site):
    club = Club(site, 8)
    club.FORM = club.FORM.replace("name=phone", "name=phone maxlength=8")
    club.rows[6]["Phone"] = "0123456789"
    job = club.job(app, model)
    job.turn = lambda chat, row: (
        done("Too long.", False) if "not this row's" in chat.text else club.turn(chat, row)
    )
    assert await job.run() == "incomplete"
    assert "Guest 006" not in [post["name"] for post in club.posts]
    assert (await job.column("Status")).count("done") == 7


async def test_three_failures_in_a_row_pause_the_job(app, model, site):
    club = Club(site, 10)
    club.refused = {"Guest 003", "Guest 004", "Guest 005"}
    job = club.job(app, model)
    assert await job.run() == "waiting"
    assert len(club.posts) == 6
    assert "4 are left" in (await job.questions())[0]["text"]
    assert await job.answer(answer="Carry on.") == "incomplete"
    assert club.has_each_once()


async def test_the_models_word_does_not_outweigh_a_failed_request(app, model, site):
    club = Club(site, 2)
    site.pages["/members"] = Response("<p>Welcome, Guest 000. Welcome, Guest 001.", 500)
    job = club.job(app, model)
    assert await job.run() == "incomplete"
    assert await job.column("Status") == ["failed"] * 2


@pytest.mark.parametrize("policy", ["risky", pytest.param("always", marks=thorough)])
async def test_one_card_after_the_first_row_covers_the_rest(serve, model, site, policy):
    club = Club(site, 7)
    job = club.job(await serve(approvals=policy), model)
    assert await job.run() == "waiting"
    while not club.posts:
        assert await job.answer(approve=True) == "waiting"
    (card,) = await job.questions()
    assert card["details"]["mapping"] == {"Name": ["Key"], "Phone": ["Phone"], "Sport": ["Sport"]}
    assert card["details"]["rows"] == [[*row.values()] for row in club.rows[1:]]
    assert all(words in card["text"] for words in (site.url, "Save and publish", "other 6 rows"))
    assert len(club.posts) == 1
    assert await job.answer(approve=True) == "completed"
    assert club.has_each_once()


@pytest.mark.parametrize("stray", ["value", "button"])
async def test_the_card_covers_nothing_else(serve, model, site, stray):
    club = Club(site, 3)
    club.FORM += "<form method=post action=/members/clear><button>Delete everyone</button></form>"
    job = club.job(await serve(), model)

    def turn(chat, row):
        actions = club.turn(chat, row)
        if row["Key"] == "Guest 000" or not isinstance(actions, list):
            return actions
        return (
            click("Delete")
            if stray == "button"
            else [*club.entries(row | {"Phone": "999"}), click("Save")]
        )

    job.turn = turn
    await job.run()
    await job.answer(approve=True)
    assert await job.answer(approve=True) == "waiting"
    assert (await job.questions())[0]["details"]["action"] == "click_element"
    assert (len(club.posts), site.hits("/members/clear")) == (1, [])


async def test_a_refused_card_skips_the_rest(serve, model, site):
    club = Club(site, 4)
    job = club.job(await serve(), model)
    await job.run()
    await job.answer(approve=True)
    assert await job.answer(approve=False) == "incomplete"
    assert await job.column("Status") == ["done"] + ["skipped"] * 3
    assert len(club.posts) == 1


@thorough
async def test_signing_in_again_becomes_a_way_of_its_own(app, model, site):
    club, logins = Club(site, 16), []
    gate = """<form method=post action=/login><label>User <input name=u></label>
<label>Password <input type=password name=p></label><button>Sign in</button></form>"""
    site.pages["/join"] = lambda _: club.FORM if len(logins) > len(club.posts) // 4 else gate
    site.pages["/login"] = lambda r: (logins.append(r), Response("", 303, {"Location": "/join"}))[1]
    job = club.job(app, model)
    sign_in = [fill("User", "clerk"), fill("Password", "open sesame"), click("Sign in")]
    job.turn = lambda chat, row: sign_in if ">Sign in" in chat.last else club.turn(chat, row)
    assert await job.run() == "completed"
    assert club.has_each_once()
    assert (len(logins), sum(">Sign in" in chat.last for chat in model.chats)) == (4, 2)


async def test_a_field_that_only_some_rows_have_is_never_passed_over(app, model, site):
    club = Club(site, 12)
    reveal = "onchange=\"document.querySelector('#pony').hidden = this.value != 'Polo'\""
    pony = "<label id=pony hidden>Pony <input name=pony></label><button>"
    club.FORM = club.FORM.replace("name=sport", f"name=sport {reveal}").replace("<button>", pony)
    for n, row in enumerate(club.rows):
        row["Sport"] = "Polo" if n in (4, 6, 9, 11) else ["Judo", "Golf"][n % 2]

    def turn(chat, row):
        actions = club.turn(chat, row)
        if isinstance(actions, list) and row["Sport"] == "Polo":
            return [fill("Pony", "Hired"), click("Save")] if ">Pony" in chat.last else actions[:-1]
        return actions

    job = club.job(app, model)
    job.turn = turn
    assert await job.run() == "completed"
    assert club.has_each_once()
    assert all((post["pony"] == "Hired") == (post["sport"] == "Polo") for post in club.posts)
    assert "Guest 011" not in job.by_model


async def test_a_value_that_was_copied_from_a_page_is_not_entered_where_the_page_has_another(
    app, model, site
):
    club = Club(site, 9)
    club.FORM = club.FORM.replace("<button>", "<label>Fee <input name=fee></label><button>")
    fees = {row["Key"]: "12.50" if row["Key"] == "Guest 007" else "12" for row in club.rows}
    for row in club.rows:
        card = f"<h1>{row['Key']}</h1><p>Fee due: {fees[row['Key']]}<p>Locker 12 <a href=/join>Join"
        site.pages[f"/cards/{row['Phone']}"] = card

    def turn(chat, row):
        if "Fee due" in chat.last:
            return click("Join")
        if f"Welcome, {row['Key']}." in chat.last:
            return done()
        if not is_at(chat, f"{site.url}/join"):
            return go(f"{site.url}/cards/{row['Phone']}")
        return [*club.entries(row), fill("Fee", fees[row["Key"]]), click("Save")]

    job = club.job(app, model)
    job.call["for_each"]["sub_task"] = "Row «${Key}»: enrol ${Phone} for ${Sport}, with the fee"
    job.turn = turn
    assert await job.run() == "completed"
    assert {post["name"]: post["fee"] for post in club.posts} == fees
    assert club.has_each_once()
    assert "Guest 008" not in job.by_model


@thorough
async def test_the_model_is_told_which_day_a_date_is(app, model, site):
    club = Club(site, 2)
    for row, day in zip(club.rows, ["03/04/2026", "25/04/2026"], strict=True):
        row["Since"] = day
    assert await club.job(app, model, " since ${Since}").run() == "completed"
    assert re.search('"Since": ?"2026-04-03"', chats_of(model, "browser")[0].text)
