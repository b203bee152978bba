import pytest

from support.cast import Cast, Declare, chats_of, delegate, done

RAIN = {"file": ("rain.csv", b"City,Rain\nOslo,11\nLima,22\n")}
TABLE = {"dataset": "d1", "title": "Rain"}
CHART = TABLE | {"kind": "bar", "x": "City", "y": ["Rain"]}


@pytest.mark.parametrize("message", ["How do I create a table in SQL?", "Excel 里怎么画折线图？"])
async def test_wording_alone_asks_for_nothing(app, model, message):
    model.script = Cast()
    assert (await app.run(message)).status == "completed"


@pytest.mark.parametrize(
    ("declared", "made", "missing"),
    [
        ("chart", "chart", None),
        ("chart", "table", "A chart was asked for"),
        ("document", "table", "A document was asked for"),
        ("pdf", "table", "A file in PDF format was asked for"),
    ],
)
async def test_what_the_planner_declares_must_exist(app, model, declared, made, missing):
    plan = [[Declare(declared), delegate(made, "Show d1")], [Declare(), done()]]
    model.script = Cast(planner=plan, TableSpec=TABLE, ChartSpec=CHART)
    events = await app.run(files=[(await app.post("/api/v1/files", files=RAIN)).json()["id"]])
    assert events.status == ("incomplete" if missing else "completed")
    assert (missing or "Rain.html") in events.answer
    assert (f"Not delivered yet: {declared}" in chats_of(model, "planner")[1].last) == bool(missing)


@pytest.mark.parametrize("written", [True, False])
async def test_an_agent_that_works_alone_declares_its_files(app, model, written):
    write = {"create_file": {"name": "plan.md", "text": "# Plan"}}
    model.script = Cast(worker=[[Declare("md"), *[write] * written, done("It is in plan.md.")]])
    assert (await app.run(agent="tools")).status == ("completed" if written else "incomplete")


async def test_the_user_can_withdraw_what_was_declared(app, model):
    ask = {"ask_human": {"question": "Go on?"}}
    model.script = Cast(planner=[[Declare("chart"), ask], [Declare(), done()]])
    run = (await app.run()).run_id
    await app.post(f"/api/v1/runs/{run}/messages", json={"message": "No chart after all."})
    assert (await app.resume(run)).status == "completed"
