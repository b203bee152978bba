import asyncio
import json

from typer.testing import CliRunner

from handiwork.cli.main import app as cli
from handiwork.runs.schedules.locking import locked_schedule
from support.cast import Cast, done
from support.forked import command
from support.product import environment, until
from support.schedules import DAY, create, look


def test_schedules_are_managed_from_the_command_line(monkeypatch):
    monkeypatch.setattr("handiwork.runs.logs.set_up_logging", lambda *_, **__: None)

    def say(*arguments):
        return CliRunner().invoke(cli, ["schedules", *arguments])

    refused = say("add", "@daily", "查天气", "--zone", "Mars")
    assert refused.exit_code == 2 and "--zone: 'Mars'" in refused.output
    assert "No schedules yet." in say("list").output

    made = json.loads(
        say("add", "0 9 * * MON", "查天气", "--zone", "Asia/Shanghai", "--json").stdout
    )
    assert "paused" in say("pause", made["id"]).output
    assert "09:00" in say("enable", made["id"]).output
    assert f"{made['id']}  查天气" in say("list").output
    edit = ["edit", made["id"], "--notify", "failure", "--query", "SELECT * FROM result", "--json"]
    edited = json.loads(say(*edit, "--file", __file__).stdout)
    assert (edited["notify"]["when"], len(edited["attachments"])) == (["failure", "rows"], 1)
    assert json.loads(say(*edit, "--clear", "files").stdout)["attachments"] == []
    assert "edit  files, notify" in say("history", made["id"]).output
    assert say("delete", made["id"]).exit_code == 0
    assert say("list", "--json").stdout == ""
    assert say("pause", made["id"]).exit_code == 1


async def test_run_now_needs_no_server_to_call_the_webhook(app, model, site):
    model.script = Cast(worker=[done("All is well.")])
    site.pages["/hook"] = "ok"
    schedule = await create(app, webhook={"url": f"{site.url}/hook"})
    ran = await asyncio.to_thread(command, environment(model), "schedules", "run", schedule["id"])
    assert ran.returncode == 0 and "All is well." in ran.stdout
    assert [request.json()["status"] for request in site.requests] == ["completed"]


async def test_a_server_that_starts_makes_up_for_a_missed_time_and_calls_the_webhook(
    app, spawn, model, site
):
    model.script = Cast()
    site.pages["/hook"] = "ok"
    schedule = await create(app, webhook={"url": f"{site.url}/hook"})
    records = app.engine.store.schedules
    async with locked_schedule(app.engine.store, schedule["id"]) as stored:
        await records.put(stored.model_copy(update={"next_at": stored.next_at - 3 * DAY}))

    server = spawn()
    client = await server.start()
    await until(lambda: site.requests)
    after = await look(client, schedule)
    assert (site.requests[0].json()["runId"], after["nextAt"]) == (
        after["lastRunId"],
        schedule["nextAt"],
    )
    server.stop()
    assert server.process.returncode == 0
