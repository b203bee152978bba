import json

import pytest

from support.cast import Cast, chats_of, collect, delegate, done, go, step

PAGE = """<p>We served 1,340 guests.<table><caption>Prices</caption><tr><th>Item<th>Price
<tr><td>Tea<td>¥38<tr><td>Coffee<td>¥45</table>"""
BOUND = (
    "Tea is {{d1[1].Price}}, {{d1[2].Price - d1[1].Price}} less, for {{'served [1,340] guests'}}."
)
PRINTED = "Tea is ¥38, ¥7 less, for 1,340."


@pytest.fixture
def gather(site):
    site.pages["/"] = PAGE
    return [go(site.url), collect("Prices")]


def states(events):
    final = events.of("summary_overview")[0]
    figures = final["data"]["figures"]
    assert all(final["content"][f["start"] : f["end"]] == f["text"] for f in figures)
    assert "{{" not in json.dumps(list(events))
    return [(figure["text"], figure["state"]) for figure in figures]


async def test_a_lone_agent_hears_of_its_faults_and_a_follow_up_has_receipts(app, model, gather):
    answers = ["The price of tea is ¥45.", "Tea is {{d1[1].Cost}}.", f"<b> {BOUND}"]
    model.script = Cast(browser=[*gather, *map(done, answers)])
    events = await app.run(agent="browser", sessionId="s")
    *_, contradicted, unresolved = chats_of(model, "browser")
    assert "the sources give ¥38 for Tea · Price" in contradicted.text
    assert 'd1 has no column "Cost"' in unresolved.text
    assert events.answer == f"&#60;b> {PRINTED}"
    assert states(events) == [("¥38", "confirmed"), ("¥7", "confirmed"), ("1,340", "confirmed")]
    assert events.of("evaluation")[0]["content"] == "Figures: 3 confirmed."
    model.chats.clear()

    address = {"figures": [{"n": 1, "source": "d1[2].Price"}]}
    model.script = Cast(worker=[done("The dearer one is ¥38.")] * 3, Addresses=address)
    events = await app.run(agent="tools", sessionId="s")
    assert events.answer == "The dearer one is ¥38 (⚠ the sources give ¥45)."
    [figure] = events.of("summary_overview")[0]["data"]["figures"]
    assert figure["receipt"]["cells"] == [{"dataset": "d1", "row": 1, "column": 1}]
    assert (len(chats_of(model, "worker")), len(chats_of(model, "Addresses"))) == (2, 1)


async def test_a_planned_answer_streams_printed_and_goes_back_once(app, model, gather):
    def write(chat):
        assert "Passages that were read" in chat.text
        return BOUND if "Code checked" in chat.last else f"{BOUND} The price of coffee is ¥54."

    browser = [*gather, done("They served 1,340 guests.")]
    model.script = Cast(planner=[delegate("browser", "Read")], browser=browser, summary=write)
    events = await app.run()
    assert "".join(e["content"] for e in events.of("answer_delta")).startswith(PRINTED)
    assert events.answer == PRINTED
    assert {state for _, state in states(events)} == {"confirmed"}


async def test_handiworks_own_words_are_no_claims(app, model, gather):
    model.script = Cast(
        browser=[*gather, *[{"wait": {"seconds": n / 1000}} for n in range(9)]],
        last_call=step(done("Half done.", False)),
    )
    events = await app.run(agent="browser", maxStep=11)
    assert "The limit of 11 steps" in events.answer
    assert states(events) == []
