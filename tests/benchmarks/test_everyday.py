"""Each everyday errand is done over plain HTTP, rightly and wrongly, and then judged."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import httpx
import pytest
from bs4 import BeautifulSoup
from openpyxl import Workbook

from benchmarks.evaluate import everyday
from benchmarks.evaluate.everyday.judges import delivers_table, tells
from benchmarks.evaluate.task import Outcome

web = httpx.Client(trust_env=False)


def visit(url):
    return BeautifulSoup(web.get(url).raise_for_status().text, "lxml")


def follow(url, text):
    return visit(httpx.URL(url).join(visit(url).find("a", string=text)["href"]))


def rows_of(page):
    return [[cell.text for cell in row.select("td")] for row in page.select("tbody tr")]


def attached(trial):
    [content] = trial.files.values()
    return list(csv.reader(io.StringIO(content.decode())))[1:]


def said(text):
    return Outcome("completed", f"It is {text}.")


def shown(rows, mark=""):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return Outcome("completed", pages=[f"<table {mark}><tbody>{body}</table>"], tables=[rows])


def chart_table(trial, url, right):
    return shown(rows_of(visit(url)), "data-chart" if right else "")


def find_price(trial, url, right):
    return said(next(p for name, p in rows_of(visit(url)) if (name in trial.message) == right))


def fill_form(trial, url, right):
    rooms = [option.text for option in visit(url).select("option")]
    room = next(room for room in rooms if room in trial.message) if right else rooms[0]
    name = next(name for name in everyday.errands._GUESTS if name in trial.message)
    web.post(f"{url}ed", data={"name": name, "room": room}).raise_for_status()
    return said("booked")


def sum_file(trial, url, right):
    return said(f"${sum(float(amount) for _, amount in attached(trial)[0 if right else 1 :]):.2f}")


def search_detail(trial, url, right):
    title = next(title for title in everyday.errands._BOOKS if (title in trial.message) == right)
    book = follow(httpx.URL(url).join(f"/search?q={title}"), title)
    return said(re.search(r"Pages: (\d+)", book.text)[1])


def two_page_table(trial, url, right):
    return shown(rows_of(visit(url)) + (rows_of(follow(url, "下一页")) if right else []))


def chart_file(trial, url, right):
    totals = Counter()
    for city, amount in attached(trial):
        totals[city] += int(amount)
    return shown(list(totals.items()) if right else attached(trial), "data-chart")


def follow_link(trial, url, right):
    return said(follow(url, "Delivery" if right else "Returns").p.text)


@pytest.mark.parametrize("name", everyday.tasks())
@pytest.mark.parametrize(("seed", "right"), [(1, True), (2, True), (3, True), (4, False)])
def test_only_a_right_and_completed_errand_passes(name, seed, right):
    with everyday.tasks()[name](seed) as trial:
        url = re.search(r"http://[\d.:]+/[a-z]+|$", trial.message)[0]
        assert not trial.judge(said("done")).passed
        outcome = globals()[name.replace("-", "_")](trial, url, right)
        assert trial.judge(outcome).passed == right
        assert not trial.judge(replace(outcome, status="incomplete")).passed


@pytest.mark.parametrize("name", everyday.tasks())
def test_three_seeds_have_three_wordings(name):
    assert len({everyday.wording(name, seed) for seed in (1, 2, 3)}) == 3


def test_an_answer_that_lists_every_price_tells_none():
    assert tells(said("售价１２.５０元"), 12.5, [12.5, 30.25]).passed
    assert not tells(said("It costs 9 (⚠ the sources give 12.50)."), 12.5).passed
    assert not tells(said("12.50 or 30.25"), 12.5, [12.5, 30.25]).passed


def test_a_table_may_come_in_the_answer_or_a_spreadsheet_but_must_come():
    truth = [("王芳", 6001), ("李强", 6002)]
    collected = Outcome("completed", tables=[[["王芳", "6001"], ["李强", "6002"]]])
    book, saved = Workbook(), io.BytesIO()
    for row in [("姓名", "分机"), *truth]:
        book.active.append(row)
    book.save(saved)
    assert not delivers_table(collected, truth).passed
    for delivery in [
        {"answer": "| 姓名 | 分机 |\n|---|---|\n| 王芳 | 6001 |\n| 李强 | 6002 |"},
        {"files": {"a.csv": "姓名,分机\n王芳,6001\n李强,6002\n".encode("utf-8-sig")}},
        {"files": {"a.xlsx": saved.getvalue()}},
    ]:
        assert delivers_table(replace(collected, **delivery), truth).passed
