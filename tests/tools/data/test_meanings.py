"""Spellings with two readings, units stated for a whole table, and long columns."""

import random

import pytest

from handiwork.tools.data.values import bulk
from handiwork.tools.data.values.units import split_unit
from support.datasets import table


def column(header, texts, **options):
    dataset = table(["Name", header], [[f"R{n}", t] for n, t in enumerate(texts)], **options)
    return dataset.columns[1], [row[1] for row in dataset.rows]


@pytest.mark.parametrize(
    ("header", "texts", "values", "unit"),
    [
        ("Views", ["1.2m", "3.4m"], [1_200_000, 3_400_000], None),
        ("X", ["1.2m", "850k", "2b"], [1_200_000, 850_000, 2_000_000_000], None),
        ("X", ["1.2m views", "3k views"], [1_200_000, 3000], "views"),
        ("Followers", ["850K", "120K"], [850_000, 120_000], None),
        ("Height", ["1.82m", "1.7m"], [1.82, 1.7], "m"),
        ("Wait", ["45m", "20m"], [45, 20], "min"),
        ("Revenue (m)", ["12.5"], [12.5], "million"),
        ("Revenue (£m)", ["12.5"], [12.5], "million £"),
        ("Revenue ($ in millions)", ["$120", "80"], [120, 80], "million $"),
        ("Revenue (in millions)", ["$120", "80"], [120, 80], "million $"),
        ("Sales, EUR bn", ["2"], [2], "billion EUR"),
        ("Cost (£'000)", ["2"], [2], "thousand £"),
        ("Output in thousands of tonnes", ["2"], [2], "thousand tonnes"),
        ("Elevation (m)", ["8848"], [8848], "m"),
        ("Temperature (K)", ["273.15"], [273.15], "kelvin"),
        ("X", ["$(1,200)", "($30)", "$5"], [-1200, -30, 5], "$"),
        ("X", ["(1.2)%", "(3%)", "4%"], [-1.2, -3, 4], "%"),
        ("X", ["$3.46T", "$2b", "$5mm"], [3_460_000_000_000, 2_000_000_000, 5_000_000], "$"),
        ("X", ["3.46T", "900B"], [3_460_000_000_000, 900_000_000_000], None),
        ("X", ["涨1.2%", "跌0.5%", "下降2%", "up 3%", "down 1%"], [1.2, -0.5, -2, 3, -1], "%"),
        ("X", ["4小时29分", "5小时2分钟", "45分"], [269, 302, 45], "分钟"),
        ("X", ["1h 30m", "2h05m", "45m"], [90, 125, 45], "min"),
        ("X", ["SEK 1,200", "300 SEK"], [1200, 300], "SEK"),
        ("Price", ["2024.10", "1999.05"], [2024.1, 1999.05], None),
        ("月份", ["2024.01", "2024.10"], ["2024-01", "2024-10"], None),
        ("Month", ["2024.1", "2024.9", "2024.10"], ["2024-01", "2024-09", "2024-10"], None),
        ("X", ["3. März 2024", "4 de julio de 2024"], ["2024-03-03", "2024-07-04"], None),
    ],
)
def test_the_header_or_the_neighbours_settle_a_spelling(header, texts, values, unit):
    typed, found = column(header, texts)
    assert (found, typed.unit, typed.note) == (values, unit, None)


@pytest.mark.parametrize(
    ("header", "texts", "values"),
    [
        ("X", ["1.2m", "3.4m"], [1.2, 3.4]),
        ("X (m)", ["1.2"], [1.2]),
        ("X (M)", ["1.2"], [1.2]),
        ("排量", ["1.5T", "2.0T"], None),
        ("Size", ["1.5M", "300K"], None),
        ("Distance", ["5k", "800m"], None),
        ("X", ["2024.01", "2024.10"], None),
        ("Month", ["2024.9", "2024.1", "2024.11"], None),
        ("Month", ["2024.09", "2024.1"], ["2024-09", "2024-10"]),
        ("Born", ["14/03/65", "25/12/30", "13/01/01"], ["1965-03-14", "1930-12-25", "2001-01-13"]),
        ("Joined", ["45366"], ["2024-03-15"]),
        ("Month", ["Jan-24"], ["2024-01"]),
        ("Date", ["3.10", "3.11"], None),
        ("Expires", ["14/03/65"], ["2065-03-14"]),
        ("Date", ["14.03.65", "01.02.24"], ["1965-03-14", "2024-02-01"]),
        ("日期", ["24/03/15"], None),
    ],
)
def test_what_nothing_settles_has_a_note(header, texts, values):
    typed, found = column(header, texts)
    assert found == (values or texts) and typed.note


