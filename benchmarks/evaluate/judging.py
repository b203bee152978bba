"""Comparing a site's state, an answer or a table with the truth."""

import re
import unicodedata
from collections.abc import Sequence

from bs4 import BeautifulSoup, Tag

from .task import Outcome, Verdict

Row = Sequence[str | float]
_ANSWER = re.compile(r"^\W*answer[*_ ]*:(.*)", re.IGNORECASE | re.MULTILINE)
_NUMBER = re.compile(r"(?<![0-9A-Za-z.-])-?\d+(?:,\d{3})*(?:\.\d+)?")


def same_state(found: object, wanted: object) -> Verdict:
    """The whole state is compared, so that damage beside the errand fails it too."""
    if found == wanted:
        return Verdict(True, "the site is as it should be")
    return Verdict(False, _difference(found, wanted, "site"))


def _difference(found: object, wanted: object, path: str) -> str:
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in {**wanted, **found}:
            if found.get(key) != wanted.get(key):
                return _difference(found.get(key), wanted.get(key), f"{path}/{key}")
    return f"{path} is {found!r}, and should be {wanted!r}"


def final_answer(outcome: Outcome) -> str:
    """What follows the last `Answer:`. A value that is only mentioned in passing is no answer."""
    lines = _ANSWER.findall(unicodedata.normalize("NFKC", outcome.answer))
    return lines[-1].strip(" *_`") if lines else ""


def numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]


def shows(outcome: Outcome, truth: Sequence[Row], *, chart: bool = False) -> Verdict:
    """Whether an artifact has a table of just these rows. A chart lists the rows that it draws."""
    pages = [BeautifulSoup(page, "lxml") for page in outcome.pages]
    tables = [
        _rows(table)
        for page in pages
        if not chart or page.select_one("[data-chart]")
        for table in page.select("table")
    ]
    if not tables:
        return Verdict(False, f"no {'chart' if chart else 'table'} was delivered")
    lacking, rows = min(
        ((_lacking(rows, truth), rows) for rows in tables),
        key=lambda pair: (len(pair[0]), len(pair[1])),
    )
    if lacking:
        return Verdict(False, f"{len(lacking)} of {len(truth)} rows are absent, as is {lacking[0]}")
    return Verdict(len(rows) == len(truth), f"{len(rows)} rows, and {len(truth)} are wanted")


def has_rows(outcome: Outcome, truth: Sequence[Row]) -> Verdict:
    """Whether a dataset has just these rows, with every cell right."""
    tables = [rows for rows in outcome.tables if len(rows) == len(truth)]
    if not tables:
        return Verdict(False, f"no dataset has {len(truth)} rows")
    if lacking := min((_lacking(rows, truth) for rows in tables), key=len):
        return Verdict(False, f"{len(lacking)} of {len(truth)} rows are wrong, as is {lacking[0]}")
    return Verdict(True, f"all {len(truth)} rows are right")


def _rows(table: Tag) -> list[list[str]]:
    return [
        [cell.get_text().strip() for cell in row.select("th, td")]
        for row in table.select("tbody tr")
        if row.td
    ]


def _lacking(rows: list[list[str]], truth: Sequence[Row]) -> list[Row]:
    def holds(row: list[str], wanted: Row) -> bool:
        return all(any(_holds(cell, value) for cell in row) for value in wanted)

    return [wanted for wanted in truth if not any(holds(row, wanted) for row in rows)]


def _holds(cell: str, value: str | float) -> bool:
    if isinstance(value, str):
        return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", cell, re.ASCII) is not None
    return numbers(cell) == [value]
