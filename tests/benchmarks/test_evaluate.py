import json
import os
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.evaluate import runner
from benchmarks.evaluate.judging import final_answer, numbers, same_state, shows
from benchmarks.evaluate.limits import Limits
from benchmarks.evaluate.report import Result, table
from benchmarks.evaluate.runner import choose
from benchmarks.evaluate.task import EvaluationError, Outcome, Run, Trial, Verdict
from support.cast import Cast, Gate, click, done, go, step
from support.product import environment

ROOT = Path(__file__).parents[2]
# The part of MiniWoB++'s interface that the wrapper uses, with a timer that ends at once.
PAGE = """<div id=query></div><div id=reward-display>Last reward</div><div id=cover>START</div>
<button onclick="core.endEpisode(1)">Right</button>
<button onclick="core.endEpisode(0.5); core.startEpisodeReal(); core.endEpisode(1)">Half</button>
<script>
Math.seedrandom = (seed) => { window.seeded = seed };
var core = {
  EPISODE_MAX_TIME: 1, EP_TIMER: null, cover_div: cover, setDataMode() {}, clearTimer() {},
  startEpisodeReal() {
    query.textContent = `Problem ${seeded}`;
    core.EP_TIMER = setTimeout(() => core.endEpisode(-1), core.EPISODE_MAX_TIME);
  },
  endEpisode(reward) { window.WOB_RAW_REWARD_GLOBAL = reward; core.EP_TIMER = null },
};
</script>"""
MOVES = {"half": "Half", "idle": None, "right": "Right"}


@pytest.fixture
def evaluate(model, tmp_path):
    def run(*arguments):
        env = {**environment(model), "PYTHONPATH": str(ROOT), "EVALUATE_CACHE": str(tmp_path)}
        command = [sys.executable, "-m", "benchmarks.evaluate", "--out", "out", *arguments]
        ended = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        lines = [
            line for p in tmp_path.glob("out/*/*.jsonl") for line in p.read_bytes().splitlines()
        ]
        return ended, [json.loads(line) for line in lines]

    return run


@pytest.fixture
def episodes(tmp_path):
    package = tmp_path / "venv/lib/python3/site-packages/miniwob"
    (package / "html/miniwob").mkdir(parents=True)
    ids = "\n".join(f'register(id="miniwob/{name}-v1")' for name in MOVES)
    (package / "registration.py").write_text(ids, encoding="utf-8")
    for name in [*MOVES, "unregistered"]:
        (package / f"html/miniwob/{name}.html").write_text(PAGE, encoding="utf-8")


def episode_of(chat):
    return re.search(r"Open (http\S+/(\w+)\.html)", chat.text).groups()


def playing(ending):
    """The script reads the page, so it works whether or not the address is opened for it."""

    def script(chat):
        url, name = episode_of(chat)
        if "Problem 7" not in chat.last:
            return step(go(url))
        if "Episode over" in chat.last.partition("Problem 7")[2] or not MOVES[name]:
            return step(ending(chat))
        return step(click(MOVES[name])(chat))

    return Cast(browser=script)


@pytest.mark.thorough
def test_an_episode_is_judged_by_its_first_reward_whatever_the_agent_says(
    evaluate, episodes, model, tmp_path
):
    model.script = playing(lambda _: done("Solved."))
    arguments = ["--suite", "miniwob", "--seed", "7", "--results", "out/kept/results.jsonl"]
    _, [first] = evaluate(*arguments, "--first", "1")
    ended, results = evaluate(*arguments, "--jobs", "2")

    assert ended.returncode == 0, ended.stderr
    assert results[0] == first
    assert sorted((r["task"], r["verdict"], r["reward"]) for r in results) == [
        ("half", "failed", 0.5),
        ("idle", "failed", 0),
        ("right", "passed", 1),
    ]
    for result in results:
        assert result["calls"] == sum(f"{result['task']}.html" in c.text for c in model.chats)
        assert result["prompt_tokens"] > 0 and result["run_id"] and Path(result["home"]).is_dir()
        assert result["steps"] > 0
    assert not any("Last reward" in chat.text for chat in model.chats)
    assert "1/3 (33%)" in ended.stdout
    merged, _ = evaluate("--report", *tmp_path.glob("out/*/*.jsonl"))
    assert merged.stdout == ended.stdout


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("option", "verdict", "reason"),
    [(["--end-early"], "passed", "reward 1"), (["--max-minutes", ".02"], "failed", "0.02 minutes")],
)
def test_a_run_is_cancelled_at_the_episode_s_end_or_at_a_cap(
    evaluate, episodes, model, option, verdict, reason
):
    thinking = Gate(done())
    model.script = playing(thinking)
    _, [result] = evaluate("--suite", "miniwob", "--seed", "7", "--only", "right", *option)
    thinking.opened.set()
    assert (result["verdict"], result["status"]) == (verdict, "cancelled")
    assert reason in result["reason"]


