"""In each table, a star marks the rows that are totals."""

import random

import pytest

from support.datasets import table

TABLES = [
    "Oslo,10 Lima,20 Rome,30",
    "Oslo,1111 Lima,2222 Rome,3333",
    "Oslo,10 Lima,30 Rome,20",
    "a,1 b,1 c,2 d,3 e,5 f,8",
    "a,0 b,0 c,0 d,0",
    "a,5 b,5 c,5 d,5",
    "a,1,9.5 b,2,4.25 c,3,7 d,6,5.5",
    "Shell,380 BP,240 Total,260",
    "Shell,380 Total,260 BP,240 Eni,90",
    "Oslo,10 Lima,20 Rome,30 *Total,60 *Average,20",
    "Oslo,10 Lima,20 Rome,30 *Average,20 *Total,60 *Max,30",
    "Oslo,10 Lima,30 Rome,20 *Total,60",
    "Oslo,10 Lima,20 Rome,30 *Everything,60",
    "Oslo,10 Lima,20 Rome,30 *Yhteensä,60 *Keskiarvo,20",
    "Oslo,10 Lima,20 Rome,30 *,60",
    "Oslo,10 Lima,20 Rome,40 *Moyenne,23.33",
    "Oslo,10 Lima,20 *Total,30",
    "Oslo,1234 Lima,877 *Both,2111",
    "*合计,60 Oslo,10 Lima,20 Rome,30",
    "*全国,60 Oslo,10 Lima,20 Rome,30",
    "*Total,60 *Average,20 Oslo,10 Lima,20 Rome,30",
    "Oslo,10 Lima,20 *Total,60 Rome,30",
    "a,10 b,20 *North,30 c,5 d,25 *South,30",
    "a,0 b,0 *Total,0",
    "a,10 *Total,10",
    "2024-01-01,100 2024-01-02,50 2024-01-03,100 2024-01-04,250",
    "Oslo,10 *World,60 Lima,20 Rome,30",
    "Oslo,10 *Average,20 Lima,20 Rome,30",
    "Oslo,10 Lima,20 Rome,35 *Total,60",
    "a,10 b,20 *Subtotal,30 c,30 *Subtotal,30 *Total,60",
    "a,10 b,20 *Subtotal,30 c,30",
    "a,10 b,20 *North,30 c,5 d,7 *South,12 *World,42",
    "a,10 b,20 *North,30 c,5 d,7 *South,12 *Total,42",
    "a,10 b,20 c,30 *North,60 d,5 e,7 *South,12",
    "*World,42 *North,30 a,10 b,20 *South,12 c,5 d,7",
    "*Total,42 a,10 b,20 *小计,30 c,5 d,7 *小计,12",
    "a,1 b,4 *小计,5 c,2 d,7 *小计,9 *东区合计,14 e,3 f,8 *小计,11 *西区合计,11 *总计,25",
    "a,33.3% b,33.3% c,33.3% *All,100.0%",
    "a,120,2.5,4% b,75,3.5,9% c,310,1.5,2% *All,505,,3.4%",
    "a,1204,2.5 b,751,3.5 c,3107,1.5 *All,5062,2.04",
    "2021,10 2022,25 2023,31 *Total,66",
]


@pytest.mark.parametrize("written", TABLES)
def test_totals_are_found_by_their_arithmetic_and_data_is_kept(written):
    lines = written.split()
    rows = [line.lstrip("*").split(",") for line in lines]
    headers = ["Name", "A", "B", "C"][: len(rows[0])]
    starred = [n for n, line in enumerate(lines) if line.startswith("*")]
    assert table(headers, rows).totals == starred
    removed = table(headers, rows, totals="remove")
    assert removed.rows == table(headers, [r for n, r in enumerate(rows) if n not in starred]).rows
    assert all(rows[n][1] in removed.notes[0] for n in starred)


def test_a_row_that_is_called_a_total_and_does_not_add_up_is_pointed_out():
    for last, told in (("60", "Called a total"), ("12", "Kept as data")):
        rows = [["a", "10"], ["b", "20"], ["c", "35"], ["Total", last]]
        assert told in table(["Name", "A"], rows).notes[-1]


def test_numbered_rows_have_their_total_under_the_numbers():
    rows = [["1", "a", "10"], ["2", "b", "20"], ["3", "c", "30"], ["合计", "", "60"]]
    assert table(["N", "Name", "A"], rows, totals="remove").rows[-1] == [3, "c", 30]


def test_subtotals_may_repeat_their_groups_name():
    rows = [line.split(",") for line in ["E,a,1", "E,b,2", "E,,3", "W,c,5", "W,,5"]]
    assert table(["Region", "City", "A"], rows).totals == [2, 4]


def test_a_long_table_has_its_unlabelled_subtotals_found():
    draw, rows = random.Random(2), []
    for group in "ab":
        amounts = [draw.randrange(1, 500) for _ in range(1500)]
        rows += [[group, str(amount)] for amount in [*amounts, sum(amounts)]]
    assert table(["Name", "A"], rows).totals == [1500, 3001]


def test_random_tables_rarely_lose_a_row():
    draw, lost = random.Random(3), 0
    for _ in range(300):
        high, width = draw.choice([10, 100, 10_000]), draw.randint(1, 3)
        rows = [
            [f"r{n}", *(str(draw.randrange(high)) for _ in range(width))]
            for n in range(draw.randint(3, 20))
        ]
        lost += bool(table(["Name", "A", "B", "C"][: width + 1], rows).totals)
    assert lost <= 3
