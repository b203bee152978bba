"""Which later success makes up for a write that failed."""

import json
import time

import pytest

from handiwork.domain.actions import Intent, Target, Write
from handiwork.domain.writes import still_failed
from handiwork.tools.browser.sent import write_of
from support.http import Response

ONE, TWO = "3f2a9c1e7b4d4f0a8c6e5d3b1a9f7e2c", "9b8a7c6d5e4f3a2b1c0d9e8f7a6b5c4d"


def write(body, status=200, shown=(), row="", sends="data"):
    form = {value: value for value in shown}
    target = Target(form=form, context=row, in_row=bool(row))
    request = {"url": "http://shop.example/add", "headers": {}, "postData": body}
    made = write_of("POST /add", request, Intent(targets={"index": target}, sends=sends), str)
    return made.model_copy(update={"ok": status < 400, "rejected": status in (400, 422)})


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("n=Ann", "n=Bob", False),
        ("n=Ann&csrf_token=1", "n=Ann&csrf_token=2", True),
        (f"n=Ann&form_key={ONE}", f"n=Ann&form_key={TWO}", True),
        ("n=Ann&id=1", "n=Ann&id=2", False),
        (f"order_id={ONE}", f"order_id={TWO}", False),
        ("phone=1380013800", "phone=1390013900", False),
        ("n=%D5%C5", "n=%C0%EE", False),
        ('{"n": "Ann", "requestId": 1}', '{"requestId": 2, "n": "Ann"}', True),
        ('{"rows": [{"n": "Ann"}]}', '{"rows": [{"n": "Bob"}]}', False),
        ("8", "9", False),
    ],
)
def test_a_write_is_known_by_its_values_and_not_by_its_tokens(first, second, same):
    assert bool(still_failed([write(first, 500), write(second)])) != same


def test_the_time_of_sending_is_no_part_of_a_write():
    tries = [json.dumps({"n": "Ann", "at": int(time.time() * 1000) + n}) for n in (0, 900)]
    assert not still_failed([write(tries[0], 500), write(tries[1])])


def test_a_random_key_counts_when_it_is_shown_or_its_row_differs():
    assert still_failed([write(f"k={ONE}", 500, [ONE]), write(f"k={TWO}", 200, [TWO])])
    assert still_failed([write(f"k={ONE}", 500, row="Pear"), write(f"k={TWO}", row="Plum")])


def test_only_a_rejected_record_can_be_corrected():
    def record(name, age, status=200):
        return write(f"op=add&n={name}&age={age}", status, [name, age])

    assert not still_failed([record("Ann", "x", 422), record("Ann", "y", 422), record("Ann", "3")])
    assert still_failed([record("Ann", "x", 500), record("Ann", "3")])
    assert still_failed([record("Ann", "3", 422), record("Bob", "3")])


def test_a_failure_counts_once_and_again_after_a_success():
    assert len(still_failed([write("n=Ann"), write("n=Ann", 500), write("n=Ann", 500)])) == 1


def test_a_login_or_a_write_of_the_first_release_is_known_by_its_address():
    assert not still_failed([write("pw=a", 401, sends="query"), write("pw=b", sends="query")])
    assert not still_failed([Write(what="POST /add", ok=False), write("n=Ann")])


@pytest.mark.parametrize(
    "how",
    [
        "method=post action=/api/log",
        "method=post action=/api/log enctype=multipart/form-data",
        "onsubmit=\"fetch('/api/log', {method: 'POST', body: new FormData(this)}); return false\"",
    ],
)
async def test_each_record_of_a_real_form_is_its_own_write(browser, site, how):
    page = f"""<form {how}><input name=n aria-label=Name><input type=hidden name=nonce id=t>
    <button>Add</button></form><script>t.value = performance.now()</script>"""
    statuses = iter([500, 200, 200])
    site.pages["/api/log"] = lambda _: Response(f"<meta charset=utf-8>{page}", next(statuses))
    await browser.open(page)
    writes = []
    for name, failed in [("安娜", 1), ("Bob", 1), ("安娜", 0)]:
        await browser.type("Name", name)
        writes += (await browser.click("Add")).writes
        assert [w.detail for w in still_failed(writes)] == ["HTTP 500; 安娜"] * failed


async def test_a_risky_request_by_get_is_a_write(browser):
    await browser.open("<button onclick=\"fetch('/missing?id=1')\">Delete</button>")
    assert [write.ok for write in (await browser.click("Delete")).writes] == [False]


async def test_a_form_that_is_sent_into_a_new_tab_is_a_write(browser):
    page = "<form method=post action=/add target=_blank><input name=n value=Ann><button>Add"
    await browser.open(page, add=Response("Sorry", 500))
    writes = (await browser.click("Add")).writes + browser.env.late_writes()
    assert [write.detail for write in still_failed(writes)] == ["HTTP 500; Ann"]
