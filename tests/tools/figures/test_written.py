import pytest

from handiwork.tools.figures.amounts import Amount, converted
from handiwork.tools.figures.written import Moment, figures_in


def read(text):
    values = (figure.value for figure in figures_in(text))
    return [(float(v.size), v.unit) if isinstance(v, Amount) else v for v in values]


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("-$1.2M, €3bn and 5.39 trillion yuan", [(-1.2e6, "$"), (3e9, "€"), (5.39e12, "¥")]),
        ("零下５℃，18-22℃", [(-5, "°C"), (18, "°C"), (22, "°C")]),
        ("1-2万元, 8000-1.2万", [(1e4, "元"), (2e4, "元"), (8000, ""), (12000, "")]),
        ("0.2 percentage points, 9 basis points", [(0.2, "pp"), (9, "bp")]),
        ("4小时29分, 2h 30m, 3亿5000万元", [(269, "分钟"), (150, "min"), (3.5e8, "元")]),
        ("504 GB/s, 1.234,5 km, 3 in 10", [(504, "GB/s"), (1234.5, "km"), (3, ""), (10, "")]),
        ("从5412升至5500，加油40升", [(5412, ""), (5500, ""), (40, "升")]),
        ("3,5,8", [(3, ""), (5, ""), (8, "")]),
        ("A4, 1440p, FY2024, 1.2.3", []),
        (
            "13 April 2023, 2024年, 5月12日",
            [Moment(2023, 4, 13), Moment(2024), Moment(None, 5, 12)],
        ),
        ("2:30 pm in March 2025", [Moment(minute=870), Moment(2025, 3)]),
    ],
)
def test_a_figure_is_read_whole(text, figures):
    assert read(text) == figures


@pytest.mark.parametrize(
    ("unit", "other", "agrees"),
    [("¥", "日元", True), ("$", "HK$", True), ("元", "日元", False), ("$", "¥", False)],
)
def test_a_currencys_sign_agrees_only_with_what_it_can_stand_for(unit, other, agrees):
    assert (converted(1, unit, other) is not None) == agrees
