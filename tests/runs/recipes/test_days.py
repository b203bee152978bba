"""A date that the model reckoned follows the day of the replay, or is marked as the model's."""

from datetime import date, timedelta

import pytest

from handiwork.runs.recipes.saving.days import holds_a_reckoned_date, moving_days
from handiwork.runs.recipes.saving.templates import template
from handiwork.tools.procedures.blanks import fill
from support.cast import collect, go
from support.recipes import alone, steps_of

TODAY, LATER = date(2026, 3, 18), date(2026, 11, 1)


@pytest.mark.parametrize(
    ("said", "typed", "later"),
    [
        ("Get yesterday's sales.", "2026-03-17", "2026-10-31"),
        ("Get yesterday's sales.", "03/17/2026", "10/31/2026"),
        ("Book for tomorrow.", "19 Mar 2026", "2 Nov 2026"),
        ("查前天的汇率", "2026年3月16日", "2026年10月30日"),
        ("The last 7 days.", "20260312 to 20260318", "20261026 to 20261101"),
        ("From 2026-03-17 to today.", "2026-03-17 2026-03-18", "2026-03-17 2026-11-01"),
    ],
)
def test_a_day_that_the_user_counted_from_today_moves_with_it(said, typed, later):
    assert fill(template(typed, moving_days(said, TODAY), {}), {}, LATER) == later


@pytest.mark.parametrize(
    ("said", "typed", "is_reckoned"),
    [
        ("Since last Tuesday.", "2026-03-17", True),
        ("Last month.", "01.02.2026", True),
        ("上周五的", "3月13日", True),
        ("Last week, at http://127.0.0.1/2026", "Mar 9", True),
        ("Yesterday's.", "17", True),
        ("Sales since 1 February.", "2026-02-01", False),
        ("Order 17 of them.", "17", False),
        ("Born in the spring.", "1990-04-01", False),
    ],
)
def test_any_other_recent_date_holds_for_its_day_only(said, typed, is_reckoned):
    assert template(typed, moving_days(said, TODAY), {}) == typed
    assert holds_a_reckoned_date([typed], said, TODAY) == is_reckoned


async def test_a_recipe_that_holds_for_one_day_is_not_said_to_need_no_model(app, model, site):
    site.pages["/"] = "<table><caption>Sales</caption><tr><th>Tea<th>Cups<tr><td>Green<td>3</table>"
    days = [date.today() - timedelta(back) for back in (1, 12)]
    steps = [each for day in days for each in (go(f"{site.url}/?day={day}"), collect("Sales"))]
    saved = await alone(app, model, "Get yesterday's sales, and those of our launch.", steps)
    assert steps_of(saved)[0]["with"] == {"url": f"{site.url}/?day=${{today-1}}"}
    assert [(each["step"], each["why"]) for each in saved["needsModel"]] == [(3, "to choose")]
