import pytest

from handiwork.nodes.replay.finding import is_alike


@pytest.mark.parametrize(
    ("found", "wanted", "errand", "alike"),
    [
        ("Results (12)", "Results (31)", "Get them.", True),
        ("共 12 条", "共 1,031 条", "查一下", True),
        ("Rates of 2026-03-02 09:00", "Rates of 2026-02-23 10:15", "Get the rates.", True),
        ("Rates of 2026-03-02", "Rates of 2026-02-23", "查 2026年2月23日 的汇率", False),
        ("Results (12)", "Results (31)", None, False),
        ("Order 1002", "Order 1001", "Open my order.", False),
        ("Sales (2024)", "Sales (2025)", "Get this year's sales.", False),
    ],
)
def test_only_a_count_or_a_date_that_the_user_did_not_name_may_differ(found, wanted, errand, alike):
    assert is_alike(found, wanted, errand) == alike
