"""Judges for errands that, like real ones, do not dictate the form of the reply."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt
from openpyxl import load_workbook

from ..judging import Row, has_rows, numbers, shows
from ..task import Outcome, Verdict


def tells(outcome: Outcome, truth: float, rivals: Iterable[float] = ()) -> Verdict:
    """Whether the answer holds the true figure, and none that could be taken for it."""
    # Handiwork's mark on a wrong figure may quote the true one, which the model did not tell.
    told = set(numbers(re.sub(r"\(⚠[^)]*\)", "", unicodedata.normalize("NFKC", outcome.answer))))
    if truth not in told:
        return Verdict(False, f"the answer lacks {truth}")
    if others := sorted(told.intersection(rivals) - {truth}):
        return Verdict(False, f"the answer holds {others[0]} beside {truth}")
    return Verdict(True, f"the answer holds {truth}")


def delivers_table(outcome: Outcome, truth: Sequence[Row]) -> Verdict:
    """Whether a dataset has just these rows, and they reach the user in a file or the answer."""
    if not (collected := has_rows(outcome, truth)).passed:
        return collected
    sheets = [_sheet(name, content) for name, content in outcome.files.items()]
    bodies = [rows[-len(truth) :] for rows in sheets]  # a header, or a title, stands above
    if (filed := has_rows(Outcome(outcome.status, tables=bodies), truth)).passed:
        return filed
    answer = MarkdownIt().enable("table").render(outcome.answer)
    return shows(Outcome(outcome.status, pages=[*outcome.pages, answer]), truth)


def _sheet(name: str, content: bytes) -> list[list[str]]:
    if name.lower().endswith(".csv"):
        return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    if name.lower().endswith(".xlsx"):
        rows = load_workbook(io.BytesIO(content)).worksheets[0].values
        return [[str(cell) for cell in row] for row in rows]
    return []
