from datetime import date

import pytest

from handiwork.nodes.rows.first_page import address_of_row
from handiwork.tools.procedures.formats import Cell


@pytest.mark.parametrize(
    ("goal", "cell", "address"),
    [
        ("Open ${A}, and read it.", "https://shop.example/p/7", "https://shop.example/p/7"),
        ("Open https://shop.example/p/${A}.", "7", "https://shop.example/p/7"),
        ("Open https://shop.example/?q=${A}", "red lamp", None),
        ("Open https://shop.example/?q=${A}", "R&D", None),
        ("Open ${A}", "https://shop.example/red lamp", None),
        ("Search for ${A}", "red lamp", None),
    ],
)
def test_a_rows_address_is_opened_only_if_it_is_certain(goal, cell, address):
    assert address_of_row(goal, {"A": Cell(cell)}, date(2027, 1, 1)) == address
