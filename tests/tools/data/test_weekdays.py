import pytest

from support.datasets import table


@pytest.mark.parametrize(
    ("weekdays", "year"), [(["周一", "周二"], 2025), (["Sun", "Mon"], 2024), (["晴", "雨"], 2025)]
)
def test_a_date_without_a_year_falls_on_its_rows_weekday(weekdays, year):
    dataset = table(["日期", "星期"], list(zip(["5月12日", "5月13日"], weekdays, strict=True)))
    assert [row[0] for row in dataset.rows] == [f"{year}-05-12", f"{year}-05-13"]
