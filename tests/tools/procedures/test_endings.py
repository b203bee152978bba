import pytest

from handiwork.domain.actions import Write
from handiwork.domain.pages import Page
from handiwork.domain.procedures import RowEnding
from handiwork.tools.procedures.endings import fits
from handiwork.tools.procedures.formats import Cell
from handiwork.tools.procedures.outcomes import Outcome
from handiwork.tools.procedures.outlines import add_line, begin_page

SAVED = RowEnding(
    success=True,
    sent=True,
    url="http://#/mills/",
    writes=["POST http://#/mills/add"],
    says=["Added ${Name} as number #.", "Showing # of #"],
)


def outcome(name, *more, added=None):
    page = begin_page("http://127.0.0.1/mills/", "")
    for text, tag in [(f"Added {added or name} as number 314.", "p"), ("Showing 100 of 314", "p")]:
        add_line(page, text, tag)
    for text, tag in more:
        add_line(page, text, tag)
    row = {"Alias": Cell("Old Mill"), "Name": Cell(name)}
    return Outcome(row, page, Page(), [Write(what="POST http://127.0.0.1/mills/add", ok=True)])


@pytest.mark.parametrize("name", ["Mill 7", "Mill 100", "Mill 127", "Mill 314", "Old Mill"])
def test_a_cell_that_turns_up_by_chance_does_not_hide_the_evidence(name):
    assert fits(SAVED, outcome(name))


def test_the_confirmation_of_another_row_is_no_evidence():
    assert not fits(SAVED, outcome("Mill 314", added="Mill 313"))


def test_a_list_may_gain_a_pager():
    assert fits(SAVED, outcome("Mill 7", ("2", "span"), ("Show all", "a"), ("Page 1 of 4", "nav")))


@pytest.mark.parametrize("more", [("Its phone was dropped.", "p"), ("Confirm anyway", "button")])
def test_new_words_beside_the_confirmation_are_for_the_model_to_judge(more):
    assert not fits(SAVED, outcome("Mill 7", more))
