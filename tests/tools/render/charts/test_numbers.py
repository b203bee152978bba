import pytest

from handiwork.tools.render.charts.dates import calendar_ticks, date_labels, instant_of
from handiwork.tools.render.charts.numbers import round_steps, short_numbers


@pytest.mark.parametrize(
    ("values", "unit", "language", "written"),
    [
        ([2_025_480_000, -95_400_000], "$", "en", ["$2.03B", "-$95.4M"]),
        ([32_000, 8_600, 125_000_000], None, "zh", ["3.2万", "8,600", "1.25亿"]),
        ([999_999, 25_300], None, "en", ["1M", "25.3K"]),
        ([25_300, 0], "kg", "en", ["25,300", "0"]),
        ([1286.4], "亿元", "zh", ["1,286亿"]),
        ([1_412_000_000, 1_408_000_000], None, "en", ["1.412B", "1.408B"]),
        ([-3.25, 0.00042], "°C", "en", ["-3.25°", "0.00042°"]),
    ],
)
def test_numbers_are_written_as_people_write_them(values, unit, language, written):
    assert short_numbers(values, unit, language) == written


def test_steps_are_round_and_span_the_values():
    assert round_steps(0.11, 0.58, 5) == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    assert round_steps(0, 2, 5, whole=True) == [0, 1, 2]
    assert round_steps(0, 0, 5, whole=True) == [0, 1]


@pytest.mark.parametrize(
    ("dates", "language", "labels"),
    [
        (["2026-05-27", "2026-05-28"], "zh", ["周三\n5月27日", "周四\n5月28日"]),
        (["2025-12", "2026-01", "2026-02"], "en", ["Dec\n2025", "Jan\n2026", "Feb"]),
        (["2026-01-05", "2026-03-09"], "en", ["Jan 5\n2026", "Mar 9"]),
        (["2024", "2025"], "zh", ["2024", "2025"]),
        (["2026-05-27T23:00+08:00", "2026-05-28T01:00"], "en", ["23:00\nMay 27", "01:00\nMay 28"]),
    ],
)
def test_dates_are_in_the_readers_language(dates, language, labels):
    assert date_labels([instant_of(each) for each in dates], language) == labels


def test_a_long_range_gets_ticks_on_the_first_of_months():
    ticks = calendar_ticks([instant_of("2024-06-15"), instant_of("2026-05-31")], 5)
    assert date_labels(ticks, "en") == ["Jul\n2024", "Jan\n2025", "Jul", "Jan\n2026"]
