from datetime import date

import pytest

from handiwork.tools.procedures.bindings import Example, explain, value_of
from handiwork.tools.procedures.formats import Cell
from handiwork.tools.procedures.lessons import Unsure

TODAY = date(2027, 3, 9)


def cells(**texts):
    return {
        name: Cell(*text) if isinstance(text, tuple) else Cell(text) for name, text in texts.items()
    }


def foretell(examples, row, part="text", repeating=()):
    bindings = explain([Example(*each) for each in examples], part, repeating).bindings
    wanted = value_of(bindings, row, TODAY, part)
    return wanted and wanted.text


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        (
            ["2027-01-05", "2026-12-31", "2028-02-09"],
            ["5 Jan 2027 00:00", "31 Dec 2026 00:00", "9 Feb 2028 00:00"],
        ),
        (["2027-01-05", "2027-11-23", "2028-02-09"], ["05/01/27", "23/11/27", "09/02/28"]),
        (
            ["2027-01-05", "2027-11-23", "2028-02-09"],
            ["2027年1月5日", "2027年11月23日", "2028年2月9日"],
        ),
        (
            [("3/4/27", "2027-04-03"), ("25/5/27", "2027-05-25"), ("1/2/28", "2028-02-01")],
            ["2027-04-03", "2027-05-25", "2028-02-01"],
        ),
        ([("¥1,200", 1200), ("¥8.5", 8.5), ("¥30", 30)], ["1200.00", "8.50", "30.00"]),
        ([("7", 7), ("120", 120), ("15", 15)], ["P00007", "P00120", "P00015"]),
        (["Ada Byron", "Bo Li", "Cy Young"], ["Byron", "Li", "Young"]),
        (["ab-1", "cd-2", "ef-3"], ["AB-1", "CD-2", "EF-3"]),
        (["a$", "${b}", "$$"], ["$a$", "$${b}", "$$$"]),
    ],
)
def test_a_reformatted_cell_is_foretold_from_two_rows(given, typed):
    rows = [cells(A=each) for each in given]
    assert foretell(zip(rows[:2], typed, strict=False), rows[2]) == typed[2]


def test_a_cell_stays_one_value_in_an_address():
    seen = [
        (cells(Q="green tea"), "http://a.test/?q=green+tea"),
        (cells(Q="茶"), "http://a.test/?q=茶"),
    ]
    assert foretell(seen, cells(Q="a&b/c#"), "url") == "http://a.test/?q=a%26b%2Fc%23"


@pytest.mark.parametrize(
    ("seen", "agreeing", "parting"),
    [
        (
            [(cells(A="x", B="x"), "x"), (cells(A="y", B="y"), "y")],
            cells(A="z", B="z"),
            cells(A="z", B="w"),
        ),
        ([(cells(A="Sales"), "Sales")] * 2, cells(A="Sales"), cells(A="Legal")),
        ([(cells(A="x"), "x"), (cells(A="y"), "y")], cells(A="z"), cells(A="")),
        ([(cells(A="x"), "x"), (cells(A=""), "", True)], cells(A=""), cells(A="z")),
        (
            [(cells(A="2027-01-15"), "15.1."), (cells(A="2027-02-25"), "25.2.")],
            cells(A="2027-03-11"),
            cells(A="2027-03-05"),
        ),
    ],
)
def test_a_row_on_which_two_readings_part_is_not_foretold(seen, agreeing, parting):
    foretell(seen, agreeing)
    with pytest.raises(Unsure):
        foretell(seen, parting)


def test_a_default_that_was_left_alone_bears_the_column_out():
    assert (
        foretell([(cells(A="Judo"), "Judo"), (cells(A="Golf"), "Golf", True)], cells(A="Polo"))
        == "Polo"
    )


def test_a_look_up_holds_only_for_values_seen_and_only_once_it_has_foretold_one():
    seen = [Example(cells(A="M"), "男"), Example(cells(A="F"), "女")]
    assert not explain(seen, "text", ["A"]).proven
    assert explain([*seen, seen[0]], "text", ["A"]).proven
    assert foretell(seen, cells(A="F"), repeating=["A"]) == "女"
    with pytest.raises(Unsure):
        foretell(seen, cells(A="X"), repeating=["A"])
    assert explain(seen, "text", []) is None


def test_a_date_that_was_typed_as_its_file_spelt_it_keeps_that_order_for_another_file():
    seen = [("25/03/2026", "2026-03-25"), ("04/11/2027", "2027-11-04")]
    examples = [(cells(Day=day), day[0]) for day in seen]
    assert foretell(examples, cells(Day=("01/02/2028", "2028-01-02"))) == "02/01/2028"
