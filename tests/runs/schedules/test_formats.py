import pytest

from handiwork.domain.files import StoredFile
from handiwork.domain.views import FileView
from handiwork.runs.schedules.formats import body_for, format_for
from handiwork.runs.schedules.notices import Notice

LINK = "https://agent.example/content/open/f0"


def notice(files=1, **changes):
    stored = [
        StoredFile(
            id=f"f{n}",
            run_id="r1",
            kind="artifact",
            name="chart.html",
            media_type="text/html",
            size=1,
        )
        for n in range(files)
    ]
    fields = {
        **dict.fromkeys(["recipe", "error", "changes"]),
        "id": "r1.1.completed",
        "schedule_id": "s1",
        "schedule_name": "Weather",
        "run_id": "r1",
        "message": "Chart the weather.",
        "status": "completed",
        "answer": "Sunny.",
        "questions": [],
        "artifacts": [FileView.of(file, "https://agent.example") for file in stored],
    }
    return Notice(**fields | changes)


TEXT = f"Handiwork · Weather · completed\n\nSunny.\n\nchart.html {LINK}\nRun r1"


@pytest.mark.parametrize(
    ("host", "body"),
    [
        ("open.feishu.cn", {"msg_type": "text", "content": {"text": TEXT}}),
        ("oapi.dingtalk.com", {"msgtype": "text", "text": {"content": TEXT}}),
        ("qyapi.weixin.qq.com", {"msgtype": "text", "text": {"content": TEXT}}),
        ("hooks.slack.com", {"text": TEXT}),
    ],
)
def test_each_service_gets_its_own_shape(host, body):
    assert body_for(notice(), format_for(host)) == body


def test_any_other_host_gets_the_whole_notice():
    assert body_for(notice(), format_for("hooks.example"))["artifacts"][0]["url"] == LINK


@pytest.mark.parametrize("files", [1, 100])
def test_a_long_answer_is_cut_to_fit_and_links_stay_whole(files):
    long = notice(files, message="画天气图", schedule_name="天" * 200, answer="晴" * 5000)
    text = body_for(long, "wecom")["text"]["content"]
    assert 2040 < len(text.encode()) <= 2048
    assert "已完成" in text and "晴…" in text and f"{LINK}\n" in text


@pytest.mark.parametrize("kind", ["feishu", "dingtalk", "wecom", "slack"])
def test_text_from_a_page_cannot_mention_anyone(kind):
    answer = '<at user_id="all">all</at> <!channel> <@all>'
    assert "<" not in str(body_for(notice(answer=answer), kind))


def test_what_changed_comes_before_an_answer_that_may_be_cut():
    same = {"dataset": "d1", "title": "Wind", "rows": 5, "added": 0, "removed": 0, "changed": 0}
    same |= {"addedRows": [], "removedRows": [], "cells": []}
    changes = [same | {"title": "Rainfall", "added": 2, "changed": 1}, same]
    text = body_for(notice(changes=changes, answer="x" * 9000), "slack")["text"]
    assert "Rainfall: 2 rows added, 0 removed, 1 changed\nxxx" in text
