import pytest

from handiwork.tools.browser.reading.readings import Remark
from handiwork.tools.browser.reading.totals import announced_pages, announced_total


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("28 results", 28),
        ("About 1,204 matching items", 1204),
        ("共 150 条", 150),
        ("共150条记录，每页10条", 150),
        ("为您找到相关结果约 3,200 个", 3200),
        ("第 1-10 条/总共 95 条", 95),
        ("Showing 1 to 10 of 57 entries (filtered from 900 total entries)", 57),
        ("Rows per page: 10 1–10 of 95", 95),
        ("Showing 24 of 28", 28),
        ("12 of 40 products", 40),
        ("31 jobs found", 31),
        ("28 tents", 28),
        ("Tents (28)", 28),
        ("Total records: 64", 64),
        ("Show 50 entries", 0),
        ("20 items per page", 0),
        ("10 条/页", 0),
        ("30 items in your cart", 0),
        ("2024 results", 0),
        ("Total: 4,210", 0),
        ("Rated 4 out of 5 by 900 people", 0),
        ("0 of 5 rows selected", 0),
        ("Top 100 products", 0),
        ("共 5 页", 0),
    ],
)
def test_a_count_of_items_is_told_from_other_figures(text, total):
    assert announced_total([Remark(text)], "Tents") == total


def test_a_bare_total_counts_only_in_a_pager():
    assert announced_total([Remark("Total 95", in_pager=True)], "") == 95


@pytest.mark.parametrize("text", ["Page 2 of 5", "第 2/5 页", "第2页/共5页"])
def test_a_page_number_is_read_with_the_number_of_pages(text):
    assert announced_pages([Remark(text)]) == (2, 5)
