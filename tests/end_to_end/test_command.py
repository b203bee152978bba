"""The `handiwork` command, as a real process."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.cast import Cast, Gate, chats_of, click, collect, delegate, done, fill, go
from support.forked import command
from support.product import COMMAND, environment
from support.shop import orders, shop


def test_a_run_stopped_with_ctrl_c_continues_with_resume(model, site):
    site.pages["/"] = (
        "<table><caption>价格</caption><tr><th>品名<th>单价<tr><td>茶<td>38<tr><td>咖啡<td>45</table>"
    )
    gate = Gate(collect("价格"))
    plan = [delegate("browser", "取价格"), delegate("table", "展示 d1")]
    table = {"dataset": "d1", "title": "价格表"}
    model.script = Cast(
        planner=plan, browser=[go(site.url), gate, done()], TableSpec=table, summary="茶 38 元。"
    )
    env = {**environment(model), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = [COMMAND, "run", "Get the prices as a table"]
    with subprocess.Popen(arguments, env=env, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert gate.reached.wait(120)
        assert "running" in command(env, "runs").stdout
        process.send_signal(signal.SIGINT)
        shown = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "browser: 取价格" in shown
    gate.opened.set()

    resumed = command(env, "resume", re.search(r"handiwork resume (\S{8})", shown)[1])
    assert resumed.returncode == 0, resumed.stderr
    assert "茶 38 元。" in resumed.stdout
    page = Path(resumed.stdout.splitlines()[-1])
    assert (page.name, resumed.stderr) == ("价格表.html", "")
    assert "咖啡" in page.read_text(encoding="utf-8")
    assert ["Step 1 of" in chat.last for chat in chats_of(model, "browser")].count(True) == 1


def test_an_approval_is_given_from_another_process(model, site):
    model.script, env = Cast(browser=shop(site)), environment(model)
    first = command(env, "run", "Order tea", "--agent", "browser", "--json")
    events = [json.loads(line) for line in first.stdout.splitlines()]
    assert (first.returncode, events[-1]["data"], orders(site)) == (1, {"status": "waiting"}, [])
    second = command(env, "resume", events[0]["runId"], "--approve", "--json")
    assert (second.returncode, orders(site)) == (0, ["item=tea"])
    assert command(env, "show", events[0]["runId"], "--json").stdout == first.stdout + second.stdout


@pytest.mark.thorough
def test_a_form_is_allowed_from_another_process_even_on_the_reply_to_a_form(model, site):
    page = (
        "<form method=post action=/add><input name=n aria-label=Name><button>Save</button></form>"
    )
    site.pages |= {"/": page, "/add": page}
    records = [[fill("Name", name), click("Save")] for name in "ABC"]
    model.script, env = (
        Cast(browser=[go(site.url), *records]),
        environment(model, approvals="forms"),
    )
    first = command(env, "run", "Add them", "--agent", "browser", "--json")
    run = json.loads(first.stdout.splitlines()[0])["runId"]
    assert command(env, "resume", run, "--approve").returncode == 1
    assert command(env, "resume", run, "--allow-form").returncode == 0
    assert [hit.body for hit in site.hits("/add")] == [b"n=A", b"n=B", b"n=C"]


def test_doctor_names_what_works_and_what_to_set(model):
    model.script = lambda chat: {"ok": True}
    healthy = command(environment(model), "doctor")
    assert (healthy.returncode, re.findall(r"^ok +(\w+)", healthy.stdout, re.M)) == (
        0,
        ["database", "browser", "model"],
    )
    broken = command(environment(model, base_url="", model="", database_url="mysql://x"), "doctor")
    assert broken.returncode == 1
    assert re.search(
        r"FAIL +database: HANDIWORK_DATABASE_URL(.|\n)*FAIL +model: .*HANDIWORK_", broken.stdout
    )
