"""A decision that was made before the user spoke is dropped."""

import pytest

from support.cast import Cast, Gate, chats_of, click, delegate, done, go
from support.product import until
from support.shop import orders, shop

STOP = {"message": "Do not click Bump."}


async def correct(app, run, body=STOP):
    return await app.post(f"/api/v1/runs/{run}/messages", json=body)


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("paused", [False, True])
async def test_a_click_that_was_being_decided_is_not_sent(app, model, site, paused):
    site.pages["/"] = "<button onclick=\"fetch('/bump')\">Bump</button>"
    model.script = Cast(browser=[go(site.url), gate := Gate(click("Bump"))])
    run = await app.begin(agent="browser")
    await until(gate.reached.is_set)
    await (app.post(f"/api/v1/runs/{run}/pause") if paused else correct(app, run))
    gate.opened.set()
    events = await app.follow(run)
    if paused:
        events = await app.resume(run, answer=STOP["message"])
    assert (events.status, site.hits("/bump")) == ("completed", [])
    assert all(text in model.chats[-1].last for text in ("Not done", STOP["message"]))


async def test_a_correction_withdraws_an_open_approval(app, model, site):
    model.script = Cast(browser=shop(site))
    run = (await app.run(agent="browser")).run_id
    await correct(app, run, {"message": "Order nothing."})
    assert ((await app.resume(run)).status, orders(site)) == ("completed", [])


async def test_an_approval_that_follows_a_correction_is_the_later_word(app, model, site):
    model.script = Cast(browser=shop(site))
    events = await app.run(agent="browser")
    await correct(app, events.run_id, {"message": "Be quick."})
    await app.resume(
        events.run_id, answers={events.of("approval")[0]["data"]["id"]: {"approve": True}}
    )
    assert orders(site) == ["item=tea"]


async def test_a_sub_task_that_was_being_planned_does_not_start(app, model):
    model.script = Cast(planner=[gate := Gate(delegate("tools", "Bump it"))])
    run = await app.begin()
    await until(gate.reached.is_set)
    await correct(app, run)
    gate.opened.set()
    assert (await app.follow(run)).of("execution_target") == []
    assert STOP["message"] in chats_of(model, "planner")[1].last


@pytest.mark.parametrize("rounds", [1, 5])
async def test_a_correction_during_the_answer_is_heeded_or_called_too_late(app, model, rounds):
    gate = Gate(lambda chat: "Bonjour." if "In French." in chat.text else "Hello.")
    model.script = Cast(planner=[done()], summary=gate)
    run = await app.begin(maxStep=rounds)
    await until(gate.reached.is_set)
    for _ in range(2):  # as after a network cut
        assert (await correct(app, run, {"message": "In French."})).status_code == 202
    gate.opened.set()
    events = await app.follow(run)
    assert len(events.of("user_message")) == 1
    if rounds == 1:
        assert "too late to be acted on, so send it as a new message: In French." in events.answer
    else:
        assert events.answer == "Bonjour."
        assert chats_of(model, "planner")[1].text.count("In French.") == 1
