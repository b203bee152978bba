"""Recipes through the API and the command."""

import asyncio
import json
import os
from pathlib import Path

from support.cast import Cast, done
from support.forked import command
from support.product import START
from support.recipes import RECIPES, last_rows, one_task, put, reason, replay, report, save

SUM = """
format: 1
name: 求和
errand: Add one to ${n}.
parameters: {n: 1}
tasks:
- agent: tools
  goal: Add.
  steps:
  - {do: query, with: {sql: "SELECT ${n} + 1 AS Total"}, makes: {d1: {columns: {Total: number}}}}
"""


async def test_recipes_are_imported_versioned_exported_and_removed(no_model):
    app = no_model
    first = await put(app, SUM)
    assert (await app.post(f"{RECIPES}/import", json={"text": SUM})).status_code == 409
    await put(app, SUM.replace("+ 1", "+ 2"), replace=True)
    assert [(each["name"], each["version"]) for each in (await app.get(RECIPES)).json()] == [
        ("求和", 2)
    ]
    assert (await app.get(f"{RECIPES}/求和/export", params={"version": 1})).text == first["text"]
    assert "| 42 " in (await replay(app, "求和", n=40)).answer
    assert (await app.delete(f"{RECIPES}/求和")).status_code == 204
    assert (await app.get(f"{RECIPES}/求和")).status_code == 404


async def test_bad_requests_name_their_cause_and_start_nothing(app):
    await put(app, SUM)
    for path, body, status, problem in (
        (f"{RECIPES}/nope/replay", {}, 404, "The recipes are: 求和"),
        (f"{RECIPES}/求和/replay", {"parameters": {"m": "1"}}, 422, "has no 'm'; it has: n"),
        (f"{RECIPES}/求和/replay", {"parameters": {"n": " "}}, 422, "must not be empty"),
        (f"{RECIPES}/import", {"text": "format: 1"}, 422, "name: Field required"),
        (RECIPES, {"runId": "nope"}, 404, "No run"),
        (START, {"message": "x", "recipe": "nope"}, 422, "No recipe"),
        (START, {"message": "x", "parameters": {"n": "1"}}, 422, "only a recipe"),
    ):
        response = await app.post(path, json=body)
        assert (response.status_code, problem in response.json()["detail"]) == (status, True), (
            response.text
        )
    assert (await app.get("/api/v1/runs")).json() == []


async def test_an_import_names_an_agent_action_or_argument_that_does_not_exist(no_model):
    for agent, step, problem in (
        ("pilot", "{do: fly}", "task 1: the agent must be one of"),
        ("browser", "{do: clik_element}", "task 1, step 1: there is no action 'clik_element'"),
        ("tools", "{do: go_to_url, with: {url: x}}", "there is no action 'go_to_url'"),
        ("browser", "{do: go_to_url}", "go_to_url lacks its argument 'url'"),
        ("browser", "{do: go_back, with: {steps: 2}}", "go_back has no argument 'steps'"),
        ("chart", "{do: query}", "its only step must be `render`"),
    ):
        response = await no_model.post(f"{RECIPES}/import", json={"text": one_task(agent, step)})
        assert (response.status_code, problem in response.text) == (422, True), response.text
    assert (await no_model.get(RECIPES)).json() == []


async def test_a_dataset_named_result_replays(no_model):
    twice = "\n  - {do: query, with: {sql: 'SELECT Total * 2 AS Twice FROM ${result}'}}"
    await put(no_model, SUM.replace("d1:", "result:").rstrip() + twice)
    events = await replay(no_model, "求和", n=20)
    assert (events.status, await last_rows(no_model, events, ["Twice"])) == ("completed", [[42]])


async def test_only_a_completed_run_is_saved_and_no_name_is_overwritten_unasked(app, model):
    model.script = Cast(worker=[done(success=False)])
    assert (
        await app.post(RECIPES, json={"runId": (await app.run(agent="tools")).run_id})
    ).status_code == 409
    model.script = Cast()
    events = await app.run("Say hello to Ada.")
    assert [(await save(app, events, None))["name"] for _ in range(2)] == [
        "say-hello-to-ada",
        "say-hello-to-ada-2",
    ]
    for fields, status in (
        ({"name": "say-hello-to-ada"}, 409),
        ({"name": "../x"}, 422),
        ({"parameters": {"who": "Bob"}}, 422),
        ({"parameters": {"who": "Ada"}}, 422),
    ):
        assert (
            await app.post(RECIPES, json={"runId": events.run_id, **fields})
        ).status_code == status


async def test_a_deleted_run_is_no_baseline_and_a_value_cannot_rewrite_a_query(no_model):
    await put(no_model, SUM)
    await no_model.delete(f"/api/v1/runs/{(await replay(no_model, '求和')).run_id}")
    assert report(await replay(no_model, "求和"))["comparedWith"] is None
    assert "one word or number" in reason(await replay(no_model, "求和", n="1 UNION SELECT 2"))


def test_the_command_replays_a_file_and_manages_stored_recipes(tmp_path):
    env = dict(os.environ)
    (tmp_path / "sum.yaml").write_text(SUM, encoding="utf-8")
    result = command(env, "replay", "sum.yaml", "--set", "n=41", "--json")
    assert (
        result.returncode,
        "| 42 " in json.loads(result.stdout.splitlines()[-2])["content"],
    ) == (0, True)
    assert "--set n=1" in command(env, "recipes", "import", "sum.yaml").stdout
    assert command(env, "recipes", "export", "求和").stdout.startswith("format: 1\nname: 求和\n")
    assert command(env, "recipes", "remove", "求和").returncode == 0


async def test_the_command_saves_a_run_and_says_which_steps_need_a_model(app, model):
    model.script = Cast()
    run = (await app.run("Say hello.")).run_id
    result = await asyncio.to_thread(command, dict(os.environ), "recipes", "save", run[:8], "hi")
    assert "Task 1, step 1 (done) needs a model to read." in result.stdout
    assert [each["name"] for each in (await app.get(RECIPES)).json()] == ["hi"]


def test_the_demo_command_gets_to_a_chart_with_no_key():
    result = command(dict(os.environ), "demo", "--language", "en", "--no-open")
    assert (result.returncode, "HANDIWORK_API_KEY" in result.stdout) == (0, True), result.stderr
    chart = Path(result.stdout.splitlines()[-1])
    assert "Rain and temperatures in Beijing (sample data)" in chart.read_text(encoding="utf-8")


async def test_the_demo_has_receipts_and_opens_its_port_for_that_run_only(serve, model):
    app = await serve(allow_hosts=[])
    events = await app.events("/api/v1/demo", {"language": "zh"})
    assert (events.status, report(events)["demo"], model.chats) == ("completed", True, [])
    assert (len(events.of("artifact")), "这是演示" in events.answer) == (2, True)
    dataset = await app.dataset(events.run_id, "d1")
    assert (len(dataset["rows"]), dataset["receipts"][11][3]) == (12, [2, "2 mm", True])
    assert "page=3" in dataset["sources"][2]["location"]
    months = await app.dataset(events.run_id, "d2")
    assert [row[4:7] for row in months["rows"]][::11] == [[184, 2, "done"], [177, 1, "done"]]
    assert "/month?" in months["sources"][months["receipts"][11][4][0]]["location"]
    assert app.engine.services.settings.allow_hosts == []
    assert (await app.get(RECIPES)).json() == []