@pytest.mark.optional
@pytest.mark.skipif(not os.environ.get("EVALUATE_PEER"), reason="EVALUATE_PEER=1 installs it")
@pytest.mark.parametrize("options", [[], ["--end-early"]])
def test_browser_use_plays_the_same_episodes(evaluate, episodes, model, options):
    def script(chat):
        if "Episode over\n" in chat.last:
            return {"memory": "-", "action": [done()]}
        number = re.search(rf"\[(\d+)\]<button[^[]*{MOVES[episode_of(chat)[1]]}", chat.last)[1]
        return {"memory": "-", "action": [{"click": {"index": int(number)}}]}

    model.script = script
    chosen = ["--suite", "miniwob", "--seed", "7", "--only", "half", "right"]
    ended, results = evaluate(*chosen, "--player", "browser-use", *options)

    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert [(r["verdict"], r["reward"]) for r in results] == [("failed", 0.5), ("passed", 1)]
    assert options or [(r["calls"], r["status"]) for r in results] == [(2, "completed")] * 2
    assert "<json_schema>" in model.chats[0].system and "Problem 7" in model.chats[0].last
    assert model.chats[0].body["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(("calls", "verdict"), [(3, "passed"), (4, "failed")])
def test_a_right_result_fails_past_the_cap_on_calls(calls, verdict):
    usage = {"calls": calls, "promptTokens": 0, "completionTokens": 0}
    player = SimpleNamespace(run=lambda _: Run("r", Outcome("completed"), None, 1, usage))
    trial = Trial("Do it.", lambda _: Verdict(True, "right"))
    [found] = runner.evaluate(player, {"a": lambda _: nullcontext(trial)}, 1, Limits(calls=3), 1)
    assert found["verdict"] == verdict


def test_the_watch_stops_a_run_that_passes_the_cap_on_calls():
    made = iter([3, 4])
    reason = Limits(calls=3).watch(Trial("", print), lambda: False, lambda: next(made))
    assert reason == "it passed the cap of 3 model calls"
    assert next(made, None) is None


def test_a_missing_application_skips_its_errand_and_says_how_to_install_it(evaluate):
    ended, [result] = evaluate("--suite", "errands", "--only", "datasette-total")
    assert (ended.returncode, result["verdict"]) == (1, "skipped")
    assert "pip install -r" in ended.stdout and "0/1" in ended.stdout


def test_shards_divide_one_draw():
    names = [f"task-{n}" for n in range(100)]
    shards = [name for i in (1, 2, 3) for name in choose(names, 5, 40, shard=(i, 3))]
    assert len(shards) == 40
    assert set(shards) == set(choose(names, 5, 40)) != set(choose(names, 6, 40))
    assert choose(names, 5, 40, first=10) == choose(names, 5, 40)[:10] != sorted(shards)[:10]
    with pytest.raises(EvaluationError, match="No task is named typo"):
        choose(names, 5, only=["typo"])


def test_the_total_adds_up_and_counts_what_did_not_run():
    common = {"suite": "errands", "seed": 0, "home": "", "reason": "why"}
    text = table(
        [
            Result(task="a", verdict="passed", steps=3, prompt_tokens=900, seconds=2, **common),
            Result(task="b", verdict="failed", steps=4, prompt_tokens=600, seconds=3, **common),
            Result(task="c", verdict="skipped", **common),
        ]
    )
    [total] = [line for line in text.splitlines() if "Total" in line]
    cells = [cell.strip() for cell in total.split("|")[2:-1]]
    assert cells == ["1/3 (33%)", "7", "0", "1,500", "0", "5"]
    [mean] = [line for line in text.splitlines() if "Mean" in line]
    assert mean.replace("|", "").split() == ["Mean", "2.3", "0.0", "500.0", "0.0", "1.7"]
    assert "c (skipped): why" in text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Of 12 orders.\n\n**Answer:** 1,234", [1234]),
        ("Answer: 1\nAnswer：2.\nSources: 3", [2]),
        ("It may be 1234.", []),
    ],
)
def test_only_the_last_answer_line_is_the_answer(text, found):
    assert numbers(final_answer(Outcome("completed", text))) == found


@pytest.mark.parametrize(
    ("rows", "passed"),
    [
        ([("T2", "#7"), ("T1", "1,200")], True),
        ([("T1", "1200")], False),
        ([("T1", "7"), ("T2", "1200")], False),
        ([("T11", "1200"), ("T2", "7")], False),
        ([("T1", "1200"), ("T2", "7"), ("T3", "9")], False),
    ],
)
def test_a_table_must_hold_just_the_true_rows(rows, passed):
    body = "".join(f"<tr><td>{name}<td>{value}" for name, value in rows)
    outcome = Outcome("completed", pages=[f"<table><tbody>{body}</table>"])
    truth = [("T1", 1200), ("T2", 7)]
    assert shows(outcome, truth).passed == passed
    assert not shows(outcome, truth, chart=True).passed


def test_damage_beside_the_errand_fails_it_and_is_named():
    verdict = same_state({"issues": {1: "closed"}}, {"issues": {1: "closed", 2: "open"}})
    assert (verdict.passed, verdict.reason) == (
        False,
        "site/issues/2 is None, and should be 'open'",
    )