def test_a_salary_range_splits_despite_its_remark():
    dataset = table(["薪资"], [["15-25K"], ["8-12K·13薪"]])
    assert dataset.rows == [[15_000, 25_000], [8000, 12_000]]
    assert "13薪" in dataset.columns[0].note


@pytest.mark.parametrize(
    ("stated", "unit"),
    [
        ("(In millions)", "million"),
        ("Income statement\nIn millions of US dollars, except per-share data", "million USD"),
        ("Dollars in thousands", "thousand $"),
        ("Amounts in millions unless stated", "million"),
        ("Sales (€m)", "million €"),
        ("编制：财务部 单位：万元", "万元"),
        ("单位：人民币百万元", "百万元"),
        ("Sales in March", None),
        ("Cities with 2 million people", None),
        ("Plan (B)", None),
    ],
)
def test_a_unit_stated_for_the_table_goes_to_its_amounts(stated, unit):
    rows = [["A", "2023", "120", "5%"], ["B", "2024", "80", "7%"]]
    dataset = table(["Firm", "Year", "Sales", "Growth"], rows, stated_unit=stated)
    assert [c.unit for c in dataset.columns] == [None, None, unit, "%"]
    assert dataset.rows[0] == ["A", 2023, 120, 5]


def test_rows_that_the_multiple_is_not_for_keep_their_size():
    rows = [["Net sales", "$383,285"], ["Earnings per share:", ""], ["Basic", "$6.16"]]
    dataset = table(["(In millions, except per share)", "2023"], rows)
    assert [row[1] for row in dataset.rows] == [383_285_000_000, None, 6.16]
    assert dataset.columns[1].unit == "$"


def test_a_unit_given_for_one_column_is_not_applied_twice():
    assert column("X", ["12"], units={1: "USD millions"})[0].unit == "million USD"
    typed, found = column("X", ["1.2万"], units={1: "万元"})
    assert (typed.unit, found) == ("元", [12_000])


def test_a_unit_splits_into_its_multiple_and_the_rest():
    units = ["亿元", "million USD", "$M", "USD million", "thousands", "千克", "MB", None]
    assert list(map(split_unit, units)) == [
        (10**8, "元"), (10**6, "USD"), (10**6, "$"), (10**6, "USD"), (1000, ""), (1, "千克"),
        (1, "MB"), (1, ""),
    ]  # fmt: skip


LONG = {
    "plain": lambda r: str(r.randrange(-(10**6), 10**6) / 100),
    "exact": lambda r: repr(r.random() * 1000),
    "money": lambda r: r.choice(["${:,.2f}", "$({:,.2f})", "${:.1f}M"]).format(r.random() * 9999),
    "german": lambda r: f"{r.randrange(1, 99)}.{r.randrange(1000):03},{r.randrange(100):02}",
    "gappy": lambda r: r.choice(["", "N/A", "面议", *[f"{r.randrange(99)}.5万"] * 30]),
    "lengths": lambda r: r.choice(["{} km", "{} km", "{} km", "{} m"]).format(r.randrange(999)),
    "powers": lambda r: f"{r.random():.2e}",
    "degrees": lambda r: r.choice(["{}°C", "{}°C", "{}°C", "{}°F"]).format(r.randrange(99)),
    "one code": lambda r: "007" if r.random() < 0.002 else str(r.randrange(100, 999)),
    "days": lambda r: f"{r.randrange(1, 29)}/{r.randrange(1, 13)}/2024",
    "moments": lambda r: f"2024-03-{r.randrange(10, 29)} 10:{r.randrange(10, 60)}:00",
    "names": lambda r: f"Customer {r.randrange(999)}",
    "pairs": lambda r: f"{r.randrange(20, 30)}℃/{r.randrange(10)}℃",
}


@pytest.mark.parametrize("kind", LONG)
def test_a_long_column_is_typed_as_if_every_cell_were_read(monkeypatch, kind):
    draw = random.Random(1)
    rows = [[LONG[kind](draw)] for _ in range(bulk.SHORT + 100)]
    quick = table(["X"], rows)
    monkeypatch.setattr(bulk, "SHORT", len(rows))
    close = table(["X"], rows)
    assert (quick.columns, quick.rows) == (close.columns, close.rows)
